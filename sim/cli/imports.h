/* Users' own files as a command's operands. */
#pragma once

#include "cli/options.h"

/* As cli_parse, for a command that takes no common flags but those of importing. */
bool cli_parse_importing(const Command *command, char ***arguments, const GOptionEntry *own,
                         ImportOptions *import, GError **error);

/* --profile, --env and the rest. */
void cli_add_import_flags(GOptionContext *context, ImportOptions *options);
void cli_clear_import_flags(ImportOptions *options);
bool cli_has_import_flags(const ImportOptions *options);

/* For messages. */
const char *cli_name_of(const char *operand);

/* A file or "-", with a NUL after it. It is cut one byte past LIMIT_IMPORT_BYTES. */
GString *cli_read_file(const char *operand, GError **error);

/* Reads and merges the files. `first` is the text of the first one if it has been read already, or NULL. */
Import *cli_import(char *const *operands, const GString *first, const CommonOptions *options, GError **error);

/* A file, "-" or a built-in scenario. */
GString *cli_read_operand(const char *operand, GError **error);

/* A scenario, or files to import, before any --set. `text` is that of the first operand. `*import` is set for
 * files to import; nothing is printed. */
Document *cli_open_text(char *const *operands, const GString *text, const CommonOptions *options,
                        Import **import, GError **error);

/* Prints the notes. It fails if the real application would refuse to start, over a key that no --set
 * replaces. */
bool cli_accept_import(const Import *import, const CommonOptions *options, GError **error);

/* Applies --set and --seed. */
bool cli_apply_overrides(Document *document, const CommonOptions *options, GError **error);
