/* The one way in which a study plays a run. A study that needs one result before it can choose the next run
 * calls runner_play; one that knows many runs beforehand hands them to study/run_queue.h, which calls it on
 * several threads. */
#pragma once

#include "run/run.h"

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
} Runner;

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
} RunWatcher;

/* Plays a run on the calling thread, and returns its result for the caller to free, or NULL if the watcher
 * abandoned it. */
RunResult *runner_play(const Runner *runner, const Scenario *scenario, uint64_t seed, RunWatcher watcher);

void runner_show_progress(const Runner *runner, double share);
