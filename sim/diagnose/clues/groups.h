/* Sorts the clues into their groups. Many lines name none, and are placed by their member, by their pod's
 * other lines, or by what a coordinator logged at the same moment. */
#pragma once

#include "diagnose/clues/evidence.h"

typedef struct GroupClues {
    const char *name; /* NULL for the lines whose group the logs do not show */
    GPtrArray *clues; /* in order of time */
} GroupClues;

/* Returns an array of GroupClues. With a `wanted` group it has that one at most. */
GArray *groups_sort_out(LogEvidence *evidence, const char *wanted);
