/* Saved runs under new targets. A run is played exactly where fast-forward cannot decide a target, but a
 * saved one was played for the targets of that time, and may be too close to a new one. */
#pragma once

#include "study/sweep/sweep.h"
#include "study/tally.h"

typedef struct Rejudge {
    const Sweep *sweep;
    const Criteria *criteria; /* read from the sweep's `slos`, in their order */
    const Runner *runner;     /* plays such a run again; if it is NULL, the run is only counted */
    OutcomeSink sink;
    void *context;
    int64_t undecided[MOST_TARGETS]; /* the runs that were passed on although they are too close */
    Runner reporting;                /* the queue's */
    RunQueue *queue;                 /* open during a stretch of runs that are played again */
} Rejudge;

/* This is an OutcomeSink, whose context is the Rejudge. It passes every run on, in order. */
void rejudge_add(void *context, int64_t number, const Outcome *outcome);

/* Passes on the runs that are still being played. */
void rejudge_flush(Rejudge *rejudge);
