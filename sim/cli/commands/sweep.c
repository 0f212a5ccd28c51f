/* `rebalsim sweep`: plays a grid of values, or one shard of it, and saves the runs in a folder. */
#include "cli/command.h"
#include "cli/options.h"
#include "cli/out.h"
#include "cli/study.h"
#include "cli/sweep/deliver.h"
#include "cli/sweep/folder.h"
#include "engine/failure.h"
#include "study/sweep/folder.h"

enum { DEFAULT_SWEEP_RUNS = 1 };

typedef struct LiveSweep {
    const Sweep *sweep;
    const CommonOptions *options;
} LiveSweep;

static bool feed_by_playing(void *source, OutcomeSink sink, void *context, GError **error)
{
    const LiveSweep *live = source;
    RunSession session;
    (void)error;
    run_session_begin(&session, live->options);
    sweep_play(live->sweep, 0, &session.runner, sink, context, &(bool){false});
    run_session_end(&session, live->sweep->document->origin);
    return true;
}

static bool feed_from_file(void *source, OutcomeSink sink, void *context, GError **error)
{
    RunsFile *runs = source;
    Outcome outcome;
    if (!runs_file_rewind(runs, error))
        return false;
    while (runs_file_next(runs, &outcome, error))
        sink(context, runs->rows - 1, &outcome);
    return *error == NULL;
}

static ExitStatus sweep_in_folder(Sweep *sweep, const CommonOptions *options, GError **error)
{
    g_autofree char *header = runs_file_header(sweep);
    g_autoptr(OutDir) out = sweep_open_out(options->out, error);
    g_autoptr(RunsFile) runs = out != NULL ? sweep_claim_out(sweep, out, header, error) : NULL;
    if (runs == NULL)
        return EXIT_BAD_INPUT;
    if (runs->rows > 0)
        g_printerr("rebalsim: resuming: %s has %s of %s runs, played by rebalsim %s\n", options->out,
                   units_count((double)runs->rows).text, units_count((double)sweep_shard_size(sweep)).text,
                   sweep->version);
    RunSession session;
    /* The rest is played for the targets with which it began, so that all rows are alike. */
    run_session_begin(
        &session,
        &(CommonOptions){.jobs = options->jobs, .exact = options->exact, .slos = sweep->played_for});
    const bool complete = folder_complete(runs, &session.runner, error);
    run_session_end(&session, sweep->document->origin);
    if (!complete)
        return EXIT_TROUBLE;
    run_session_begin(&session, options);
    session.bar.began_us = NEVER; /* the report is printed before the session ends */
    const ExitStatus status = sweep_deliver(
        sweep, feed_from_file, runs, out,
        g_str_equal(sweep->version, REBALSIM_VERSION) ? &session.runner : NULL, options->json, error);
    run_session_end(&session, sweep->document->origin);
    return status;
}

static bool read_shard(const char *text, Sweep *sweep, const CommonOptions *options, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    gint64 shard = 0;
    gint64 count = 0;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_signed(parts[1], 10, 1, LIMIT_SHARDS, &count, NULL) ||
        !g_ascii_string_to_signed(parts[0], 10, 0, count - 1, &shard, NULL))
        return refuse(error,
                      "--shard %s: write it as I/N, with I from 0 to N-1 and N at most the limit of %d", text,
                      LIMIT_SHARDS);
    sweep->shard = (int)shard;
    sweep->shard_count = (int)count;
    return options->out != NULL || refuse(error, "--shard needs --out, a folder for merge to read");
}

static bool read_sweep(Sweep *sweep, const char *operand, char *const *varied, const StudyOptions *options,
                       GError **error)
{
    View view;
    for (; varied != NULL && *varied != NULL; varied++) {
        if (!sweep_add_axis(sweep, *varied, error)) {
            g_prefix_error(error, "--vary %.200s: ", *varied);
            return false;
        }
    }
    sweep->runs = study_read_runs(options, DEFAULT_SWEEP_RUNS, LIMIT_SWEEP_RUNS, error);
    sweep->exact = options->common.exact;
    sweep->slos = g_strdupv(options->common.slos);
    sweep->played_for = g_strdupv(options->common.slos);
    sweep->metrics = g_strdupv(options->metrics);
    sweep->share = g_strdup(options->share);
    if (sweep->runs == 0 || !study_read_view(sweep->slos, sweep->metrics, sweep->share, &view, error))
        return false;
    sweep->document = study_load(operand, options, error);
    return sweep->document != NULL && sweep_prepare(sweep, error);
}

static ExitStatus command_sweep(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyOptions) options = {0};
    g_auto(GStrv) varied = NULL;
    g_autofree char *shard = NULL;
    const GOptionEntry flags[] = {{"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&varied,
                                   "A,B,C or FROM:TO:STEP, where a step of x2 doubles; may be repeated",
                                   "KEY=VALUES"},
                                  {"shard", 0, 0, G_OPTION_ARG_FILENAME, (void *)&shard,
                                   "Play only part I (from 0) of N, for merge", "I/N"},
                                  G_OPTION_ENTRY_NULL};
    const char *operand = study_parse(command, arguments, flags, DEFAULT_SWEEP_RUNS, &options, error);
    if (operand != NULL && varied == NULL && options.runs == NULL)
        refuse(error, "sweep needs --vary or --runs, as in: %s", command->example);
    g_autoptr(Sweep) sweep = sweep_new();
    if (*error != NULL || (shard != NULL && !read_shard(shard, sweep, &options.common, error)) ||
        !read_sweep(sweep, operand, varied, &options, error))
        return EXIT_BAD_INPUT;
    sweep->command =
        g_string_free(study_command(command, operand, &options, "--vary", varied, sweep->runs), FALSE);
    if (options.common.out != NULL)
        return sweep_in_folder(sweep, &options.common, error);
    return sweep_deliver(sweep, feed_by_playing, &(LiveSweep){sweep, &options.common}, NULL, NULL,
                         options.common.json, error);
}

const Command sweep_command = {
    .name = "sweep",
    .arguments = "SCENARIO",
    .summary = "Play a grid of settings, many times each.",
    .example = "rebalsim sweep crash --vary session.timeout.ms=6s:30s:6s --runs 10 --out out",
    .saves = "(sweep|studied)\\.json|runs\\.csv|points\\.csv|(lines|map)-(METRIC)" PICTURE_ENDINGS,
    .run = command_sweep,
};
