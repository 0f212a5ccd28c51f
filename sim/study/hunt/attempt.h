/* Plays schedules and judges them. */
#pragma once

#include "observe/judge/guarantees.h"
#include "observe/moments.h"
#include "study/hunt/baseline.h"
#include "study/run_queue.h"

/* What the faults brought about. */
typedef struct Provoked {
    bool causes[CAUSE_COUNT]; /* of a member's removal */
    bool poll_timeout;
    bool errors[ERROR_COUNT]; /* that a client met and outlived */
    bool fatal[ERROR_COUNT];
} Provoked;

typedef struct Attempt {
    Schedule schedule;
    Micros cut_at; /* ends the run early, which leaves recovery unjudged; 0 for no such end */
    /* the rest is filled in */
    Variant *variant; /* as last played, or refused */
    Breach breach;
    bool misfired; /* it was refused, or an event found nothing to act on, so the faults may not heal */
    bool falls_behind;
    GArray *moments;
    Provoked provoked;
    bool offsets_reset;
    int64_t passed_over;
    Micros first_commits; /* by when each partition that has a commit had its first */
    /* attempt.c's own */
    const struct Judge *judge;
    Micros patience;
    bool *committed;
    bool needs_longer;
} Attempt;

typedef struct Judge {
    const Baseline *baseline;
    Demands demands;
    Runner runner;
} Judge;

/* Each starts as {.schedule = ...}. The results do not depend on how many are played together. */
void attempts_play(const Judge *judge, Attempt *attempts, int count);

void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)
