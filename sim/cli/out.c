#include "cli/out.h"

#include "cli/command.h"
#include "cli/options.h"
#include "cli/remake.h"
#include "cli/signals.h"
#include "engine/failure.h"
#include "engine/input_files.h"
#include "report/study_report.h"
#include "scenario/read/notes.h"
#include "study/sweep/manifest.h"

OutDir *cli_take_folder(const char *path, const char *farewell, GError **error)
{
    g_autoptr(GString) all_names = g_string_new("");
    for (size_t i = 0; COMMANDS[i] != NULL; i++)
        if (COMMANDS[i]->saves != NULL)
            g_string_append_printf(all_names, "%s%s", all_names->len > 0 ? "|" : "", COMMANDS[i]->saves);
    signals_guard_folder(farewell);
    return out_dir_open(path, all_names->str, error);
}

static bool open_folder(const CommonOptions *options, OutDir **out, GError **error)
{
    *out = cli_take_folder(options->out, NULL, error);
    return *out != NULL &&
           (!manifest_exists(options->out) ||
            refuse(error, "%s/" MANIFEST_FILE ": it holds a sweep; choose another --out", options->out));
}

bool cli_open_out(const CommonOptions *options, OutDir **out, GError **error)
{
    return options->out == NULL ||
           (open_folder(options, out, error) && out_dir_check(*out, options->command->saves, error));
}

bool cli_check_out(const CommonOptions *options, GError **error)
{
    g_autoptr(OutDir) out = NULL;
    return cli_open_out(options, &out, error);
}

bool cli_open_out_for_run(const CommonOptions *options, const char *scenario_text, OutDir **out,
                          GError **error)
{
    if (!open_folder(options, out, error))
        return false;
    g_autofree char *saved = g_build_filename(options->out, SCENARIO_FILE, NULL);
    if (input_files_include(saved))
        out_dir_keep_if_same(*out, SCENARIO_FILE, scenario_text);
    return out_dir_check(*out, options->command->saves, error);
}

bool cli_write_report(Page *page, OutDir *out, const Document *document, GString *command,
                      const char *version, GError **error)
{
    remake_end(command, document);
    page_settings(page, document->json, command->str, version);
    g_autoptr(GPtrArray) notes = document_notes(document);
    for (guint i = 0; i < notes->len; i++)
        page_say(page, "%s", (const char *)notes->pdata[i]);
    return page_write(page, out, error);
}
