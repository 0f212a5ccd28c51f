/* `rebalsim compare`: plays several cases on the same seeds, and says which differences are beyond chance. */
#include "cli/command.h"
#include "cli/load.h"
#include "cli/out.h"
#include "cli/shown_runs.h"
#include "cli/study_job.h"
#include "engine/failure.h"
#include "report/compare/report.h"
#include "study/compare/cases.h"

enum { DEFAULT_COMPARE_RUNS = 20 };

static ExitStatus compare(Comparison *comparison, StudyJob *job, GError **error)
{
    const View *view = &job->view;
    for (int i = 0; i < comparison->case_count; i++)
        cli_note(comparison->cases[i].label, comparison->cases[i].variant->document, job->document);
    if (!study_job_begin_runs(job, error))
        return EXIT_TROUBLE;
    comparison_play(comparison, &view->criteria, &job->session.runner);
    if (!study_job_end_runs(job, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) timelines =
        job->out != NULL ? cli_play_cases(comparison, job->options.common.exact) : NULL;
    g_auto(StudyReport) report =
        study_report_begin("compare", comparison->cases[0].variant->scenario->name, view);
    if (!compare_report(&report, job->out, comparison, view, timelines, error) ||
        !study_job_deliver(job, &report, error))
        return EXIT_TROUBLE;
    bool any_passes = view->criteria.target_count == 0;
    for (int i = 0; i < comparison->case_count; i++)
        any_passes |= comparison->cases[i].summary.passes;
    return any_passes ? EXIT_DONE : EXIT_UNMET;
}

static ExitStatus command_compare(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyJob) job = {.command = command, .runs = DEFAULT_COMPARE_RUNS};
    g_auto(GStrv) cases = NULL;
    const GOptionEntry flags[] = {{"case", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&cases,
                                   "A variant; the first is the one that the others are set against",
                                   "'LABEL: KEY=VALUE...'"},
                                  G_OPTION_ENTRY_NULL};
    if (study_job_parse(&job, arguments, flags, error) && cases == NULL)
        refuse(error, "compare needs a --case, as in: %s", command->example);
    if (*error != NULL || !study_job_load(&job, LIMIT_COMPARE_RUNS, "--case", cases, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Comparison) comparison =
        comparison_parse(job.document, cases, job.runs, job.options.common.exact, error);
    return comparison != NULL ? compare(comparison, &job, error) : EXIT_BAD_INPUT;
}

const Command compare_command = {
    .name = "compare",
    .arguments = "SCENARIO",
    .summary = "Play variants side by side, on the same traffic and faults.",
    .example = "rebalsim compare sticky-duplicate --case 'old: client=2.2.2' --case 'fixed: client=2.3.0'",
    .saves = "compare\\.json|runs\\.csv|differences\\.csv|cases" PICTURE_ENDINGS "|" NAMES_OF_CASES,
    .run = command_compare,
};
