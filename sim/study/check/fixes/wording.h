/* Puts a fix into the user's terms: what to write in which of their files, or what to give to --set. */
#pragma once

#include "study/check/check.h"

/* Adds the edit to the finding, with a line that says how to make it. */
void finding_add_fix(const ServiceCheck *check, Finding *finding, const Override *edit);

/* The finding's fix as values for --set, to be applied in their order. The caller frees the array. */
GPtrArray *finding_assignments(const ServiceCheck *check, const Finding *finding);

/* Words a new value for what no file of the user's holds: their code, pods, topics or brokers. NULL for any
 * other key. `key` is the importer's name for the place. */
char *fix_outside_files(const char *place, const char *key, const char *value);
