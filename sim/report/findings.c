#include "report/findings.h"

#include "report/summary.h"
#include "study/points.h"

#include <math.h>

void view_show(View *view, Metric metric)
{
    for (int i = 0; i < view->metric_count; i++)
        if (view->metrics[i] == metric)
            return;
    view->metrics[view->metric_count++] = metric;
}

Findings findings_begin(const char *command, const char *scenario_name, const View *view)
{
    const Findings findings = {page_new(command, scenario_name), cJSON_CreateObject()};
    cJSON_AddNumberToObject(findings.json, "format", STUDY_FORMAT);
    cJSON_AddStringToObject(findings.json, "name", scenario_name);
    cJSON *slos = cJSON_AddArrayToObject(findings.json, "slo");
    for (int i = 0; i < view->criteria.target_count; i++)
        cJSON_AddItemToArray(slos, cJSON_CreateString(view->slos[i]));
    cJSON_AddNumberToObject(findings.json, "share", view->criteria.share);
    return findings;
}

void findings_clear(Findings *findings)
{
    g_clear_pointer(&findings->page, page_free);
    cJSON_Delete(findings->json);
}

void findings_verdict(Findings *findings, bool good, const char *text)
{
    page_verdict(findings->page, good, text);
    cJSON_AddStringToObject(findings->json, "verdict", text);
}

void page_settings(Page *page, const cJSON *scenario, const char *remake, const char *version)
{
    g_autofree char *settings = json_format(scenario);
    page->medium = MEDIUM_HTML;
    page_heading(page, "To make this again");
    page_code(page, remake);
    page_say(
        page,
        "Played by rebalsim %s. These are a model's results: an interval covers the chance in traffic and "
        "faults, not the difference between the scenario and your system.",
        version);
    page_heading(page, "Settings");
    page_say(page, "The scenario, with every --set applied. Kafka settings that it leaves out have the "
                   "defaults of the client's or the broker's release.");
    page_code(page, settings);
}

Text figure(double number)
{
    Text text = {"-"};
    if (fabs(number) >= 99.95)
        return units_count(number);
    if (!isnan(number))
        g_snprintf(text.text, sizeof text.text, fabs(number) < 1e-4 && number != 0 ? "%.6f" : "%.3g", number);
    return text;
}

Text figure_estimate(const Estimate *estimate, int64_t runs)
{
    g_autoptr(GString) words = g_string_new(figure(estimate->mean).text);
    const double half = estimate->high - estimate->mean;
    Text text;
    g_snprintf(text.text, sizeof text.text, "%.2g", half);
    if (half >= 5e-7)
        g_string_append_printf(words, " ± %s", figure(g_ascii_strtod(text.text, NULL)).text);
    if (estimate->count > 0 && estimate->count < runs)
        g_string_append_printf(words, " (%.0f of %.0f)", (double)estimate->count, (double)runs);
    g_strlcpy(text.text, words->str, sizeof text.text);
    return text;
}

Text figure_share(int64_t count, int64_t runs)
{
    /* Only none is 0%, and only all is 100%. */
    const double percent = 100 * (double)count / (double)runs;
    Text text;
    g_snprintf(text.text, sizeof text.text, "%.0f%%",
               count > 0 && count < runs ? CLAMP(percent, 1, 99) : percent);
    return text;
}

static const char *metric_unit(Metric metric)
{
    switch (metric) {
    case METRIC_UNOWNED_PARTITION_S:
    case METRIC_OVERLAP_S:
        return "partition-seconds";
    case METRIC_DOUBLE_ASSIGNED:
    case METRIC_PARTITIONS_MOVED:
    case METRIC_IMBALANCE:
        return "partitions";
    case METRIC_PRODUCED:
    case METRIC_PROCESSED:
    case METRIC_DUPLICATES:
    case METRIC_UNPROCESSED:
    case METRIC_LOST:
    case METRIC_OUT_OF_ORDER:
    case METRIC_LAG_MAX:
    case METRIC_LAG_END:
    case METRIC_DOUBLE_OWNER_DUPLICATES:
        return "records";
    case METRIC_CONSUMER_HOURS:
        return "hours";
    default:
        return metric_is_seconds(metric) ? "seconds" : "in a run";
    }
}

Text metric_label(Metric metric)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%s (%s)", metric_name(metric), metric_unit(metric));
    return text;
}

const char *view_word(const View *view, bool passes)
{
    if (view->criteria.target_count == 0)
        return passes ? "keeps up" : "falls behind";
    return passes ? "passes" : "fails";
}

char *describe_passing(const View *view, const char *noun)
{
    GString *text = g_string_new("");
    g_string_printf(text,
                    view->criteria.target_count > 0
                        ? "A %s passes if it keeps up"
                        : "A %s keeps up if lag does not keep growing, nor commits stall,",
                    noun);
    for (int i = 0; i < view->criteria.target_count; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? " and meets " : ", ", view->slos[i]);
    g_string_append_printf(text, " in at least %.6g%% of runs.", 100 * view->criteria.share);
    return g_string_free(text, FALSE);
}

