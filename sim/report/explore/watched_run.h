/* A run with its timeline and its messages, which owns all that it points to. */
#pragma once

#include "observe/result.h"
#include "report/sequence/sequence.h"

typedef struct WatchedRun {
    RunResult *result;
    Lineup *lineup; /* that the messages borrow */
    Sequence *messages;
} WatchedRun;

static inline void watched_run_free(WatchedRun *run)
{
    run_result_free(run->result);
    sequence_free(run->messages);
    lineup_free(run->lineup);
    g_free(run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WatchedRun, watched_run_free)
