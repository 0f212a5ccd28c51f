/* Faults in words. The caller frees every text. */
#pragma once

#include "observe/incident.h"
#include "trace/lineup.h"

/* Gives "a member" where the consumer is not known. The name is not the caller's to free. */
const char *story_name(const Lineup *lineup, int consumer);

/* What follows the name of the consumer that it befell, such as "paused at 30.0s for 20 s". */
char *story_incident(const Lineup *lineup, const Incident *incident);

/* A clause such as "3 consumers crashed at 30.0s". */
char *story_mishap(const Lineup *lineup, const Mishap *mishap);

/* Whole sentences on what came just before a spell; NULL if nothing did. */
char *story_spell_cause(const Lineup *lineup, const Spell *spell);

/* Returns a new clause on what a fatal error does to a consumer in that framework, or in none. */
char *story_fatal_outcome(FrameworkKind framework);
