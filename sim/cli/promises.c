#include "cli/promises.h"

#include "engine/failure.h"
#include "engine/units.h"
#include "metric/promise.h"

/* Returns 0 unless the document has a valid length under that key. */
static Micros length_in(const Document *document, const char *key)
{
    const cJSON *given = json_given(document->json, key);
    double length_us = cJSON_IsNumber(given) ? given->valuedouble * MILLISECOND : 0;
    if (cJSON_IsString(given) && !units_parse_duration(given->valuestring, &length_us))
        return 0;
    return length_us > 0 && length_us < (double)NEVER ? micros_round(length_us) : 0;
}

/* What a scenario expects of its late records holds only for its own deadline. */
static void drop_expectation(Document *document, Metric metric)
{
    cJSON *expect = json_get(document->json, "expect");
    if (json_get(expect, metric_name(metric)) == NULL)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(expect, metric_name(metric));
    g_printerr("rebalsim: note: --slo changes what is late, and so switches \"expect\" off for %s\n",
               metric_name(metric));
}

bool cli_apply_promises(Document *document, char *const *targets, GError **error)
{
    Promise promise = {0};
    if (!promises_join(targets, &promise, error))
        return false;
    if (promise.deadline > 0 && promise.deadline != length_in(document, "deadline")) {
        for (Metric metric = METRIC_LATE; metric <= METRIC_LATE_SHARE_MAX; metric++)
            drop_expectation(document, metric);
        json_set(document->json, "deadline", json_duration(promise.deadline));
    }
    if (promise.window > 0 && promise.window != length_in(document, "budget_window")) {
        drop_expectation(document, METRIC_LATE_SHARE_MAX);
        json_set(document->json, "budget_window", json_duration(promise.window));
    }
    document->promised_deadline = promise.deadline;
    document->promised_window = promise.window;
    return true;
}

bool cli_check_saved_promises(const Document *document, char *const *targets, GError **error)
{
    Promise promise = {0};
    if (!promises_join(targets, &promise, error))
        return false;
    const bool has_deadline = promise.deadline == 0 || promise.deadline == length_in(document, "deadline");
    if (has_deadline && (promise.window == 0 || promise.window == length_in(document, "budget_window")))
        return true;
    return refuse(error,
                  "--slo: the saved runs did not count late records with a %s of %s; run the sweep with this "
                  "--slo, into another --out",
                  has_deadline ? "window" : "deadline",
                  units_exact(has_deadline ? promise.window : promise.deadline).text);
}
