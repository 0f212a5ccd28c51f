#include "cli/window.h"

#include "cli/remake.h"
#include "engine/failure.h"
#include "engine/units.h"
#include "run/targets.h"

#include <string.h>

/* A rebalance is shown with this much time on either side. */
#define AROUND_REBALANCE SECOND

#define SHORTEST_WINDOW (10 * MILLISECOND)

/* Each row of a series looks at every group partition. */
enum { MOST_SERIES_ROWS = 100000, FEWEST_ROWS_ALLOWED = 240, MOST_SERIES_LOOKUPS = 30000000 };

void window_flags_clear(WindowFlags *flags)
{
    g_free(flags->from);
    g_free(flags->to);
    g_free(flags->rebalance);
    g_free(flags->step);
}

void window_flags_append(GString *remake, const WindowFlags *flags)
{
    remake_append(remake, "--from", flags->from);
    remake_append(remake, "--to", flags->to);
    remake_append(remake, "--rebalance", flags->rebalance);
    remake_append(remake, "--step", flags->step);
}

/* Reads a time as a story without a clock gives it: "1:12:05", or "12:05.0" for minutes and seconds. */
static bool parse_elapsed(const char *text, double *time_us)
{
    if (!g_regex_match_simple("^\\d{1,6}:[0-5]\\d(:[0-5]\\d(\\.\\d+)?|\\.\\d+)$", text, G_REGEX_RAW, 0))
        return false;
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    *time_us = 0;
    for (char **part = parts; *part != NULL; part++)
        *time_us = 60 * *time_us + g_ascii_strtod(*part, NULL) * SECOND;
    return true;
}

/* A time of day means the first such time from `after` on, unless that is further from the run than the one
 * before it. */
static Micros time_by_clock(const Scenario *scenario, WallClock moment, Micros after)
{
    if (wall_clock_has_date(moment))
        return moment.start - scenario->clock.start;
    const Micros next =
        micros_align_up(after + DAY, moment.start - scenario->clock.start % DAY - DAY, DAY) - DAY;
    return next - scenario->duration > after - (next - DAY) ? next - DAY : next;
}

/* The series and the story count in seconds, so a bare number may well be meant as those. */
static void note_missing_unit(const char *flag, const char *text)
{
    if (g_regex_match_simple("^[1-9]\\d{0,11}(\\.\\d{1,6})?$", text, G_REGEX_RAW, 0))
        g_printerr("rebalsim: note: %s %s is in milliseconds; write %ss for seconds\n", flag, text, text);
}

static bool read_moment(const char *flag, const char *text, const Scenario *scenario, Micros after,
                        Micros *moment, GError **error)
{
    const WallClock clock = scenario->clock;
    WallClock given = {0};
    double time = 0;
    if (text == NULL)
        return true;
    if (clock.known && g_str_is_ascii(text) && wall_clock_parse(text, &given)) {
        if (wall_clock_has_date(given) && !wall_clock_has_date(clock))
            return refuse(error, "%s %.40s: the run starts at %s on no date, so give only a time of day",
                          flag, text, wall_clock_text(clock).text);
        time = (double)MAX(time_by_clock(scenario, given, after), 0);
    } else if (units_parse_duration(text, &time) && time >= 0) {
        note_missing_unit(flag, text);
    } else if (clock.known || !parse_elapsed(text, &time)) {
        return refuse(
            error, "%s %.40s: give a time from the start of the run, such as 90s or 2h%s", flag, text,
            clock.known                 ? ", or a clock time, such as 14:05 or 2026-03-01T14:05"
            : strchr(text, ':') != NULL ? " or 1:12:05. A clock time needs a \"start_time\" in the scenario"
                                        : "");
    }
    *moment = time < (double)scenario->duration ? micros_round(time) : scenario->duration;
    return true;
}

