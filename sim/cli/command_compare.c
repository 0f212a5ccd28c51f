#include "cli/study.h"
#include "engine/failure.h"
#include "report/compare_report.h"

enum { DEFAULT_RUNS = 20 };

static ExitStatus compare(Comparison *comparison, const Document *document, const View *view, GString *remake,
                          const CommonOptions *options, GError **error)
{
    g_autoptr(OutDir) out = NULL;
    if (!cli_check_out(options, error))
        return EXIT_TROUBLE;
    Foreman foreman;
    foreman_begin(&foreman, options);
    comparison_play(comparison, &view->criteria, &foreman.runner);
    foreman_end(&foreman, document->origin);
    if (!cli_open_out(options, &out, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) timelines = out != NULL ? comparison_timelines(comparison, options->exact) : NULL;
    g_auto(Findings) findings = findings_begin("compare", comparison->cases[0].variant->scenario->name, view);
    if (!compare_report(&findings, out, comparison, view, timelines, error) ||
        !study_save_json(&findings, out, "compare.json", error) ||
        !study_deliver(&findings, out, document, remake, REBALSIM_VERSION, options->json, error))
        return EXIT_TROUBLE;
    bool any_passes = view->criteria.target_count == 0;
    for (int i = 0; i < comparison->case_count; i++)
        any_passes |= comparison->cases[i].summary.passes;
    return any_passes ? EXIT_DONE : EXIT_UNMET;
}

ExitStatus command_compare(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyOptions) options = {0};
    g_auto(GStrv) cases = NULL;
    const GOptionEntry flags[] = {{"case", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&cases,
                                   "A variant; the first is the one that the others are set against",
                                   "'LABEL: KEY=VALUE...'"},
                                  G_OPTION_ENTRY_NULL};
    const char *operand = study_parse(command, arguments, flags, DEFAULT_RUNS, &options, error);
    if (operand != NULL && cases == NULL)
        refuse(error, "compare needs a --case, as in: %s", command->example);
    const int runs =
        *error == NULL ? (int)study_read_runs(&options, DEFAULT_RUNS, LIMIT_COMPARE_RUNS, error) : 0;
    View view;
    if (runs == 0 || !study_read_view(options.common.slos, options.metrics, options.share, &view, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Document) document = study_load(operand, &options, error);
    g_autoptr(Comparison) comparison =
        document != NULL ? comparison_new(document, cases, runs, options.common.exact, error) : NULL;
    if (comparison == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GString) remake = study_command(command, operand, &options, "--case", cases, runs);
    study_append_view(remake, options.common.slos, options.metrics, options.share);
    return compare(comparison, document, &view, remake, &options.common, error);
}
