/* One run: a pure function of a scenario, a seed and the mode. Any number may go on at once. */
#pragma once

#include "observe/records/milestone.h"
#include "observe/result.h"
#include "scenario/scenario.h"
#include "trace/race.h"

typedef struct RunMilestone {
    Milestone standing;
    double steps; /* so far */
} RunMilestone;

/* The closest races of each kind in one run. The caller sets the first three members. */
typedef struct RaceLog {
    Micros reach;       /* the widest margin that is noted */
    GArray *races;      /* of Race, by kind and then by margin */
    GArray *milestones; /* of RunMilestone, one for each point of the series; may be NULL */
    double steps;       /* that the run took */
} RaceLog;

/* Moments at which a run is to be looked at, besides those of its series. */
typedef struct Readout {
    int count;
    const Micros *times; /* they never fall, and none is after the run's end */
    SeriesPoint *points; /* the run fills in `lag` and the counts of records, for each time */
} Readout;

/* What a result shows of its run, which changes nothing that happens. All zeros stand for the whole run, with
 * the steps of its own series. */
typedef struct RunView {
    bool is_narrowed; /* the result then has an excerpt, and its timeline is of the window */
    Micros from;
    Micros to;
    Micros step; /* of the timeline's series; with 0, a window has a few hundred */
} RunView;

typedef struct RunOptions {
    uint64_t seed;
    bool exact;
    double sample_factor; /* fast-forward's samples are so many times their usual size; 0 stands for 1 */
    bool with_timeline;
    RunView view;
    /* These two only look on, and either may be NULL. `share` runs from 0 to 1. */
    void (*trace)(void *context, const TraceEvent *event);
    void (*progress)(void *context, double share);
    void *context;
    bool trace_messages; /* `trace` also gets every request and reply */
    /* This may be NULL. It is asked as the run goes on, with a count of the steps done so far that is the
     * same on every machine. If it says no, the run is abandoned and run_scenario returns NULL. */
    bool (*may_go_on)(void *context, Micros now, double steps);
    const gint *stop; /* may be NULL; once another thread has raised it, the run is abandoned */
    /* This may be NULL. It is asked at each point of the series, and can abandon the run too. */
    bool (*may_pass)(void *context, int point, const Milestone *standing);
    RaceLog *race_log;    /* may be NULL */
    const Race *reversed; /* may be NULL; it was noted with the same scenario, seed and mode */
    Readout readout;
} RunOptions;

/* Returns a new result, which does not point into the scenario. */
RunResult *run_scenario(const Scenario *scenario, const RunOptions *options);

/* A rough count of the steps that the run takes, each of about 0.2 microseconds. */
double run_estimate_steps(const Scenario *scenario, bool exact);

/* Refuses a run that would take hours. */
bool run_check_cost(const Scenario *scenario, bool exact, GError **error);
