#include "study/runner.h"

RunResult *runner_play(const Runner *runner, const Scenario *scenario, uint64_t seed, RunWatcher watcher)
{
    if (runner_is_stopped(runner))
        return NULL;
    const RunOptions options = {.seed = seed,
                                .exact = runner->exact,
                                .with_timeline = watcher.wants_timeline,
                                .trace = watcher.event,
                                .context = watcher.context,
                                .may_go_on = watcher.may_go_on,
                                .stop = runner->stop,
                                .race_log = watcher.race_log,
                                .readout = watcher.readout};
    return run_for_targets(
        scenario, &options,
        (Targets){.slos = runner->slos, .late_care = runner->late_care, .begin_again = watcher.begin_again});
}

void runner_show_progress(const Runner *runner, double share)
{
    if (runner->progress != NULL)
        runner->progress(runner->context, share);
}

void runner_begin_stage(const Runner *runner, double share, const char *format, ...)
{
    if (runner->stage == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    runner->stage(runner->context, name, share);
}

GQuark runner_stopped_quark(void)
{
    return g_quark_from_static_string("rebalsim-runner-stopped");
}

bool runner_goes_on(const Runner *runner, GError **error)
{
    if (!runner_is_stopped(runner))
        return true;
    g_set_error_literal(error, RUNNER_STOPPED, 0, "interrupted");
    return false;
}
