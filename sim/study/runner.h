/* The one way in which a study plays a run. A study that needs one result before it can choose the next run
 * calls runner_play; one that knows many runs beforehand hands them to study/run_queue.h, which calls it on
 * several threads. */
#pragma once

#include "run/targets.h"

/* The warnings of a study's runs, as texts that the arrays own. */
typedef struct StudyWarnings {
    GPtrArray *assumed; /* of the first run only, as what is assumed differs a little between variants */
    GPtrArray *others;  /* the first hundred that are distinct */
} StudyWarnings;

/* How a study's runs are played. All but `jobs` may be left 0. */
typedef struct Runner {
    int jobs;
    bool exact;
    const GArray *slos; /* of Bound; a run that comes too close to one is played again, exactly */
    void (*progress)(void *context, double share);
    void *context;
    StudyWarnings *warnings; /* a queue adds those of its runs */
    void (*stage)(void *context, const char *name, double share);
    const gint *stop;  /* raised by Ctrl-C; from then on, every run is abandoned */
    double most_steps; /* a queue gives up a run that takes more, and its outcome is then a refusal */
    LateCare late_care;
} Runner;

/* For runs that are reported by their seeds, which then have the figures that `run` gives. */
static inline Runner runner_for_report(const Runner *runner)
{
    Runner reporting = *runner;
    reporting.late_care = LATE_AS_EXACT;
    return reporting;
}

/* Looks on at one run, from the thread that plays it. Any member may be left 0. */
typedef struct RunWatcher {
    void (*event)(void *context, const TraceEvent *event);
    /* Makes the watcher forget what it saw, before the run is played again exactly. Without it, `event` sees
     * only the run that counts, and under targets that always takes a second run. */
    void (*begin_again)(void *context);
    /* The run's budget. It is asked as the run goes on, with a count of the steps so far that is the same on
     * every machine and starts afresh if the run is played again. If it says no, the run is abandoned. */
    bool (*may_go_on)(void *context, Micros now, double steps);
    void *context;
    bool wants_timeline;
    RaceLog *race_log;
    Readout readout;
} RunWatcher;

/* Plays a run on the calling thread, and returns its result for the caller to free, or NULL if the watcher
 * abandoned it or the runner is stopped. */
RunResult *runner_play(const Runner *runner, const Scenario *scenario, uint64_t seed, RunWatcher watcher);

void runner_show_progress(const Runner *runner, double share);

/* A search of many steps names each as it begins, with the share of the whole search that is done by then.
 * That share is then shown in place of each queue's own. */
void runner_begin_stage(const Runner *runner, double share, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline bool runner_is_stopped(const Runner *runner)
{
    return runner->stop != NULL && g_atomic_int_get(runner->stop);
}

/* The domain of the error by which a stopped search unwinds. It keeps what it had found before the stop. */
#define RUNNER_STOPPED (runner_stopped_quark())
GQuark runner_stopped_quark(void);

/* Fails with that error if the runner is stopped. A search asks it after each queue, which then has delivered
 * only some of its outcomes. */
bool runner_goes_on(const Runner *runner, GError **error);
