#include "cli/study.h"
#include "engine/failure.h"
#include "report/plan_report.h"

#include <math.h>

enum { DEFAULT_RUNS = 20 };

static ExitStatus search(Plan *plan, const View *view, GString *remake, const CommonOptions *options,
                         GError **error)
{
    g_autoptr(OutDir) out = NULL;
    if (!cli_check_out(options, error))
        return EXIT_TROUBLE;
    Foreman foreman;
    foreman_begin(&foreman, options);
    const bool searched = plan_search(plan, &foreman.runner, error);
    foreman_end(&foreman, plan->document->origin);
    if (!searched || !cli_open_out(options, &out, error))
        return EXIT_BAD_INPUT;
    g_auto(Findings) findings = findings_begin("plan", plan->example->scenario->name, view);
    if (!plan_report(&findings, out, plan, view, error) ||
        !study_save_json(&findings, out, "plan.json", error) ||
        !study_deliver(&findings, out, plan->document, remake, REBALSIM_VERSION, options->json, error))
        return EXIT_TROUBLE;
    return isnan(plan->recommended) ? EXIT_UNMET : EXIT_DONE;
}

ExitStatus command_plan(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyOptions) options = {0};
    g_auto(GStrv) finds = NULL;
    const GOptionEntry flags[] = {{"find", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&finds,
                                   "The setting, and the range to search; with a step, only those values",
                                   "KEY=FROM:TO[:STEP]"},
                                  G_OPTION_ENTRY_NULL};
    const char *operand = study_parse(command, arguments, flags, DEFAULT_RUNS, &options, error);
    if (operand == NULL)
        return EXIT_BAD_INPUT;
    if (finds == NULL || finds[1] != NULL || options.common.slos == NULL) {
        refuse(error, "plan needs one --find and at least one --slo, as in: %s", command->example);
        return EXIT_BAD_INPUT;
    }
    const int runs = (int)study_read_runs(&options, DEFAULT_RUNS, LIMIT_PLAN_RUNS, error);
    View view;
    if (runs == 0 || !study_read_view(options.common.slos, options.metrics, options.share, &view, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Document) document = study_load(operand, &options, error);
    g_autoptr(Plan) plan =
        document != NULL ? plan_new(document, finds[0], runs, &view.criteria, error) : NULL;
    if (plan == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GString) remake = study_command(command, operand, &options, "--find", finds, runs);
    study_append_view(remake, options.common.slos, options.metrics, options.share);
    return search(plan, &view, remake, &options.common, error);
}
