/* Times and places in the logs, as a reader would look them up. */
#pragma once

#include "diagnose/incident.h"

/* A date and time such as "2026-03-01T14:05:00.123Z". It has no more of the date and the zone than the logs
 * do, and is empty if they have no times. */
Text logged_time(const LogEvidence *evidence, Micros time);

/* The time of day alone. */
Text logged_time_of_day(Micros time);

const char *logged_file(const LogEvidence *evidence, const Clue *clue);

/* Appends "FILE:LINE" for each line once, with commas between. Any of them may be NULL. */
void logged_append_places(GString *text, const LogEvidence *evidence, const Clue *const *clues, int count);
