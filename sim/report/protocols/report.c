#include "report/protocols/report.h"

#include "report/compare/plot.h"
#include "report/compare/report.h"
#include "report/page/prose.h"
#include "report/protocols/verdict.h"
#include "study/protocols/standing.h"
#include "study/tables/csv.h"
#include "study/tables/summary_columns.h"

/* These do not depend on how long a drill goes on after the group has settled. */
static const Metric TELLING[] = {METRIC_UNOWNED_PARTITION_S, METRIC_LATENCY_MAX_S, METRIC_DUPLICATES,
                                 METRIC_COMMIT_FAILURES,     METRIC_REBALANCES,    METRIC_PARTITIONS_MOVED};

static View view_of_drill(const Comparison *comparison, DrillKind kind, const View *view)
{
    View wide = *view;
    wide.metric_count = view->criteria.target_count > 0 || view->metrics_chosen ? view->metric_count : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(TELLING); i++)
        view_show(&wide, TELLING[i]);
    if (kind == DRILL_DEPLOY)
        view_show(&wide, METRIC_DEPLOY_MAX_S);
    compare_show_harm(comparison, &wide);
    return wide;
}

static void say_list(Page *page, const char *lead, const GPtrArray *texts, const char *separator)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? separator : lead, (const char *)texts->pdata[i]);
    if (texts->len > 0)
        page_say(page, "%s", text->str);
}

static void tell_options(StudyReport *report, const Protocols *protocols)
{
    cJSON *list = cJSON_AddArrayToObject(report->json, "options");
    cJSON_AddItemToObject(report->json, "not_offered", json_texts(protocols->not_offered));
    for (int i = 0; i < protocols->option_count; i++) {
        const ProtocolOption *option = &protocols->options[i];
        const OptionKind kind = option->kind;
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "name", option->name);
        cJSON_AddBoolToObject(json, "passes", protocols_option_passes(protocols, i));
        cJSON_AddItemToObject(json, "set", json_overrides(option->overrides));
        cJSON_AddItemToObject(json, "needs", json_texts(option->needs));
        cJSON_AddItemToObject(json, "drops", json_texts(option->drops));
        cJSON_AddItemToArray(list, json);
        if (kind == OPTION_PRESENT)
            continue;
        g_autofree char *heading = kind == OPTION_TUNED ? g_strdup("Tuning what you run")
                                                        : g_strdup_printf("Moving to %s", option->name);
        page_heading(report->page, heading);
        if (option->overrides->len == 0)
            page_say(report->page, "That is what you run.");
        for (guint n = 0; n < option->needs->len; n++)
            page_say(report->page, "Needs: %s", (const char *)option->needs->pdata[n]);
        say_list(report->page, "Drops: ", option->drops, "; ");
        g_autofree char *sets = overrides_join(option->overrides, " --set ");
        if (option->overrides->len > 0)
            page_say(report->page, "Played as: --set %s", sets);
        if (kind == OPTION_STATIC && option->overrides->len > 0)
            page_say(
                report->page,
                "Its deploy was played with \"strategy\": \"statefulset\", and no surge or unavailable.");
    }
}

static cJSON *names_with_standing(const Comparison *comparison, OptionStanding standing)
{
    cJSON *names = cJSON_CreateArray();
    for (int option = 0; option < comparison->case_count; option++)
        if (protocols_standing(comparison, option) == standing)
            cJSON_AddItemToArray(names, cJSON_CreateString(comparison->cases[option].label));
    return names;
}

static bool tell_drill(StudyReport *report, OutDir *out, const Protocols *protocols, DrillKind kind,
                       const View *view, GError **error)
{
    const Comparison *comparison = protocols->comparisons[kind];
    const View wide = view_of_drill(comparison, kind, view);
    g_autofree char *heading = g_strdup_printf("A %s", drill_name(kind));
    g_autofree char *title = g_strdup_printf("%s: a %s", protocols->scenario->name, drill_name(kind));
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", drill_name(kind));
    cJSON_AddStringToObject(json, "description", protocols->drills[kind].description);
    cJSON_AddItemToObject(json, "winners", names_with_standing(comparison, STANDING_WINS));
    cJSON_AddItemToObject(json, "trade_offs", names_with_standing(comparison, STANDING_TRADE_OFF));
    compare_add_json(json, comparison);
    cJSON_AddItemToArray(json_get(report->json, "drills"), json);
    page_heading(report->page, heading);
    page_say(report->page, "%s", protocols->drills[kind].description);
    if (out != NULL &&
        !compare_plot_means(out, report->page, drill_name(kind), title, comparison, &wide, error))
        return false;
    compare_tell_means(report->page, comparison, &wide, kind == DRILL_DEPLOY);
    compare_tell_failures(report->page, comparison, view);
    return true;
}

static bool write_cases(OutDir *out, const Protocols *protocols, GError **error)
{
    g_autoptr(GString) csv = g_string_new("drill,option,");
    csv_summary_header(csv);
    csv_end_row(csv);
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++) {
        for (int option = 0; option < protocols->option_count && protocols->comparisons[kind] != NULL;
             option++) {
            csv_text(csv, drill_name(kind));
            csv_text(csv, protocols->options[option].name);
            csv_summary(csv, &protocols->comparisons[kind]->cases[option].summary, NULL);
            csv_end_row(csv);
        }
    }
    return out_dir_write(out, "cases.csv", csv->str, error);
}

bool protocols_report(StudyReport *report, OutDir *out, const Protocols *protocols, const View *view,
                      const GPtrArray *timelines, GError **error)
{
    const Comparison *deploy = protocols->comparisons[DRILL_DEPLOY];
    protocols_tell_verdict(report, protocols, view);
    say_list(report->page, "Not offered: ", protocols->not_offered, " ");
    page_say(report->page,
             "Means of %s, ± their 95%% interval, on the same traffic. Each run begins its drill at another "
             "moment between two heartbeats. The scenario's own events, random "
             "faults and autoscalers are left out.",
             prose_count(deploy->runs, "run").text);
    if (protocols->is_resized)
        page_say(report->page, "Pods and partitions are as many as the scenario can come to.");
    if (protocols->is_at_peak)
        page_say(report->page, "Traffic stays at its busiest five minutes.");
    cJSON_AddArrayToObject(report->json, "drills");
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++)
        if (protocols->comparisons[kind] != NULL && !tell_drill(report, out, protocols, kind, view, error))
            return false;
    protocols_tell_side_effects(report, protocols);
    protocols_tell_timers(report->page, protocols);
    tell_options(report, protocols);
    report->page->medium = MEDIUM_HTML;
    return out == NULL || (compare_plot_timelines(out, report->page, deploy, timelines, error) &&
                           write_cases(out, protocols, error));
}
