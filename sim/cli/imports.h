/* Reads a command's operands, which may be users' own files to import. */
#pragma once

#include "cli/options.h"

/* Takes the flags out of `arguments`, for a command whose only common flags are those of importing. */
bool cli_parse_importing(const Command *command, char ***arguments, const GOptionEntry *own,
                         ImportOptions *import, GError **error);

/* The flags of importing are --profile, --env, --group, --workload, --interval and --gc. */
void cli_add_import_flags(GOptionContext *context, ImportOptions *options);
void cli_clear_import_flags(ImportOptions *options);
bool cli_has_import_flags(const ImportOptions *options);

/* What a message calls the operand: its path, or "standard input". */
const char *cli_name_of(const char *operand);

/* Reads a file or "-". A text that is longer than LIMIT_IMPORT_BYTES is cut off soon after that limit. */
GString *cli_read_file(const char *operand, GError **error);

/* The flags of importing, with what --set says of the client. The texts are those of `options`. */
ImportOptions cli_import_options(const CommonOptions *options);

/* Reads and merges the files. `first` is the text of the first one if it has been read already, or NULL. */
Import *cli_import(char *const *operands, const GString *first, const CommonOptions *options, GError **error);

/* Reads a file, "-" or a built-in scenario. */
GString *cli_read_operand(const char *operand, GError **error);

/* Makes a document of a scenario or of files to import, before any --set. `text` is that of the first
 * operand. `*import` is set for files to import; nothing is printed. */
Document *cli_open_text(char *const *operands, const GString *text, const CommonOptions *options,
                        Import **import, GError **error);

/* Prints the notes. It fails if the real application would refuse to start, over a key that no --set
 * replaces. */
bool cli_accept_import(const Import *import, const CommonOptions *options, GError **error);

/* Applies --set and --seed. */
bool cli_apply_overrides(Document *document, const CommonOptions *options, GError **error);
