/* What many runs came to, as JSON. */
#include "report/study_report.h"

cJSON *json_overrides(const Overrides *overrides)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < overrides->len; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(overrides_at(overrides, i)->text));
    return list;
}

cJSON *json_failures(const View *view, const Summary *summary)
{
    cJSON *list = cJSON_CreateArray();
    for (RunStatus status = STATUS_LAG_GROWS; status < STATUS_COUNT; status++)
        if (summary->by_status[status] > 0)
            cJSON_AddItemToArray(list, cJSON_CreateString(run_status_name(status)));
    if (summary->with_fatal_error > 0)
        cJSON_AddItemToArray(list, cJSON_CreateString("fatal_error"));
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

/* The estimates are printed on one line, which also keeps ten thousand points from being millions of nodes.
 */
void json_add_estimates(cJSON *object, const char *key, const Estimate *by_metric)
{
    g_autoptr(cJSON) metrics = cJSON_CreateObject();
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cJSON_AddItemToObject(metrics, metric_name(metric), json_estimate(&by_metric[metric]));
    char *text = cJSON_PrintUnformatted(metrics);
    cJSON_AddRawToObject(object, key, text);
    cJSON_free(text);
}

static void add_verdicts(cJSON *object, const Summary *summary)
{
    const VerdictCode gravest = summary_gravest(summary);
    cJSON_AddItemToObject(object, "verdict_code",
                          gravest < VERDICT_COUNT ? cJSON_CreateString(verdict_code_name(gravest))
                                                  : cJSON_CreateNull());
    cJSON *counts = cJSON_AddObjectToObject(object, "verdicts");
    for (VerdictCode code = 0; code < VERDICT_COUNT; code++)
        if (summary->by_verdict[code] > 0)
            cJSON_AddNumberToObject(counts, verdict_code_name(code), (double)summary->by_verdict[code]);
}

void json_add_outcomes(cJSON *object, const OutcomeCounts *counts)
{
    cJSON *list = cJSON_AddArrayToObject(object, "outcomes");
    for (const CountedOutcome *one = counts->outcomes; one < counts->outcomes + counts->count; one++) {
        g_autoptr(cJSON) json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "verdict_code", verdict_code_name(one->verdict));
        cJSON_AddNumberToObject(json, "rebalances", one->rebalances);
        cJSON_AddNumberToObject(json, "expulsions", one->expulsions);
        cJSON_AddNumberToObject(json, "runs", (double)one->runs);
        char *line = cJSON_PrintUnformatted(json);
        cJSON_AddItemToArray(list, cJSON_CreateRaw(line));
        cJSON_free(line);
    }
}

void json_add_summary(cJSON *object, const Summary *summary, const char *refusal)
{
    const double runs = (double)summary->runs;
    cJSON_AddStringToObject(object, "verdict", summary_verdict(summary));
    if (summary_is_refused(summary)) {
        cJSON_AddStringToObject(object, "refusal", refusal != NULL ? refusal : "");
        return;
    }
    add_verdicts(object, summary);
    cJSON_AddNumberToObject(object, "runs", runs);
    cJSON_AddNumberToObject(object, "share_passing", (double)summary->passed / runs);
    cJSON_AddNumberToObject(object, "share_with_rebalance", (double)summary->with_rebalance / runs);
    cJSON_AddNumberToObject(object, "share_with_expulsion", (double)summary->with_expulsion / runs);
    cJSON_AddNumberToObject(object, "share_lag_grows", (double)summary->by_status[STATUS_LAG_GROWS] / runs);
    cJSON_AddNumberToObject(object, "share_commits_stall",
                            (double)summary->by_status[STATUS_COMMITS_STALL] / runs);
    cJSON_AddNumberToObject(object, "share_behind", (double)summary->by_status[STATUS_BEHIND] / runs);
    json_add_estimates(object, "metrics", summary->metrics);
    json_add_outcomes(object, &summary->outcomes);
}
