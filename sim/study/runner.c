#include "study/runner.h"

#include "run/targets.h"

RunResult *runner_play(const Runner *runner, const Scenario *scenario, uint64_t seed, RunWatcher watcher)
{
    const RunOptions options = {.seed = seed,
                                .exact = runner->exact,
                                .with_timeline = watcher.wants_timeline,
                                .trace = watcher.event,
                                .context = watcher.context,
                                .may_go_on = watcher.may_go_on,
                                .race_log = watcher.race_log};
    return run_for_targets(scenario, &options,
                           (Targets){.slos = runner->slos, .begin_again = watcher.begin_again});
}

void runner_show_progress(const Runner *runner, double share)
{
    if (runner->progress != NULL)
        runner->progress(runner->context, share);
}
