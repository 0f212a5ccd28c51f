/* What a command of the program is. Each is defined in a file of its own in commands/, and has one row in
 * the list below. */
#pragma once

#include <glib.h>

typedef enum ExitStatus { EXIT_DONE, EXIT_UNMET, EXIT_BAD_INPUT, EXIT_TROUBLE } ExitStatus;

typedef struct Command {
    const char *name;
    const char *arguments; /* the operands, as --help shows them */
    const char *summary;
    const char *example;
    /* A pattern (report/out/names.h) for the files that --out may get, besides report.html; NULL if none. */
    const char *saves;
    /* `arguments` begins with the command's name. If `error` is set, the status that is returned is not used.
     */
    ExitStatus (*run)(const struct Command *command, char ***arguments, GError **error);
} Command;

/* The commands, under the question that each answers, in the order in which --help lists them. */
// clang-format off
#define EACH_COMMAND(HEADING, ROW) \
    HEADING("Check my service") \
    ROW(check_command) \
    ROW(hunt_command) \
    ROW(import_command) \
    ROW(schema_command) \
    HEADING("Diagnose an incident") \
    ROW(diagnose_command) \
    ROW(calibrate_command) \
    ROW(run_command) \
    HEADING("Plan capacity and settings") \
    ROW(capacity_command) \
    ROW(tune_command) \
    ROW(plan_command) \
    ROW(protocols_command) \
    ROW(compare_command) \
    ROW(sweep_command) \
    ROW(merge_command) \
    HEADING("Replay a known failure") \
    ROW(list_command) \
    ROW(show_command)
// clang-format on

#define NO_HEADING(heading)
#define DECLARE_COMMAND(command) extern const Command command;
EACH_COMMAND(NO_HEADING, DECLARE_COMMAND)

/* Every command, and then NULL. */
extern const Command *const COMMANDS[];

/* Appends the part of --help that lists the commands. */
void command_append_list(GString *usage);
