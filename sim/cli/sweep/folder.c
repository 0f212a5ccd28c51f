#include "cli/sweep/folder.h"

#include "cli/out.h"
#include "study/sweep/folder.h"
#include "study/sweep/manifest.h"

OutDir *sweep_open_out(const char *path, GError **error)
{
    /* Every finished row is in the file already, so there is nothing to save. */
    return cli_take_folder(path, "interrupted; the same command resumes the sweep", error);
}

static bool publish_manifest(const Sweep *sweep, OutDir *out, GError **error)
{
    g_autofree char *manifest = manifest_text(sweep);
    return out_dir_write(out, MANIFEST_FILE, manifest, error) && out_dir_publish(out, error);
}

RunsFile *sweep_claim_out(Sweep *sweep, OutDir *out, const char *header, GError **error)
{
    const bool is_new = !manifest_exists(out->path);
    if (is_new && !(out_dir_check(out, sweep_command.saves, error) && publish_manifest(sweep, out, error)))
        return NULL;
    g_autoptr(RunsFile) runs = folder_claim(sweep, out->path, header, error);
    if (runs == NULL)
        return NULL;
    /* Rows are only ever added to runs.csv, and those that it holds have been checked. */
    out_dir_keep(out, RUNS_FILE);
    g_autofree char *manifest = manifest_text(sweep);
    out_dir_keep_if_same(out, MANIFEST_FILE, manifest);
    /* Another release may have left a sweep.json without any run. New targets alone go in with the report, so
     * that a failure leaves the two in agreement. */
    const bool is_restarted = !is_new && runs->header == NULL;
    return out_dir_check(out, sweep_command.saves, error) &&
                   (!is_restarted || publish_manifest(sweep, out, error)) &&
                   runs_file_begin_appending(runs, header, error)
               ? g_steal_pointer(&runs)
               : NULL;
}
