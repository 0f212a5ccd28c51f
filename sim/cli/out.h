/* The folder of --out as the commands take it, and its report.html. */
#pragma once

#include "cli/options.h"
#include "report/out/names.h"
#include "report/page/page.h"

#define SCENARIO_FILE "scenario.json"

/* Opens the folder and guards it against signals, without checking what it holds. `farewell` is printed
 * after an interruption, unless it is NULL. */
OutDir *cli_take_folder(const char *path, const char *farewell, GError **error);

/* Takes the folder of --out before the work starts, or leaves `out` NULL without that flag. It refuses a
 * sweep's folder, and one in which the command would replace a file of the user's. The caller frees `out`,
 * also after a failure. */
bool cli_open_out(const CommonOptions *options, OutDir **out, GError **error);

/* Finds out early whether cli_open_out will work, for a command that opens the folder after its work. */
bool cli_check_out(const CommonOptions *options, GError **error);

/* Takes and checks the folder of --out, which must have been given, for a command that saves its scenario.
 * If the command is replaying the folder's own scenario.json, and that says what `scenario_text` does, the
 * file stays and is no reason to refuse. */
bool cli_open_out_for_run(const CommonOptions *options, const char *scenario_text, OutDir **out,
                          GError **error);

/* Ends the page with the settings and with `command`, which comes from remake_begin, and writes it to
 * `out`. */
bool cli_write_report(Page *page, OutDir *out, const Document *document, GString *command,
                      const char *version, GError **error);
