/* One run that `check` has played, with what its trace showed about each consumer entry. */
#pragma once

#include "study/check/allowance.h"
#include "study/drills/drill.h"
#include "study/outcome.h"

/* Stands beside the kinds of drill for the scenario with its own events. */
#define AS_WRITTEN DRILL_KIND_COUNT

/* A drill is played again for longer at most this many times. */
enum { LAST_STAGE = 2 };

/* A stretch for which a consumer did not poll. Its length is 0 if there was none. */
typedef struct Absence {
    int consumer;
    TraceCause cause; /* a batch, a slow record or a callback */
    Micros since;
    Micros length;
    bool is_unfinished; /* the run or the process ended first */
} Absence;

/* All of it is from after the warm-up. */
typedef struct EntryTrouble {
    bool lost_session;
    int killed;      /* pods that were being removed, and did not close in time */
    Absence batch;   /* the longest batch that got a member expelled */
    Absence record;  /* the longest slow record that did */
    Absence awaited; /* the one that a rebalance waited for longest */
    Micros wait;     /* how long that was */
} EntryTrouble;

typedef struct Play {
    DrillKind kind;
    int64_t amount;
    double steps; /* that it took, or had taken when it was abandoned */
    int stage;    /* how many times it has been played again for longer */
    char *description;
    char *refusal;    /* why it was not played; the rest is then empty */
    bool is_too_long; /* the allowance did not cover it, or the longer run that would show its recovery */
    Scenario *scenario;
    RunResult *result;
    RunStatus status;
    double recovery_s;      /* NaN if the group did not recover */
    EntryTrouble *troubles; /* by entry */
    int turned_away;        /* the last consumer whose join was refused, and that tried again */
    bool met_own_static_id; /* a process failed because its killed predecessor still held their id */
} Play;

typedef struct PlayOptions {
    bool exact;
    uint64_t seed_shift; /* is added to the scenario's seed */
    const GArray *slos;  /* of Bound, that the run is judged by; may be NULL */
    Allowance *allowance;
    double most_steps;
} PlayOptions;

/* Runs the play's scenario, and fills in its result or else its refusal. */
void play_run(Play *play, const PlayOptions *options);

/* Marks a play as one that the allowance does not cover. */
void play_give_up(Play *play, Allowance *allowance);

void play_free(Play *play);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Play, play_free)

static inline bool play_ran(const Play *play)
{
    return play != NULL && play->result != NULL;
}

double play_expulsions(const Play *play);

/* Consumers that Kafka turned away or that failed, and the first such error. */
double play_failures(const Play *play, KafkaError *error, int *consumer);
