/* `rebalsim plan`: finds the fewest consumers, or the best value of another key, that meets the targets. */
#include "cli/command.h"
#include "cli/out.h"
#include "cli/study_job.h"
#include "engine/failure.h"
#include "report/plan/report.h"

enum { DEFAULT_PLAN_RUNS = 20 };

static ExitStatus search(Plan *plan, StudyJob *job, GError **error)
{
    if (!study_job_begin_runs(job, error))
        return EXIT_TROUBLE;
    plan_search(plan, &job->session.runner, error);
    if (!study_job_end_runs(job, error))
        return EXIT_BAD_INPUT;
    g_auto(StudyReport) report = study_report_begin("plan", plan->example->scenario->name, &job->view);
    if (!plan_report(&report, job->out, plan, &job->view, error) || !study_job_deliver(job, &report, error))
        return EXIT_TROUBLE;
    return plan_succeeds(plan) ? EXIT_DONE : EXIT_UNMET;
}

static ExitStatus command_plan(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyJob) job = {.command = command, .runs = DEFAULT_PLAN_RUNS};
    g_auto(GStrv) finds = NULL;
    const GOptionEntry flags[] = {{"find", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&finds,
                                   "The setting, and the range to search; with a step, only those values",
                                   "KEY=FROM:TO[:STEP]"},
                                  G_OPTION_ENTRY_NULL};
    if (!study_job_parse(&job, arguments, flags, error))
        return EXIT_BAD_INPUT;
    if (finds == NULL || finds[1] != NULL || job.options.common.slos == NULL) {
        refuse(error, "plan needs one --find and at least one --slo, as in: %s", command->example);
        return EXIT_BAD_INPUT;
    }
    if (!study_job_load(&job, LIMIT_PLAN_RUNS, "--find", finds, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Plan) plan = plan_new(job.document, finds[0], job.runs, &job.view.criteria, error);
    return plan != NULL ? search(plan, &job, error) : EXIT_BAD_INPUT;
}

const Command plan_command = {
    .name = "plan",
    .arguments = "SCENARIO",
    .summary = "Find the range of a setting that meets your targets.",
    .example = "rebalsim plan poll-timeout-livelock --find max.poll.records=50:500:50 --slo "
               "'poll_timeouts<=0' --runs 5",
    .saves = "(plan|studied)\\.json|values\\.csv|plan" PICTURE_ENDINGS,
    .run = command_plan,
};