static RunView window_of_episode(const RunResult *result, guint index)
{
    const Episode *episode = &g_array_index(result->episodes, Episode, index);
    return (RunView){.is_narrowed = true,
                     .from = MAX(episode_caused_at(episode) - AROUND_REBALANCE, 0),
                     .to = MIN(episode_over_at(episode) + AROUND_REBALANCE, result->lineup->duration)};
}

static bool find_rebalance(const char *text, const Scenario *scenario, const CommonOptions *options,
                           const GArray *slos, RunView *window, GError **error)
{
    gint64 wanted = 0;
    if (!cli_read_count("--rebalance", text, MOST_EPISODES, &wanted, error))
        return false;
    g_autoptr(RunResult) result =
        run_for_targets(scenario, &(RunOptions){.seed = scenario->seed, .exact = options->exact},
                        (Targets){.slos = slos, .with_expect = true, .late_care = LATE_AS_EXACT});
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

static bool read_from_and_to(const WindowFlags *flags, const Scenario *scenario, RunView *window,
                             GError **error)
{
    const WallClock clock = scenario->clock;
    if (!read_moment("--from", flags->from, scenario, 0, &window->from, error) ||
        !read_moment("--to", flags->to, scenario, window->from + 1, &window->to, error))
        return false;
    g_autofree char *span =
        clock.known ? g_strdup_printf(" (it lasts %s from %s)", units_exact(scenario->duration).text,
                                      wall_clock_text(clock).text)
                    : g_strdup("");
    if (window->from == scenario->duration)
        return refuse(error, "--from %.40s: the run ends at %s%s", flags->from,
                      (clock.known ? wall_clock_time_of_day(clock, scenario->duration, 0)
                                   : units_exact(scenario->duration))
                          .text,
                      span);
    if (window->from >= window->to)
        return refuse(error, "--to %.40s: it must be later than %s%s", flags->to,
                      flags->from != NULL ? "--from" : "the start of the run", window->to == 0 ? span : "");
    return window->to - window->from >= SHORTEST_WINDOW ||
           refuse(error, "a window must be at least %s long", units_exact(SHORTEST_WINDOW).text);
}

static bool read_step(const char *text, const Scenario *scenario, RunView *window, GError **error)
{
    const Micros length = window->to - window->from;
    const int most_rows =
        CLAMP(MOST_SERIES_LOOKUPS / MAX(scenario->group_partition_count, scenario->topic_count),
              FEWEST_ROWS_ALLOWED, MOST_SERIES_ROWS);
    const Micros least = micros_align_up((length + most_rows - 1) / most_rows, 0, MILLISECOND);
    double step = 0;
    if (!units_parse_duration(text, &step) || step < MILLISECOND)
        return refuse(error, "--step %.40s: give a length of time of at least 1ms, such as 10s", text);
    note_missing_unit("--step", text);
    window->step = MIN(micros_round(step), length);
    return window->step >= least ||
           refuse(error,
                  "--step %.40s: this run's series can have %s steps; give at least %s, or a shorter window",
                  text, units_count(most_rows).text, units_exact(least).text);
}

bool cli_read_window(const WindowFlags *flags, const Scenario *scenario, const CommonOptions *options,
                     const GArray *slos, RunView *window, GError **error)
{
    *window = (RunView){.is_narrowed = flags->from != NULL || flags->to != NULL, .to = scenario->duration};
    if (flags->step != NULL && options->out == NULL)
        return refuse(error, "--step is that of series.csv, so it needs --out");
    if (flags->rebalance != NULL && window->is_narrowed)
        return refuse(error, "give --rebalance, or --from and --to, but not both");
    if (flags->rebalance != NULL && !find_rebalance(flags->rebalance, scenario, options, slos, window, error))
        return false;
    return (flags->rebalance != NULL || !window->is_narrowed ||
            read_from_and_to(flags, scenario, window, error)) &&
           (flags->step == NULL || read_step(flags->step, scenario, window, error));
}
