/* Plays schedules, and asks observe/judge whether each broke a guarantee. */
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

typedef struct ScheduleRun {
    Schedule schedule;
    Micros cut_at; /* ends the run early, which leaves recovery unjudged; 0 for no such end */
    /* Playing fills in the rest. */
    Variant *variant; /* as last played, or refused */
    Breach breach;
    bool misfired; /* it was refused, or an event found nothing to act on, so the faults may not heal */
    bool falls_behind;
    GArray *moments;
    Provoked provoked;
    bool offsets_reset;
    int64_t passed_over;
    Micros first_commits; /* by when each partition that has a commit had its first */
    /* These are private to schedule_run.c. */
    const struct HuntRules *rules;
    Micros patience;
    bool *committed;
    bool needs_longer;
} ScheduleRun;

/* How the schedules of one hunt are played, and what is demanded of them. */
typedef struct HuntRules {
    const Baseline *baseline;
    Demands demands;
    Runner runner;
} HuntRules;

/* Each run starts as {.schedule = ...}. The results do not depend on how many are played together. */
void schedule_runs_play(const HuntRules *rules, ScheduleRun *runs, int count);

void schedule_run_clear(ScheduleRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScheduleRun, schedule_run_clear)
