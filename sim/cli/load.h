/* Turns a command's operand into a scenario document, and tells the user how it was read. */
#pragma once

#include "cli/options.h"
#include "scenario/document.h"

/* The operand is a scenario's file, a file to import, "-" or a built-in name. The new document has --set
 * and --seed applied. */
Document *cli_load(const char *operand, const CommonOptions *options, GError **error);

/* Loads one such operand, or merges several files to import. `*import` is set if files were imported, and the
 * caller frees it, also after a failure. `first_text`, which may be NULL, gets a new copy of the first
 * operand's text. */
Document *cli_load_all(char *const *operands, const CommonOptions *options, Import **import,
                       char **first_text, GError **error);

/* The JSON of a built-in scenario. An unknown name is refused. */
const char *cli_builtin_text(const char *name, GError **error);

/* Prints what a document's files and distributions were read as. Notes that `base` has too are left out;
 * `base` may be NULL. */
void cli_note(const char *origin, const Document *document, const Document *base);

/* Prints the first few warnings, and says if there are more. */
void cli_warn(const char *origin, const GPtrArray *warnings);
