/* `rebalsim merge`: joins the shards of a sweep, and reports on them as one. */
#include "cli/command.h"
#include "cli/options.h"
#include "cli/promises.h"
#include "cli/remake.h"
#include "cli/study.h"
#include "cli/sweep/deliver.h"
#include "cli/sweep/folder.h"
#include "engine/failure.h"
#include "study/sweep/shards.h"

static bool feed_from_shards(void *shards, OutcomeSink sink, void *context, GError **error)
{
    return shards_read(shards, sink, context, error);
}

static void replace_texts(char ***texts, char **replacement)
{
    if (replacement == NULL)
        return;
    g_strfreev(*texts);
    *texts = g_strdupv(replacement);
}

/* The runs can be judged afresh; what is not given stays as the sweep had it. */
static bool replace_view(Sweep *sweep, const StudyOptions *options, GError **error)
{
    View view;
    replace_texts(&sweep->slos, options->common.slos);
    replace_texts(&sweep->metrics, options->metrics);
    if (options->share != NULL) {
        g_free(sweep->share);
        sweep->share = g_strdup(options->share);
    }
    return study_read_view(sweep->slos, sweep->metrics, sweep->share, &view, error) &&
           cli_check_saved_promises(sweep->document, sweep->slos, error);
}

static bool save_runs(Shards *shards, OutDir *out, GError **error)
{
    g_autofree char *version = g_strdup(shards->whole->version);
    g_autoptr(RunsFile) into = sweep_claim_out(shards->whole, out, shards_header(shards), error);
    if (into != NULL && !g_str_equal(version, shards->whole->version))
        return refuse(error, "%s: it holds this sweep as rebalsim %s played it; choose another --out",
                      out->path, shards->whole->version);
    return into != NULL && shards_merge_into(shards, into, error);
}

static ExitStatus command_merge(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyOptions) options = {0};
    CommonOptions *common = &options.common;
    const GOptionEntry flags[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, (void *)&common->out, "Save the whole sweep in this folder",
         "DIR"},
        {"slo", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&common->slos,
         "Judge by these targets instead of the sweep's", "'METRIC<=VALUE'"},
        {"share", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.share,
         "The share of runs that must meet the targets", "SHARE"},
        {"metric", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options.metrics,
         "Also show and draw this metric; may be repeated", "METRIC"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &common->json, "Print one JSON document", NULL},
        {"jobs", 0, 0, G_OPTION_ARG_INT, &common->jobs, "Changes nothing: merge plays no run", "N"},
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, flags, NULL, error))
        return EXIT_BAD_INPUT;
    if ((*arguments)[1] == NULL)
        refuse(error, "merge takes the shards' folders, as in: %s", command->example);
    else if (common->out != NULL && common->out[0] == '\0')
        refuse(error, "--out needs a folder");
    g_autoptr(Shards) shards = *error == NULL ? shards_open(*arguments + 1, error) : NULL;
    if (shards == NULL || !replace_view(shards->whole, &options, error))
        return EXIT_BAD_INPUT;
    g_autofree char *saved_command = shards->whole->command;
    shards->whole->command = remake_without_secrets(saved_command);
    g_autoptr(OutDir) out = common->out != NULL ? sweep_open_out(common->out, error) : NULL;
    if (*error != NULL || (out != NULL && !save_runs(shards, out, error)))
        return EXIT_BAD_INPUT;
    return sweep_deliver(shards->whole, feed_from_shards, shards, out, NULL, common->json, error);
}

const Command merge_command = {
    .name = "merge",
    .arguments = "DIR...",
    .summary = "Join the shards of a sweep, or judge a finished sweep afresh.",
    .example = "rebalsim merge shard-0 shard-1 --out out",
    .run = command_merge,
};