static void append_failure(GString *text, const char *what, int64_t count, int64_t runs)
{
    if (count > 0)
        g_string_append_printf(text, "%s%s in %.0f of %.0f runs", text->len > 0 ? "; " : "", what,
                               (double)count, (double)runs);
}

char *describe_failures(const View *view, const Summary *summary, const char *refusal)
{
    if (refusal != NULL)
        return g_strdup_printf("it is refused: %s", refusal);
    GString *text = g_string_new("");
    if (summary->metrics[METRIC_FATAL_ERRORS].mean > 0)
        g_string_append(text, "a client ends with a fatal error, which `rebalsim run` names");
    append_failure(text, "lag keeps growing", summary->by_status[STATUS_LAG_GROWS], summary->runs);
    append_failure(text, "commits stall", summary->by_status[STATUS_COMMITS_STALL], summary->runs);
    for (int i = 0; i < view->criteria.target_count; i++) {
        const Estimate *estimate = &summary->metrics[view->criteria.targets[i].metric];
        g_autofree char *what = g_strconcat(view->slos[i], " is missed", NULL);
        append_failure(text, what, summary->missed[i], summary->runs);
        if (summary->missed[i] > 0 && estimate->count == summary->runs)
            g_string_append_printf(text, " (mean %s)", figure(estimate->mean).text);
    }
    return g_string_free(text, FALSE);
}

const char *describe_briefly(const View *view, const Summary *summary)
{
    const int64_t *counts = summary->by_status;
    if (summary->passes || summary_is_refused(summary))
        return summary->passes ? view_word(view, true) : "refused";
    if (summary->metrics[METRIC_FATAL_ERRORS].least > 0)
        return "fatal error";
    if (2 * (counts[STATUS_LAG_GROWS] + counts[STATUS_COMMITS_STALL]) < summary->runs - summary->passed)
        return "misses";
    return counts[STATUS_COMMITS_STALL] >= counts[STATUS_LAG_GROWS] ? "commits stall" : "lag grows";
}

cJSON *json_failures(const View *view, const Summary *summary)
{
    cJSON *list = cJSON_CreateArray();
    for (RunStatus status = STATUS_LAG_GROWS; status < STATUS_COUNT; status++)
        if (summary->by_status[status] > 0)
            cJSON_AddItemToArray(list, cJSON_CreateString(run_status_name(status)));
    for (int i = 0; i < view->criteria.target_count; i++)
        if (summary->missed[i] > 0)
            cJSON_AddItemToArray(list, cJSON_CreateString(view->slos[i]));
    return list;
}

static cJSON *json_estimate(const Estimate *estimate)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "runs", (double)estimate->count);
    cJSON_AddNumberToObject(json, "mean", estimate->mean);
    cJSON_AddNumberToObject(json, "low", estimate->low);
    cJSON_AddNumberToObject(json, "high", estimate->high);
    cJSON_AddNumberToObject(json, "min", estimate->least);
    cJSON_AddNumberToObject(json, "p5", estimate->p5);
    cJSON_AddNumberToObject(json, "p50", estimate->p50);
    cJSON_AddNumberToObject(json, "p95", estimate->p95);
    cJSON_AddNumberToObject(json, "max", estimate->greatest);
    return json;
}

/* On one line, which also keeps ten thousand points from being millions of nodes. */
void json_add_estimates(cJSON *object, const char *key, const Estimate *by_metric)
{
    g_autoptr(cJSON) metrics = cJSON_CreateObject();
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cJSON_AddItemToObject(metrics, metric_name(metric), json_estimate(&by_metric[metric]));
    char *text = cJSON_PrintUnformatted(metrics);
    cJSON_AddRawToObject(object, key, text);
    cJSON_free(text);
}

void json_add_summary(cJSON *object, const Summary *summary, const char *refusal)
{
    const double runs = (double)summary->runs;
    cJSON_AddStringToObject(object, "verdict", summary_verdict(summary));
    if (summary_is_refused(summary)) {
        cJSON_AddStringToObject(object, "refusal", refusal != NULL ? refusal : "");
        return;
    }
    cJSON_AddNumberToObject(object, "runs", runs);
    cJSON_AddNumberToObject(object, "share_passing", (double)summary->passed / runs);
    cJSON_AddNumberToObject(object, "share_with_rebalance", (double)summary->with_rebalance / runs);
    cJSON_AddNumberToObject(object, "share_with_expulsion", (double)summary->with_expulsion / runs);
    cJSON_AddNumberToObject(object, "share_lag_grows", (double)summary->by_status[STATUS_LAG_GROWS] / runs);
    cJSON_AddNumberToObject(object, "share_commits_stall",
                            (double)summary->by_status[STATUS_COMMITS_STALL] / runs);
    json_add_estimates(object, "metrics", summary->metrics);
}
