/* Reads a command's flags and operands. Every flag comes in here, and secrets are withheld from it at
 * once. */
#pragma once

#include "cli/command.h"
#include "import/import.h"
#include "scenario/document.h"

/* The flags of every command that takes a scenario. All zeros is the state before parsing. */
typedef struct CommonOptions {
    const Command *command;
    char **overrides; /* --set */
    char **slos;
    char *seed;
    char *out;
    int jobs;
    gboolean json;
    gboolean exact;
    ImportOptions import;
} CommonOptions;

void common_options_clear(CommonOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommonOptions, common_options_clear)

/* Cuts the secret off any assignment that follows the wrong flag, or no flag, since an error would quote
 * it. */
void cli_withhold_misplaced_secrets(char **arguments);

/* Takes the flags out of `arguments`, leaving the command's name and its operands. `own` lists the
 * command's own flags. Either `own` or `common` may be NULL. */
bool cli_parse(const Command *command, char ***arguments, const GOptionEntry *own, CommonOptions *common,
               GError **error);

/* Returns the only operand that is left after cli_parse. It refuses none, or several. */
const char *cli_one_operand(const Command *command, char **arguments, GError **error);

/* Reads a whole number from 1 to `limit`. A NULL `text` leaves `count` as it is. */
bool cli_read_count(const char *flag, const char *text, int64_t limit, gint64 *count, GError **error);

/* Reads the value of one --slo. */
bool cli_read_slo(const char *text, Bound *bound, GError **error);

/* Reads every --slo into a new array of Bound. */
GArray *cli_read_slos(const CommonOptions *options, GError **error);
