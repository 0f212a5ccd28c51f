#include "report/tune/data.h"

#include "report/tune/advice.h"

/* Takes the list over. */
static void add_new_texts(cJSON *json, const char *key, GPtrArray *texts)
{
    cJSON_AddItemToObject(json, key, json_texts(texts));
    g_ptr_array_unref(texts);
}

static cJSON *gain_json(Estimate gain)
{
    if (gain.count == 0)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "mean", gain.mean);
    cJSON_AddNumberToObject(json, "low", gain.low);
    cJSON_AddNumberToObject(json, "high", gain.high);
    cJSON_AddNumberToObject(json, "runs", (double)gain.count);
    return json;
}

static void add_means(cJSON *json, const char *key, const Tune *tune, const TuneCandidate *candidate,
                      const RunTerms *terms)
{
    g_autofree char *passed_key = g_strconcat("passed_", key, NULL);
    if (tune->runs == 0) {
        cJSON_AddNullToObject(json, key);
        cJSON_AddNullToObject(json, passed_key);
        return;
    }
    const Summary summary = candidate_summary(candidate, &terms->criteria, tune->runs);
    cJSON *means = cJSON_AddObjectToObject(json, key);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cJSON_AddNumberToObject(means, metric_name(metric), summary.metrics[metric].mean);
    cJSON_AddNumberToObject(json, passed_key, (double)summary.passed);
}

static cJSON *changes_json(const Tune *tune)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < tune->changes->len; i++) {
        const TuneChange *change = &g_array_index(tune->changes, TuneChange, i);
        cJSON *json = cJSON_CreateObject();
        add_new_texts(json, "set", tune_assignments(tune, change->edits));
        add_new_texts(json, "lines", tune_lines(tune, change->edits));
        cJSON_AddItemToObject(json, "needs", json_texts(change->needs));
        cJSON_AddItemToObject(json, "cures",
                              change->cures != NULL ? cJSON_CreateString(change->cures) : cJSON_CreateNull());
        cJSON_AddItemToObject(json, "alone", gain_json(change->alone));
        cJSON_AddItemToObject(json, "with_the_rest", gain_json(change->without));
        cJSON_AddItemToArray(list, json);
    }
    return list;
}

static cJSON *alternatives_json(const Tune *tune, const GArray *alternatives)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < alternatives->len; i++) {
        const TuneAlternative *alternative = &g_array_index(alternatives, TuneAlternative, i);
        cJSON *json = cJSON_CreateObject();
        add_new_texts(json, "set", tune_assignments(tune, alternative->edits));
        cJSON_AddItemToObject(json, "against_advice", gain_json(alternative->gain));
        if (alternative->reason != NULL)
            cJSON_AddStringToObject(json, "reason", alternative->reason);
        cJSON_AddItemToArray(list, json);
    }
    return list;
}

void tune_add_json(cJSON *json, const Tune *tune)
{
    g_autoptr(Overrides) none = overrides_new();
    cJSON_AddStringToObject(json, "advice",
                            !tune->is_confirmed       ? "unconfirmed"
                            : tune->changes->len == 0 ? "keep"
                            : tune->beats_present     ? "use"
                                                      : "required");
    add_new_texts(json, "set", tune_assignments(tune, tune->after != NULL ? tune->after->edits : none));
    cJSON_AddStringToObject(json, "metric", metric_name(tune->goal.metric));
    cJSON_AddItemToObject(
        json, "gain",
        gain_json(tune->is_confirmed ? goal_gain(&tune->goal, tune->after, tune->before) : (Estimate){0}));
    add_means(json, "before", tune, tune->before, &tune->terms_before);
    add_means(json, "after", tune, tune->after, &tune->terms_after);
    cJSON_AddBoolToObject(json, "passes", tune_succeeds(tune));
    cJSON_AddStringToObject(json, "played", tune->uses_drills ? "drills" : "scenario");
    cJSON_AddNumberToObject(json, "seed", (double)tune->scenario->seed);
    cJSON_AddNumberToObject(json, "runs", tune->runs);
    cJSON_AddItemToObject(json, "changes", changes_json(tune));
    cJSON_AddItemToObject(json, "costs", json_texts(tune->costs));
    add_new_texts(json, "errors_left", tune_errors_left(tune));
    cJSON_AddItemToObject(json, "runners_up", alternatives_json(tune, tune->runners_up));
    cJSON_AddItemToObject(json, "turned_down", alternatives_json(tune, tune->turned_down));
    add_new_texts(json, "no_effect", tune_settings_left(tune, EFFECT_NONE));
    add_new_texts(json, "best_as_is", tune_settings_left(tune, EFFECT_SOME));
    cJSON_AddItemToObject(json, "not_offered",
                          json_texts(tune->space != NULL ? tune->space->not_offered : none));
    cJSON *search = cJSON_AddObjectToObject(json, "search");
    cJSON_AddNumberToObject(search, "seed",
                            tune->searched != NULL ? (double)tune->searched->first_seed : (double)NAN);
    cJSON_AddNumberToObject(search, "seeds", tune->search.runs);
    cJSON_AddNumberToObject(search, "runs", tune->searched != NULL ? (double)tune->searched->runs : 0);
    cJSON_AddBoolToObject(search, "condensed", tune->is_condensed);
    cJSON_AddBoolToObject(search, "cut_short", tune->search.is_cut_short);
    cJSON_AddNumberToObject(json, "total_runs", tune_total_runs(tune));
}
