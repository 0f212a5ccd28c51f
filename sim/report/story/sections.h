/* The sections of the story. Each appends its lines to `out`, and nothing if it has nothing to say. */
#pragma once

#include "observe/result.h"

/* Every finding that applies, with its explanation. */
void story_append_verdict(GString *out, const RunResult *result);

/* "What happened". It returns the idle time of the episodes, by whether it told them. */
typedef struct EpisodesIdle {
    double told_s;
    double untold_s;
} EpisodesIdle;
EpisodesIdle story_append_episodes(GString *out, const RunResult *result);

/* In a long run, the windows of the worst episode and of the worst delay. */
void story_append_worst(GString *out, const RunResult *result);

/* "At the end" */
void story_append_ending(GString *out, const RunResult *result);

/* "In the clients' logs" */
void story_append_errors(GString *out, const RunResult *result);
