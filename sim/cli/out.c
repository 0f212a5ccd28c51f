/* The folder of --out, and its report.html. */
#include "cli/cli.h"
#include "engine/failure.h"
#include "report/findings.h"
#include "study/manifest.h"

bool cli_open_out(const CommonOptions *options, OutDir **out, GError **error)
{
    if (options->out == NULL)
        return true;
    if (manifest_exists(options->out))
        return refuse(error, "%s: it holds a sweep; choose another --out", options->out);
    *out = out_dir_open(options->out, error);
    return *out != NULL;
}

bool cli_check_out(const CommonOptions *options, GError **error)
{
    g_autoptr(OutDir) out = NULL;
    return cli_open_out(options, &out, error);
}

bool cli_write_report(Page *page, OutDir *out, const Document *document, GString *command,
                      const char *version, GError **error)
{
    remake_end(command, document);
    page_settings(page, document->json, command->str, version);
    return page_write(page, out, error);
}
