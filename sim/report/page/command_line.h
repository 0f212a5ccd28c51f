/* Commands that a report offers, quoted for a shell. */
#pragma once

#include "scenario/override/override.h"

/* Appends a space and the word. */
void command_append_word(GString *command, const char *word);

/* One run of a scenario file that lies beside the report. */
typedef struct RunLine {
    const char *file;
    const Overrides *overrides; /* may be NULL */
    uint64_t seed;
    bool exact;
    char *const *slos; /* may be NULL */
} RunLine;

/* Returns a new `rebalsim run ...`, without --out. */
char *command_for_run(RunLine line);

/* Returns the same with an --out, for a table from which it is copied to look at that run. */
char *command_for_report(RunLine line);
