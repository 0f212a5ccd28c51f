#include "cli/window.h"

#include "cli/remake.h"
#include "engine/failure.h"
#include "engine/units.h"
#include "run/targets.h"

/* A rebalance is shown with this much time on either side. */
#define AROUND_REBALANCE SECOND

void window_flags_clear(WindowFlags *flags)
{
    g_free(flags->from);
    g_free(flags->to);
    g_free(flags->rebalance);
}

void window_flags_append(GString *remake, const WindowFlags *flags)
{
    remake_append(remake, "--from", flags->from);
    remake_append(remake, "--to", flags->to);
    remake_append(remake, "--rebalance", flags->rebalance);
}

static bool read_moment(const char *flag, const char *text, const Scenario *scenario, Micros *moment,
                        GError **error)
{
    double time = 0;
    if (text == NULL)
        return true;
    if (!units_parse_duration(text, &time) || time < 0)
        return refuse(error, "%s %.40s: give a time from the start of the run, such as 90s or 2h", flag,
                      text);
    *moment = time < (double)scenario->duration ? micros_round(time) : scenario->duration;
    return true;
}

static ShownWindow window_of_episode(const RunResult *result, guint index)
{
    const Episode *episode = &g_array_index(result->episodes, Episode, index);
    return (ShownWindow){MAX(episode_caused_at(episode) - AROUND_REBALANCE, 0),
                         MIN(episode_over_at(episode) + AROUND_REBALANCE, result->lineup->duration), true};
}

static bool find_rebalance(const char *text, const Scenario *scenario, const CommonOptions *options,
                           const GArray *slos, ShownWindow *window, GError **error)
{
    gint64 wanted = 0;
    if (!cli_read_count("--rebalance", text, MOST_EPISODES, &wanted, error))
        return false;
    g_autoptr(RunResult) result =
        run_for_targets(scenario, &(RunOptions){.seed = scenario->seed, .exact = options->exact},
                        (Targets){.slos = slos, .with_expect = true});
    int count = 0;
    for (guint i = 0; i < result->episodes->len; i++) {
        if (episode_is_rebalance(&g_array_index(result->episodes, Episode, i)) && ++count == wanted) {
            *window = window_of_episode(result, i);
            return true;
        }
    }
    return refuse(error, "--rebalance %s: the run has %d rebalance%s%s", text, count, count == 1 ? "" : "s",
                  scenario->warmup > 0 ? " after its warm-up" : "");
}

bool cli_read_window(const WindowFlags *flags, const Scenario *scenario, const CommonOptions *options,
                     const GArray *slos, ShownWindow *window, GError **error)
{
    *window = (ShownWindow){0, scenario->duration, flags->from != NULL || flags->to != NULL};
    if (flags->rebalance != NULL)
        return window->is_chosen ? refuse(error, "give --rebalance, or --from and --to, but not both")
                                 : find_rebalance(flags->rebalance, scenario, options, slos, window, error);
    if (!read_moment("--from", flags->from, scenario, &window->from, error) ||
        !read_moment("--to", flags->to, scenario, &window->to, error))
        return false;
    if (window->from == scenario->duration)
        return refuse(error, "--from %.40s: the run ends at %s", flags->from,
                      units_exact(scenario->duration).text);
    return window->from < window->to || refuse(error, "--to %.40s: it must be later than --from", flags->to);
}
