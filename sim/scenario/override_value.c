#include "scenario/override_value.h"

#include "scenario/json_parse.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

static bool is_one_of(const char *key, const char *const *keys)
{
    return g_strv_contains(keys, key);
}

/* Only where nothing is lost: "0.10" and "007" stay text. */
static bool reads_as_number(const char *text, double *number)
{
    char written[G_ASCII_DTOSTR_BUF_SIZE];
    *number = g_ascii_strtod(text, NULL);
    return isfinite(*number) && strcmp(g_ascii_formatd(written, sizeof written, "%.15g", *number), text) == 0;
}

cJSON *override_parse_value(const char *key, const char *text, GError **error)
{
    const bool is_placeholder = g_str_has_prefix(text, "{name}") || g_str_has_prefix(text, "{pod}") ||
                                g_str_has_prefix(text, "{thread}");
    double number = 0;
    if ((text[0] != '\0' && strchr("{[\"", text[0]) != NULL && !is_placeholder) ||
        is_one_of(text, (const char *const[]){"true", "false", "null", NULL})) {
        cJSON *json = json_parse(text, strlen(text), LIMIT_JSON_VALUES, error);
        if (json == NULL)
            g_prefix_error(error, "in the value, ");
        return json;
    }
    if (strcmp(key, "topics") == 0) {
        g_auto(GStrv) names = g_strsplit_set(text, ",+", -1);
        return cJSON_CreateStringArray((const char *const *)names, (int)g_strv_length(names));
    }
    if (strcmp(key, "partition.assignment.strategy") == 0) {
        g_autofree char *names = g_strdelimit(g_strdup(text), "+", ',');
        return cJSON_CreateString(names);
    }
    if (!is_one_of(key, (const char *const[]){"client", "version", NULL}) && reads_as_number(text, &number))
        return cJSON_CreateNumber(number);
    return cJSON_CreateString(text);
}

bool field_takes_whole_numbers(const char *field)
{
    static const char *const counts[] = {
        "count", "threads",     "partitions", "backlog",       "brokers",        "workers",
        "size",  "queue",       "offset",     "record_bytes",  "replicas",       "batch",
        "surge", "unavailable", "times",      "lag_threshold", "activation_lag", NULL};
    return strchr(field, '.') != NULL || is_one_of(field, counts);
}

static cJSON *scale_scalar(const char *key, const cJSON *value, double factor)
{
    const bool is_setting = strchr(key, '.') != NULL;
    char *end = NULL;
    double number = cJSON_IsString(value) ? g_ascii_strtod(value->valuestring, &end) : value->valuedouble;
    if (cJSON_IsNumber(value) || (end != NULL && end != value->valuestring && *end == '\0'))
        return cJSON_CreateNumber(field_takes_whole_numbers(key) ? round(number * factor) : number * factor);
    if (!cJSON_IsString(value) || !units_parse_duration(value->valuestring, &number) || number < 0)
        return NULL;
    const double grain = is_setting ? (double)MILLISECOND : 1;
    return json_duration(micros_round(round(number * factor / grain) * grain));
}

static cJSON *scale_curve(const cJSON *curve, double factor)
{
    const cJSON *scale = json_get(curve, "scale");
    cJSON *product =
        scale == NULL || cJSON_IsNull(scale) ? cJSON_CreateNumber(factor) : scale_scalar("", scale, factor);
    if (product == NULL)
        return NULL;
    cJSON *scaled = cJSON_Duplicate(curve, true);
    json_set(scaled, "scale", product);
    return scaled;
}

cJSON *override_scale(const char *key, const cJSON *value, double factor)
{
    if (is_one_of(key, (const char *const[]){"client", "version", NULL}))
        return NULL;
    if (strcmp(key, "rate") == 0 && cJSON_IsObject(value))
        return scale_curve(value, factor);
    if (!cJSON_IsObject(value) || json_get(value, "distribution") == NULL)
        return scale_scalar(key, value, factor);
    cJSON *scaled = cJSON_Duplicate(value, true);
    for (const cJSON *field = value->child; field != NULL; field = field->next) {
        cJSON *product = strcmp(field->string, "shape") != 0 ? scale_scalar("", field, factor) : NULL;
        if (product != NULL)
            json_set(scaled, field->string, product);
    }
    return scaled;
}
