/* A plan as JSON and CSV. */
#include "report/plan_report.h"
#include "study/csv.h"
#include "study/points.h"

static cJSON *feasible_json(const GArray *trials)
{
    g_autoptr(GArray) spans = plan_spans(trials);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < spans->len; i++) {
        const Span span = g_array_index(spans, Span, i);
        const double ends[] = {trial_at(trials, span.first)->value, trial_at(trials, span.last)->value};
        cJSON_AddItemToArray(list, cJSON_CreateDoubleArray(ends, 2));
    }
    return list;
}

static cJSON *miss_json(const View *view, const Trial *trial)
{
    if (trial == NULL)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "value", trial->value);
    cJSON_AddItemToObject(json, "fails", json_failures(view, &trial->summary));
    return json;
}

static cJSON *binding_json(const GArray *trials, const View *view)
{
    g_autoptr(GArray) spans = plan_spans(trials);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < spans->len; i++) {
        const Span span = g_array_index(spans, Span, i);
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToObject(json, "below",
                              miss_json(view, span.first > 0 ? trial_at(trials, span.first - 1) : NULL));
        cJSON_AddItemToObject(
            json, "above",
            miss_json(view, span.last + 1 < trials->len ? trial_at(trials, span.last + 1) : NULL));
        cJSON_AddItemToArray(list, json);
    }
    return list;
}

static cJSON *trial_json(const Trial *trial)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "value", trial->value);
    json_add_summary(json, &trial->summary, trial->refusal);
    return json;
}

void plan_add_json(cJSON *json, const Plan *plan, const View *view)
{
    static const char *const units[] = {[QUANTITY_NUMBER] = "",
                                        [QUANTITY_DURATION] = "ms",
                                        [QUANTITY_FACTOR] = "factor",
                                        [QUANTITY_PERCENT] = "%"};
    const bool any_passes = trials_find(plan->trials, plan->recommended) != NULL;
    cJSON_AddStringToObject(json, "key", plan->key);
    cJSON_AddStringToObject(json, "unit", units[plan->range.from.kind]);
    cJSON_AddNumberToObject(json, "runs", plan->runs);
    cJSON_AddNumberToObject(json, "seed", (double)plan->example->scenario->seed);
    cJSON_AddItemToObject(json, "feasible", feasible_json(plan->trials));
    if (plan->one_down != NULL)
        cJSON_AddItemToObject(json, "feasible_one_down", feasible_json(plan->one_down));
    cJSON_AddNumberToObject(json, "recommended", plan->recommended);
    cJSON_AddItemToObject(json, "binding", binding_json(plan->trials, view));
    cJSON_AddItemToObject(json, "nearest_miss",
                          miss_json(view, any_passes ? NULL : plan_nearest_miss(plan, plan->trials)));
    if (plan->crash != NULL)
        cJSON_AddItemToObject(json, "crash", trial_json(trial_at(plan->crash, 0)));
    cJSON *values = cJSON_AddArrayToObject(json, "values");
    for (guint i = 0; i < plan->trials->len; i++)
        cJSON_AddItemToArray(values, trial_json(trial_at(plan->trials, i)));
}

static void append_rows(GString *csv, const Plan *plan, const GArray *trials, const char *condition)
{
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = trial_at(trials, i);
        csv_text(csv, range_format(&plan->range, trial->value).text);
        csv_text(csv, condition);
        csv_summary(csv, &trial->summary, trial->refusal);
        csv_end_row(csv);
    }
}

char *plan_csv(const Plan *plan)
{
    GString *csv = g_string_new("");
    csv_text(csv, plan->key);
    csv_text(csv, "condition");
    csv_summary_header(csv);
    csv_end_row(csv);
    append_rows(csv, plan, plan->trials, "as_written");
    append_rows(csv, plan, plan->one_down, "one_down");
    append_rows(csv, plan, plan->crash, "crash");
    return g_string_free(csv, FALSE);
}
