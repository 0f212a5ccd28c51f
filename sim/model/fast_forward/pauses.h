/* GC pauses that are far below every timeout only add latency, and so need not end a skip. They still freeze
 * the process, so heartbeats and the trace are as under --exact.
 *
 * A pause that is small beside the consumer's usual wait is ABSORBED: windows and skips both go on through
 * it, so the sample holds its effect.
 *
 * Longer ones come in EPISODES, each of which lasts from a pause until the consumer has caught up, with any
 * pauses that follow too closely. Episodes are sorted into RUNGS by how far they put the consumer behind. The
 * first of each rung are played, as the windows of a sample of its own, which then stands for the records of
 * those that are skipped. So a rung that is rare, as that of the worst episode is, is always played. */
#pragma once

#include "model/client/client.h"
#include "model/fast_forward/samples.h"
#include "model/gc_series.h"

typedef struct FastForward FastForward;

typedef struct PauseEpisode {
    Micros start; /* NEVER if there is none */
    Micros end;
    Micros peak; /* how far it puts the consumer behind; 0 if it only marks how far the search has come */
    bool is_brief;
} PauseEpisode;

/* What one thread knows of its process's pauses. */
typedef struct PauseWatch {
    GcSeries *ahead; /* drawn as far as the end of `next` */
    Micros absorbed; /* the longest pause that is */
    double headroom; /* what the load and the brief pauses leave; 0 if no pause may pass */
    double rate;     /* the thread's own */
    PauseEpisode next;
    int awaited; /* the sample whose window `next` is to be; or NO_SAMPLE */

    PauseEpisode passing; /* the one that a skip or a window goes on through */
    int passing_rung;
    Micros counted_until;
    int owed_by;  /* the steady sample whose rungs `owed` counts */
    double *owed; /* by rung: records of skipped episodes that are still to be reported */
} PauseWatch;

void pauses_init(PauseWatch *watch, int kinds);
void pauses_clear(PauseWatch *watch);

/* Finds the thread's first episode from now on. The thread has its sample and its lead-in. */
void pauses_foresee(FastForward *forward, const SteadyState *state);

/* When a skip or a window must decide on the next episode, so that it can meet played polls; or NEVER. */
Micros pauses_decision_due(const FastForward *forward);

/* Returns true if the next episode can be left out, and then finds the one after it. Otherwise the skip or
 * the window must end now, and `awaited` says whether the episode is to be sampled. */
bool pauses_pass_next(FastForward *forward);

/* Whether the pause that has just frozen the process is absorbed, or belongs to the episode that is passing.
 */
bool pauses_let_pass(const FastForward *forward);

/* Reports skipped records, each with the sample that stands for it. */
void pauses_report_skipped(FastForward *forward, BatchRange range);

/* How much older than the sample's the skipped episodes have made records at their commit, on average. */
double pauses_added_age_us(const PollSample *steady);
