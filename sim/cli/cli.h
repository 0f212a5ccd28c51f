/* What the commands share. */
#pragma once

#include "import/import.h"
#include "report/page/page.h"
#include "scenario/document.h"

typedef enum ExitStatus { EXIT_DONE, EXIT_UNMET, EXIT_BAD_INPUT, EXIT_TROUBLE } ExitStatus;

typedef struct Command {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *example;
    /* On an error its status is not used. */
    ExitStatus (*run)(const struct Command *command, char ***arguments, GError **error);
} Command;

ExitStatus command_list(const Command *command, char ***arguments, GError **error);
ExitStatus command_show(const Command *command, char ***arguments, GError **error);
ExitStatus command_schema(const Command *command, char ***arguments, GError **error);
ExitStatus command_check(const Command *command, char ***arguments, GError **error);
ExitStatus command_run(const Command *command, char ***arguments, GError **error);
ExitStatus command_compare(const Command *command, char ***arguments, GError **error);
ExitStatus command_protocols(const Command *command, char ***arguments, GError **error);
ExitStatus command_sweep(const Command *command, char ***arguments, GError **error);
ExitStatus command_merge(const Command *command, char ***arguments, GError **error);
ExitStatus command_plan(const Command *command, char ***arguments, GError **error);
ExitStatus command_hunt(const Command *command, char ***arguments, GError **error);
ExitStatus command_import(const Command *command, char ***arguments, GError **error);

/* The flags of every command that takes a scenario. */
typedef struct CommonOptions {
    const char *command; /* its name */
    char **overrides;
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

/* An assignment after the wrong flag, or after none, would be quoted in an error. This cuts its secret off.
 */
void cli_withhold_misplaced_secrets(char **arguments);

/* Takes the flags out of `arguments`, leaving the command's name and its operands. `common` may be NULL. */
bool cli_parse(const Command *command, char ***arguments, const GOptionEntry *own, CommonOptions *common,
               GError **error);

/* The only operand, or NULL. */
const char *cli_one_operand(const Command *command, char **arguments, GError **error);

/* A whole number from 1 to `limit`. A NULL `text` leaves `count` as it is. */
bool cli_read_count(const char *flag, const char *text, int64_t limit, gint64 *count, GError **error);

bool cli_read_slo(const char *text, Bound *bound, GError **error);

/* A GArray of Bound. */
GArray *cli_read_slos(const CommonOptions *options, GError **error);

/* A scenario's file, a file to import, "-" or a built-in name, with --set and --seed applied. */
Document *cli_load(const char *operand, const CommonOptions *options, GError **error);
const char *cli_builtin_text(const char *name, GError **error);

/* Prints what a document's files and distributions were read as, but for what `base` shares. It may be NULL.
 */
void cli_note(const char *origin, const Document *document, const Document *base);

/* Prints the first few, and says if there are more. */
void cli_warn(const char *origin, const GPtrArray *warnings);

#define SCENARIO_FILE "scenario.json"

/* Takes the folder of --out before the work starts, or leaves `out` NULL without that flag. It refuses a
 * sweep's folder, and one in which the command would replace a file of the user's. The caller frees `out`,
 * also after a failure. */
bool cli_open_out(const CommonOptions *options, OutDir **out, GError **error);

/* Finds out early whether cli_open_out will work, for a command that opens the folder after its work. */
bool cli_check_out(const CommonOptions *options, GError **error);

/* As cli_open_out, with --out given. A scenario.json there that is being replayed stays, if it says what
 * `scenario_text` does. */
bool cli_open_out_for_run(const CommonOptions *options, const char *scenario_text, OutDir **out,
                          GError **error);

/* Prints the text to standard output or error, with its control characters shown. g_print does so too. */
void cli_print_to(FILE *stream, const char *text);

/* The command that makes a report again, quoted for a shell. A NULL value adds nothing. */
GString *remake_begin(const Command *command, const char *operand, const CommonOptions *options);
void remake_append(GString *command, const char *flag, const char *value);
void remake_append_each(GString *command, const char *flag, char *const *values);

/* For a command that an earlier release saved, which may hold secrets. */
char *remake_without_secrets(const char *command);

/* Adds --out, and the scenario itself where the command reads standard input. */
void remake_end(GString *command, const Document *document);

/* Ends the page with that command and the settings, and writes it. */
bool cli_write_report(Page *page, OutDir *out, const Document *document, GString *command,
                      const char *version, GError **error);

/* A line on standard error that appears after a second, and only on a terminal. */
typedef struct ProgressBar {
    gint64 began_us;
    gint64 drawn_us;
    double share; /* when it falls, a new stage has begun */
    gint64 stage_began_us;
} ProgressBar;

ProgressBar progress_begin(void);
void progress_show(ProgressBar *bar, double share);
void progress_end(const ProgressBar *bar);
