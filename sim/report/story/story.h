/* A run told on one screen: the verdict, each episode with its cause and cost, the errors seen, the totals.
 */
#pragma once

#include "report/run/checks.h"

char *story_tell(const Scenario *scenario, const RunResult *result, const GArray *checks);

/* verdict.c: the worst finding in one line, and then all findings with their explanations. */
char *story_headline(const Scenario *scenario, const RunResult *result);
void story_append_verdict(GString *out, const Scenario *scenario, const RunResult *result);

/* causes.c: from the root cause to the episode, and what its join phase waited for (or NULL). */
char *story_cause(const Scenario *scenario, const Episode *episode);
char *story_wait(const Scenario *scenario, const Episode *episode);

/* "app-1 and 2 others crashed at 30.0s" */
char *story_mishap(const Scenario *scenario, const Mishap *mishap);

/* Whole sentences on what came just before a spell; NULL if nothing did. */
char *story_spell_cause(const Scenario *scenario, const Spell *spell);

/* A paragraph of "What happened", which may stand for several like things. */
typedef struct Passage {
    Micros at;
    guint order; /* among those of one moment */
    int count;
    double weight; /* the heaviest are told */
    GString *text;
} Passage;

/* Less would be printed as 0.0. */
#define LEAST_TOLD_PARTITION_S 0.05

typedef struct Toll {
    double idle_s;
    double repeats;
    double moved;
} Toll;

/* operations.c: adds a passage for each deploy and change of size. */
void story_add_operations(GArray *passages, const Scenario *scenario, const RunResult *result);

/* episodes.c */
void story_append_toll(GString *text, Toll toll, int count);
void story_append_episodes(GString *out, const Scenario *scenario, const RunResult *result);

/* ending.c */
void story_append_ending(GString *out, const Scenario *scenario, const RunResult *result);

/* errors.c */
void story_append_errors(GString *out, const RunResult *result);
