#include "scenario/override/scale.h"

#include "scenario/application/processing.h"

#include <math.h>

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

static cJSON *scale_by_topic(const cJSON *times, double factor)
{
    static const Field TIME = {.takes = TAKES_DISTRIBUTION};
    cJSON *scaled = cJSON_Duplicate(times, true);
    for (const cJSON *time = times->child; time != NULL; time = time->next) {
        cJSON *product = cJSON_IsObject(time) ? scale_distribution(&TIME, time, factor)
                                              : scale_scalar(&TIME, time, factor);
        if (product != NULL)
            json_set(scaled, time->string, product);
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
    if (field != NULL && field->by_topic && processing_is_by_topic(value))
        return scale_by_topic(value, factor);
    if (field != NULL && field->takes == TAKES_DISTRIBUTION && cJSON_IsObject(value))
        return scale_distribution(field, value, factor);
    if (field != NULL && field->takes == TAKES_WHOLE && field->items != NULL && cJSON_IsArray(value))
        return scale_list(field, value, factor);
    return scale_scalar(field, value, factor);
}
