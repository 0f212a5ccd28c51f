#include "cli/study.h"

#include "cli/load.h"
#include "cli/options.h"
#include "cli/out.h"
#include "cli/progress.h"
#include "cli/remake.h"
#include "engine/failure.h"
#include "scenario/json/json.h"
#include "scenario/override/derive.h"

#define DEFAULT_SHARE 0.95

void study_options_clear(StudyOptions *options)
{
    common_options_clear(&options->common);
    g_strfreev(options->metrics);
    g_free(options->runs);
    g_free(options->share);
}

const char *study_parse(const Command *command, char ***arguments, const GOptionEntry *own, int default_runs,
                        StudyOptions *options, GError **error)
{
    g_autofree char *runs_help =
        g_strdup_printf("Runs of each, with the same seeds (default %d)", default_runs);
    const GOptionEntry shared[] = {
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->runs, runs_help, "N"},
        {"share", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->share,
         "The share of runs that must meet the targets (default 95%)", "SHARE"},
        {"metric", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->metrics,
         "Also show and draw this metric; may be repeated", "METRIC"},
    };
    g_autoptr(GArray) flags = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own->long_name != NULL; own++)
        g_array_append_vals(flags, own, 1);
    g_array_append_vals(flags, shared, G_N_ELEMENTS(shared));
    if (!cli_parse(command, arguments, &g_array_index(flags, GOptionEntry, 0), &options->common, error))
        return NULL;
    const bool takes_several = g_str_has_suffix(command->arguments, "...");
    return takes_several && g_strv_length(*arguments) > 2 ? (*arguments)[1]
                                                          : cli_one_operand(command, *arguments, error);
}

Document *study_load(const char *operand, const StudyOptions *options, GError **error)
{
    Document *document = cli_load(operand, &options->common, error);
    if (document != NULL)
        derive_unset(document, in_scenario(), "expect");
    return document;
}

int64_t study_read_runs(const StudyOptions *options, int default_runs, int64_t limit, GError **error)
{
    gint64 runs = default_runs;
    return cli_read_count("--runs", options->runs, limit, &runs, error) ? runs : 0;
}

static bool read_share(const char *text, double *share, GError **error)
{
    char *end = NULL;
    *share = g_ascii_strtod(text, &end);
    if (*end == '%') {
        *share /= 100;
        end++;
    }
    return (*end == '\0' && *share > 0 && *share <= 1) ||
           refuse(error, "--share %s: give a share above 0, such as 0.95 or 95%%", text);
}

static bool read_targets(char *const *slos, Criteria *criteria, GError **error)
{
    for (; slos != NULL && *slos != NULL; slos++) {
        if (criteria->target_count == MOST_TARGETS)
            return refuse(error, "there are more than the limit of %d --slo", MOST_TARGETS);
        if (!cli_read_slo(*slos, &criteria->targets[criteria->target_count++], error))
            return false;
    }
    return true;
}

bool study_read_view(char *const *slos, char *const *metrics, const char *share, View *view, GError **error)
{
    static const Metric usual[] = {METRIC_LATENCY_P99_S, METRIC_REBALANCES, METRIC_DUPLICATES};
    *view = (View){.criteria.share = DEFAULT_SHARE, .slos = slos, .metrics_chosen = metrics != NULL};
    if ((share != NULL && !read_share(share, &view->criteria.share, error)) ||
        !read_targets(slos, &view->criteria, error))
        return false;
    for (int i = 0; i < view->criteria.target_count; i++)
        view_show(view, view->criteria.targets[i].metric);
    for (Metric metric = 0; metrics != NULL && *metrics != NULL; metrics++) {
        if (!metric_parse(*metrics, &metric, error)) {
            g_prefix_error(error, "--metric: ");
            return false;
        }
        view_show(view, metric);
    }
    /* Targets take the place of the usual metrics, and --metric adds to either. */
    for (size_t i = 0, count = view->criteria.target_count == 0 ? G_N_ELEMENTS(usual) : 0; i < count; i++)
        view_show(view, usual[i]);
    return true;
}

GString *study_command(const Command *command, const char *operand, const StudyOptions *options,
                       const char *own_flag, char *const *own, int64_t runs)
{
    GString *text = remake_begin(command, operand, &options->common);
    remake_append_each(text, own_flag, own);
    g_string_append_printf(text, " --runs %" G_GINT64_FORMAT, (gint64)runs);
    return text;
}

void study_append_view(GString *command, char *const *slos, char *const *metrics, const char *share)
{
    remake_append_each(command, "--slo", slos);
    remake_append(command, "--share", share);
    remake_append_each(command, "--metric", metrics);
}

static void show_progress(void *bar, double share)
{
    progress_show(bar, share);
}

static void name_stage(void *bar, const char *name, double share)
{
    progress_name_stage(bar, name, share);
}

void run_session_begin(RunSession *session, const CommonOptions *options)
{
    GArray *slos = cli_read_slos(options, NULL);
    *session = (RunSession){{.jobs = options->jobs,
                             .exact = options->exact,
                             .slos = slos,
                             .progress = show_progress,
                             .context = &session->bar,
                             .warnings = &session->warnings,
                             .stage = name_stage},
                            progress_begin(),
                            slos,
                            {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)}};
}

void run_session_end(RunSession *session, const char *origin)
{
    progress_end(&session->bar);
    cli_warn(origin, session->warnings.assumed);
    cli_warn(origin, session->warnings.others);
    g_ptr_array_unref(session->warnings.assumed);
    g_ptr_array_unref(session->warnings.others);
    g_clear_pointer(&session->slos, g_array_unref);
}

bool study_save_json(const StudyReport *report, OutDir *out, const char *name, GError **error)
{
    g_autofree char *text = out != NULL ? json_format(report->json) : NULL;
    return out == NULL || out_dir_write(out, name, text, error);
}

bool study_deliver(const StudyReport *report, OutDir *out, const Document *document, GString *command,
                   const char *version, bool as_json, GError **error)
{
    if (out != NULL && !(cli_write_report(report->page, out, document, command, version, error) &&
                         out_dir_publish(out, error)))
        return false;
    g_autofree char *json = as_json ? json_format(report->json) : NULL;
    g_print("%s", as_json ? json : report->page->text->str);
    if (out != NULL && !as_json)
        g_print("\nSaved in %s; open report.html there.\n", out->path);
    return true;
}
