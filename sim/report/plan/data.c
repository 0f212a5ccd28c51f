#include "report/plan/data.h"

#include "report/plan/advice.h"
#include "study/plan/choice.h"
#include "study/tables/csv.h"
#include "study/tables/key_columns.h"
#include "study/tables/summary_columns.h"

static cJSON *feasible_json(const GArray *trials)
{
    g_autoptr(GArray) spans = plan_spans(trials);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < spans->len; i++) {
        const TrialSpan span = g_array_index(spans, TrialSpan, i);
        const double ends[] = {tried_value(trial_at(trials, span.first)),
                               tried_value(trial_at(trials, span.last))};
        cJSON_AddItemToArray(list, cJSON_CreateDoubleArray(ends, 2));
    }
    return list;
}

static cJSON *miss_json(const View *view, const Trial *trial)
{
    if (trial == NULL)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "value", tried_value(trial));
    cJSON_AddItemToObject(json, "fails", json_failures(view, &trial->summary));
    return json;
}

static cJSON *binding_json(const GArray *trials, const View *view)
{
    g_autoptr(GArray) spans = plan_spans(trials);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < spans->len; i++) {
        const TrialSpan span = g_array_index(spans, TrialSpan, i);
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
    cJSON_AddNumberToObject(json, "value", tried_value(trial));
    json_add_summary(json, &trial->summary, trial->refusal);
    if (trial->fresh_runs > 0) {
        cJSON *fresh = cJSON_AddObjectToObject(json, "fresh");
        cJSON_AddNumberToObject(fresh, "runs", (double)trial->fresh_runs);
        cJSON_AddNumberToObject(fresh, "passed", (double)trial->fresh_passed);
        cJSON_AddBoolToObject(fresh, "holds", !trial->is_refuted);
    }
    return json;
}

static cJSON *trials_json(const GArray *trials)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < trials->len; i++)
        cJSON_AddItemToArray(list, trial_json(trial_at(trials, i)));
    return list;
}

static void add_advice(cJSON *json, const Plan *plan)
{
    static const char *const kinds[] = {[ADVICE_NONE] = "none",
                                        [ADVICE_UNCONFIRMED] = "unconfirmed",
                                        [ADVICE_ANY] = "any",
                                        [ADVICE_KEEP] = "keep",
                                        [ADVICE_USE] = "use"};
    const Trial *chosen = plan_trial(plan, plan->advice.value);
    const Trial *present = plan_trial(plan, plan->present.value);
    cJSON_AddStringToObject(json, "advice", kinds[plan->advice.kind]);
    cJSON_AddNumberToObject(json, "recommended", plan->advice.value);
    cJSON_AddBoolToObject(json, "cut_by_range", plan->advice.is_cut_by_start || plan->advice.is_cut_by_end);
    cJSON_AddItemToObject(json, "present", present != NULL ? trial_json(present) : cJSON_CreateNull());
    if (chosen == NULL)
        return;
    cJSON_AddStringToObject(json, "verdict_code", verdict_code_name(summary_gravest(&chosen->summary)));
    cJSON_AddNumberToObject(json, "share_at_least", plan_share_at_least(chosen));
    if (plan->one_down != NULL)
        cJSON_AddNumberToObject(json, "total_pods", plan_total_processes(plan));
}

void plan_add_json(cJSON *json, const Plan *plan, const View *view)
{
    static const char *const units[] = {[QUANTITY_NUMBER] = "",
                                        [QUANTITY_DURATION] = "ms",
                                        [QUANTITY_FACTOR] = "factor",
                                        [QUANTITY_PERCENT] = "%"};
    const bool any_passes = plan->advice.kind != ADVICE_NONE;
    cJSON_AddStringToObject(json, "key", plan->key);
    cJSON_AddStringToObject(json, "unit", units[plan->range.from.kind]);
    cJSON_AddNumberToObject(json, "runs", plan->rules.runs);
    cJSON_AddNumberToObject(json, "seed", (double)plan->example->scenario->seed);
    cJSON_AddItemToObject(json, "feasible", feasible_json(plan->trials));
    if (plan->one_down != NULL)
        cJSON_AddItemToObject(json, "feasible_one_down", feasible_json(plan->one_down));
    add_advice(json, plan);
    cJSON_AddItemToObject(json, "binding", binding_json(plan->trials, view));
    cJSON_AddItemToObject(json, "nearest_miss",
                          miss_json(view, any_passes ? NULL : plan_nearest_miss(plan, plan->trials)));
    if (plan->crash != NULL)
        cJSON_AddItemToObject(json, "crash", trial_json(trial_at(plan->crash, 0)));
    cJSON_AddItemToObject(json, "values", trials_json(plan->trials));
    if (plan->one_down != NULL)
        cJSON_AddItemToObject(json, "values_one_down", trials_json(plan->one_down));
}

static void append_rows(GString *csv, const Plan *plan, const GArray *trials, const char *condition)
{
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = trial_at(trials, i);
        const Text value = range_format(&plan->range, tried_value(trial));
        csv_text(csv, value.text);
        csv_text(csv, condition);
        csv_summary(csv, &trial->summary, trial->refusal);
        csv_key_number(csv, plan->key, plan->range.from.kind, value.text);
        csv_end_row(csv);
    }
}

char *plan_csv(const Plan *plan)
{
    GString *csv = g_string_new("");
    csv_text(csv, plan->key);
    csv_text(csv, "condition");
    csv_summary_header(csv);
    csv_key_number_header(csv, plan->key, plan->range.from.kind);
    csv_end_row(csv);
    append_rows(csv, plan, plan->trials, "as_written");
    append_rows(csv, plan, plan->outside, "present");
    append_rows(csv, plan, plan->one_down, "one_down");
    append_rows(csv, plan, plan->crash, "crash");
    return g_string_free(csv, FALSE);
}
