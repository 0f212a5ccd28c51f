/* Writes the settings that the logs give, and guesses at those that a replay needs and they lack. A logged
 * value is copied only if it reads as a number, a choice or a list of assignors, so no text of a log's gets
 * into a scenario but the name of the group. */
#pragma once

#include "diagnose/staging/cast.h"
#include "scenario/json/json.h"

/* Returns a new consumer entry for the process, without its count and its start. The keys that are guesses,
 * such as "config/session.timeout.ms", are listed under its "assumed", which the caller must take out. */
cJSON *logged_entry(const ReplayCast *cast, const CastProcess *process);

/* The same for the scenario's "cluster". */
cJSON *logged_cluster(const ReplayCast *cast);

/* Adds the key to the part's "assumed". */
void logged_part_assume(cJSON *part, const char *key);

/* Whether some fault is a change of the group's topics. */
bool cast_has_topic_change(const ReplayCast *cast);
