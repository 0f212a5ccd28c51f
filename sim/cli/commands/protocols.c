/* `rebalsim protocols`: plays one service under each rebalance protocol that it could move to. */
#include "cli/command.h"
#include "cli/out.h"
#include "cli/shown_runs.h"
#include "cli/study_job.h"
#include "report/protocols/report.h"

enum { DEFAULT_PROTOCOLS_RUNS = 5 };

static ExitStatus compare_protocols(Protocols *protocols, StudyJob *job, GError **error)
{
    const View *view = &job->view;
    if (!study_job_begin_runs(job, error))
        return EXIT_TROUBLE;
    protocols_play(protocols, &view->criteria, &job->session.runner);
    if (!study_job_end_runs(job, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) timelines =
        job->out != NULL ? cli_play_cases(protocols->comparisons[DRILL_DEPLOY], job->options.common.exact)
                         : NULL;
    g_auto(StudyReport) report = study_report_begin("protocols", protocols->scenario->name, view);
    if (!protocols_report(&report, job->out, protocols, view, timelines, error) ||
        !study_job_deliver(job, &report, error))
        return EXIT_TROUBLE;
    bool any_passes = view->criteria.target_count == 0;
    for (int option = 0; option < protocols->option_count; option++)
        any_passes |= protocols_option_passes(protocols, option);
    return any_passes ? EXIT_DONE : EXIT_UNMET;
}

static ExitStatus command_protocols(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyJob) job = {.command = command, .runs = DEFAULT_PROTOCOLS_RUNS};
    if (!study_job_parse(&job, arguments, (const GOptionEntry[]){G_OPTION_ENTRY_NULL}, error) ||
        !study_job_load(&job, LIMIT_COMPARE_RUNS, NULL, NULL, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Protocols) protocols = protocols_new(job.document, job.runs, job.options.common.exact, error);
    return protocols != NULL ? compare_protocols(protocols, &job, error) : EXIT_BAD_INPUT;
}

const Command protocols_command = {
    .name = "protocols",
    .arguments = "SCENARIO",
    .summary = "Compare your settings with cooperative, static and KIP-848.",
    .example = "rebalsim protocols deploy --set count=12 --set partitions=48 --set rate=150 --runs 3",
    .saves = "protocols\\.json|(deploy|crash|scale-down)" PICTURE_ENDINGS "|" NAMES_OF_CASES,
    .run = command_protocols,
};
