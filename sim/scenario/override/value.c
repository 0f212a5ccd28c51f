#include "scenario/override/value.h"

#include "scenario/json/parse.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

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
        g_strv_contains((const char *const[]){"true", "false", "null", NULL}, text)) {
        cJSON *json = json_parse(text, strlen(text), LIMIT_JSON_VALUES, error);
        if (json == NULL)
            g_prefix_error(error, "in the value, ");
        else
            json_strip_texts(json);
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
    if (strcmp(key, "client") != 0 && strcmp(key, "version") != 0 && reads_as_number(text, &number))
        return cJSON_CreateNumber(number);
    return cJSON_CreateString(text);
}

static cJSON *scale_scalar(const Field *field, const cJSON *value, double factor)
{
    const bool is_whole = field == NULL || field->takes == TAKES_WHOLE || field->takes == TAKES_SHARE;
    char *end = NULL;
    double number = cJSON_IsString(value) ? g_ascii_strtod(value->valuestring, &end) : value->valuedouble;
    if (cJSON_IsNumber(value) || (end != NULL && end != value->valuestring && *end == '\0'))
        return cJSON_CreateNumber(is_whole ? round(number * factor) : number * factor);
    if (!cJSON_IsString(value) || !units_parse_duration(value->valuestring, &number) || number < 0)
        return NULL;
    const double grain = is_whole ? (double)MILLISECOND : 1;
    return json_duration(micros_round(round(number * factor / grain) * grain));
}

static cJSON *scale_curve(const Field *field, const cJSON *curve, double factor)
{
    const cJSON *scale = json_given(curve, "scale");
    cJSON *product = scale != NULL ? scale_scalar(field, scale, factor) : cJSON_CreateNumber(factor);
    if (product == NULL)
        return NULL;
    cJSON *scaled = cJSON_Duplicate(curve, true);
    json_set(scaled, "scale", product);
    return scaled;
}

static cJSON *scale_distribution(const Field *field, const cJSON *distribution, double factor)
{
    cJSON *scaled = cJSON_Duplicate(distribution, true);
    for (const cJSON *member = distribution->child; member != NULL; member = member->next) {
        const Field *row = field_inside(field, member->string);
        cJSON *product = row->takes == TAKES_DURATION ? scale_scalar(row, member, factor) : NULL;
        if (product != NULL)
            json_set(scaled, member->string, product);
    }
    return scaled;
}

/* An item that is no number is left for the reader to refuse. */
static cJSON *scale_list(const Field *field, const cJSON *list, double factor)
{
    cJSON *scaled = cJSON_CreateArray();
    for (const cJSON *item = list->child; item != NULL; item = item->next) {
        cJSON *product = scale_scalar(field, item, factor);
        cJSON_AddItemToArray(scaled, product != NULL ? product : cJSON_Duplicate(item, true));
    }
    return scaled;
}

cJSON *override_scale(const Field *field, const cJSON *value, double factor)
{
    if (field != NULL && (field->takes == TAKES_CLIENT || field->takes == TAKES_BROKER_RELEASE))
        return NULL;
    if (field != NULL && field->fields == CURVE_FIELDS && cJSON_IsObject(value))
        return scale_curve(field, value, factor);
    if (field != NULL && field->takes == TAKES_DISTRIBUTION && cJSON_IsObject(value))
        return scale_distribution(field, value, factor);
    if (field != NULL && field->takes == TAKES_WHOLE && field->items != NULL && cJSON_IsArray(value))
        return scale_list(field, value, factor);
    return scale_scalar(field, value, factor);
}
