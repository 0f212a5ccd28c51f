#include "scenario/rates/prometheus.h"

#include "engine/failure.h"
#include "scenario/json/parse.h"

#include <math.h>
#include <string.h>

enum { LIMIT_ANSWER_VALUES = 3000000 };

/* Returns a new text such as "consumergroup=billing topic=orders". */
static char *labels_of(const cJSON *series, bool with_parts)
{
    GString *text = g_string_new("");
    const cJSON *labels = json_get(series, "metric");
    for (const cJSON *label = cJSON_IsObject(labels) ? labels->child : NULL; label != NULL;
         label = label->next) {
        const bool is_part = g_str_equal(label->string, "topic") || g_str_equal(label->string, "partition");
        if (cJSON_IsString(label) && (with_parts || !is_part))
            g_string_append_printf(text, "%s%s=%s", text->len > 0 ? " " : "", label->string,
                                   label->valuestring);
    }
    return g_strdelimit(g_string_free(text, FALSE), "\",;\t\r\n", ' ');
}

static bool append_series(GString *csv, const cJSON *series, int number, GError **error)
{
    g_autofree char *labels = labels_of(series, true);
    const cJSON *values = json_get(series, "values");
    if (!cJSON_IsArray(values))
        return refuse(error, "data/result/%d has no \"values\"; save the answer of /api/v1/query_range",
                      number);
    int row = 0;
    for (const cJSON *pair = values->child; pair != NULL; pair = pair->next, row++) {
        const double seconds = cJSON_GetNumberValue(cJSON_GetArrayItem(pair, 0));
        const char *written = cJSON_GetStringValue(cJSON_GetArrayItem(pair, 1));
        char *end = NULL;
        const double value = written != NULL ? g_ascii_strtod(written, &end) : 0;
        if (!(seconds >= 0 && seconds < 1e11) || end == written || *end != '\0')
            return refuse(error, "data/result/%d/values/%d is not a pair such as [1772373600, \"350\"]",
                          number, row);
        /* An exporter gives -1 for a partition without a commit, which is no measurement. */
        g_string_append_printf(csv, "%.0fms,series %s,", seconds * 1000, labels);
        if (isfinite(value) && value >= 0)
            g_string_append_printf(csv, "%.15g\n", value);
        else
            g_string_append(csv, "NaN\n");
    }
    return true;
}

static const cJSON *find_result(const cJSON *answer, GError **error)
{
    const cJSON *result = json_at(answer, "data/result");
    if (g_strcmp0(cJSON_GetStringValue(json_get(answer, "status")), "error") == 0)
        refuse(error, "Prometheus answered with an error; mend the query");
    else if (!cJSON_IsArray(result))
        refuse(error, "it has no data/result; give a CSV, or the answer of Prometheus's /api/v1/query_range");
    else if (result->child == NULL)
        refuse(error, "the query found no series");
    else
        return result;
    return NULL;
}

char *prometheus_as_csv(const char *text, bool *are_parts, GError **error)
{
    g_autoptr(cJSON) answer = json_parse(text, strlen(text), LIMIT_ANSWER_VALUES, error);
    const cJSON *result = answer != NULL ? find_result(answer, error) : NULL;
    if (result == NULL)
        return NULL;
    const char *name = cJSON_GetStringValue(json_at(result->child, "metric/__name__"));
    g_autofree char *heading =
        g_strcanon(g_strdup(name != NULL ? name : "value"), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ":", '_');
    g_autofree char *shared = labels_of(result->child, false);
    g_autoptr(GString) csv = g_string_new("");
    g_string_printf(csv, "time,tags,%s\n", heading);
    *are_parts = result->child->next != NULL;
    int number = 0;
    for (const cJSON *series = result->child; series != NULL; series = series->next) {
        g_autofree char *labels = labels_of(series, false);
        *are_parts &= g_str_equal(labels, shared);
        if (!append_series(csv, series, number++, error))
            return NULL;
    }
    return g_string_free(g_steal_pointer(&csv), FALSE);
}
