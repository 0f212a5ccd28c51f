/* The command line that makes a report again, quoted for a shell. It leaves out what does not change the
 * results, so a report is the same bytes for any --jobs or --out. */
#pragma once

#include "cli/options.h"

/* Begins a new command line with the operand and the common flags. */
GString *remake_begin(const Command *command, const char *operand, const CommonOptions *options);

/* A NULL `value` or `values` adds nothing. */
void remake_append(GString *command, const char *flag, const char *value);
void remake_append_each(GString *command, const char *flag, char *const *values);

/* Adds --out, and the scenario itself where the command reads standard input. */
void remake_end(GString *command, const Document *document);

/* Copies a command line that was read from a saved file, and leaves out any secret that release 1.0.0
 * saved in it. */
char *remake_without_secrets(const char *command);
