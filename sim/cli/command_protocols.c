#include "cli/study.h"
#include "report/protocols_report.h"

enum { DEFAULT_RUNS = 5 };

static ExitStatus compare(Protocols *protocols, const Document *document, const View *view, GString *remake,
                          const CommonOptions *options, GError **error)
{
    g_autoptr(OutDir) out = NULL;
    if (!cli_check_out(options, error))
        return EXIT_TROUBLE;
    Foreman foreman;
    foreman_begin(&foreman, options);
    protocols_play(protocols, &view->criteria, &foreman.runner);
    foreman_end(&foreman, document->origin);
    if (!cli_open_out(options, &out, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) timelines =
        out != NULL ? comparison_timelines(protocols->comparisons[DRILL_DEPLOY], options->exact) : NULL;
    g_auto(Findings) findings = findings_begin("protocols", protocols->scenario->name, view);
    if (!protocols_report(&findings, out, protocols, view, timelines, error) ||
        !study_save_json(&findings, out, "protocols.json", error) ||
        !study_deliver(&findings, out, document, remake, REBALSIM_VERSION, options->json, error))
        return EXIT_TROUBLE;
    bool any_passes = view->criteria.target_count == 0;
    for (OptionKind option = 0; option < OPTION_COUNT; option++)
        any_passes |= protocols_option_passes(protocols, option);
    return any_passes ? EXIT_DONE : EXIT_UNMET;
}

ExitStatus command_protocols(const Command *command, char ***arguments, GError **error)
{
    g_auto(StudyOptions) options = {0};
    const char *operand = study_parse(command, arguments, (const GOptionEntry[]){G_OPTION_ENTRY_NULL},
                                      DEFAULT_RUNS, &options, error);
    const int runs =
        operand != NULL ? (int)study_read_runs(&options, DEFAULT_RUNS, LIMIT_COMPARE_RUNS, error) : 0;
    View view;
    if (runs == 0 || !study_read_view(options.common.slos, options.metrics, options.share, &view, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Document) document = study_load(operand, &options, error);
    g_autoptr(Protocols) protocols =
        document != NULL ? protocols_new(document, runs, options.common.exact, error) : NULL;
    if (protocols == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(GString) remake = study_command(command, operand, &options, NULL, NULL, runs);
    study_append_view(remake, options.common.slos, options.metrics, options.share);
    return compare(protocols, document, &view, remake, &options.common, error);
}
