/* `rebalsim tune`: searches a service's settings together, and prints the lines to change. */
#include "study/tune/tune.h"
#include "cli/command.h"
#include "cli/remake.h"
#include "cli/study_job.h"
#include "engine/failure.h"
#include "report/tune/advice.h"
#include "report/tune/report.h"

enum { DEFAULT_TUNE_RUNS = 20 };

static ExitStatus tune_and_report(Tune *tune, StudyJob *job, GError **error)
{
    if (!study_job_begin_runs(job, error))
        return EXIT_TROUBLE;
    tune_run(tune, &job->session.runner, error);
    if (!study_job_end_runs(job, error))
        return EXIT_BAD_INPUT;
    g_auto(StudyReport) report = study_report_begin("tune", tune->scenario->name, &job->view);
    if (!tune_report(&report, job->out, tune, &job->view, error) || !study_job_deliver(job, &report, error))
        return EXIT_TROUBLE;
    return tune_succeeds(tune) ? EXIT_DONE : EXIT_UNMET;
}

static ExitStatus command_tune(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyJob) job = {.command = command, .runs = DEFAULT_TUNE_RUNS, .gives_best_so_far = true};
    g_auto(GStrv) pins = NULL;
    g_auto(GStrv) bounds = NULL;
    g_autofree char *effort_text = NULL;
    const GOptionEntry flags[] = {
        {"pin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&pins,
         "Keep this setting as it is, or at this value; may be repeated", "KEY[=VALUE]"},
        {"bound", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&bounds,
         "Keep this setting in a range, or among values A,B,C; may be repeated", "KEY=FROM:TO"},
        {"effort", 0, 0, G_OPTION_ARG_FILENAME, (void *)&effort_text, "Allow this many times the usual work",
         "N"},
        G_OPTION_ENTRY_NULL};
    gint64 effort = 1;
    if (!study_job_parse(&job, arguments, flags, error) ||
        !cli_read_count("--effort", effort_text, LIMIT_TUNE_EFFORT, &effort, error) ||
        !study_job_load(&job, LIMIT_TUNE_RUNS, "--pin", pins, error))
        return EXIT_BAD_INPUT;
    if (job.runs < 2) {
        refuse(error, "--runs %d: give at least 2, as one run cannot tell a gain from chance", job.runs);
        return EXIT_BAD_INPUT;
    }
    remake_append_each(job.remake, "--bound", bounds);
    remake_append(job.remake, "--effort", effort_text);
    const TuneRequest request = {.document = job.document,
                                 .import = job.import,
                                 .text = job.text,
                                 .criteria = &job.view.criteria,
                                 .limits = {.pins = pins, .bounds = bounds},
                                 .runs = job.runs,
                                 .effort = (int)effort};
    g_autoptr(Tune) tune = tune_new(&request, error);
    return tune != NULL ? tune_and_report(tune, &job, error) : EXIT_BAD_INPUT;
}

const Command tune_command = {
    .name = "tune",
    .arguments = "SCENARIO...",
    .summary = "Search the settings together, and print the lines to change.",
    .example = "rebalsim tune crash-defaults --slo '99% within 5s'",
    .saves = "tune\\.json|before\\.json|after\\.json",
    .run = command_tune,
};
