#include "cli/shown_runs.h"

#include "report/sequence/report.h"
#include "run/scenario_lineup.h"

static void watch_event(void *context, const TraceEvent *event)
{
    const WatchedRun *run = context;
    sequence_event(run->messages, event);
}

static void watch_afresh(void *context)
{
    WatchedRun *run = context;
    g_autoptr(Sequence) old = run->messages;
    run->messages = sequence_new(run->lineup, old->from, old->to, old->most_steps);
}

WatchedRun *cli_play_watched(const Scenario *scenario, uint64_t seed, bool exact, Targets targets,
                             int runs_on_page)
{
    WatchedRun *run = g_new(WatchedRun, 1);
    run->lineup = scenario_lineup(scenario);
    run->messages =
        sequence_new(run->lineup, 0, scenario->duration, (guint)(MOST_SEQUENCE_STEPS / runs_on_page));
    targets.begin_again = watch_afresh;
    run->result = run_for_targets(scenario,
                                  &(RunOptions){.seed = seed,
                                                .exact = exact,
                                                .with_timeline = true,
                                                .trace = watch_event,
                                                .trace_messages = true,
                                                .context = run},
                                  targets);
    return run;
}

GPtrArray *cli_play_cases(const Comparison *comparison, bool exact)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)watched_run_free);
    g_autoptr(GArray) slos = g_array_new(FALSE, FALSE, sizeof(Bound));
    g_array_append_vals(slos, comparison->criteria.targets, (guint)comparison->criteria.target_count);
    for (int i = 0; i < comparison->case_count; i++)
        g_ptr_array_add(runs, cli_play_watched(comparison->cases[i].variant->scenario, comparison->seed,
                                               exact, (Targets){.slos = slos, .late_care = LATE_AS_EXACT},
                                               comparison->case_count));
    return runs;
}
