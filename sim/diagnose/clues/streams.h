/* Tidies each stream by itself, before any is compared with another. */
#pragma once

#include "diagnose/clues/evidence.h"

/* Finds which way each stream runs, joins the lines of each block of settings into its CLUE_CONFIG, and cuts
 * a stream in pieces where the logs of several processes were joined end to end. It leaves the clues sorted
 * by stream. */
void streams_tidy(LogEvidence *evidence);

/* Whether the clues, which are in order of time, show two consumers under one name at once. */
bool clues_are_mixed(const GPtrArray *clues);
