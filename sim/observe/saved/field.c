#include "observe/saved/field.h"

#include "engine/failure.h"

#include <math.h>
#include <string.h>

/* JSON carries a whole number up to here exactly, and sums of a few such ints cannot overflow. */
#define MOST_SAVED_COUNT 9e15
#define MOST_SAVED_INT 1e9

/* NEVER is saved as a number of seconds, which is a little above this. */
#define ENDLESS_S 1e12

const cJSON *saved_member(const cJSON *object, const char *key)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}

/* The member may be an enum, so it is copied rather than read as an int. */
static int int_at(const void *member)
{
    int value = 0;
    memcpy(&value, member, sizeof value);
    return value;
}

static bool is_none(const SavedField *field, const void *member)
{
    switch (field->type) {
    case SAVED_COUNT:
    case SAVED_TIME:
        return *(const int64_t *)member == field->none;
    case SAVED_REAL:
        return *(const double *)member == 0;
    case SAVED_FLAG:
    case SAVED_PART:
        return !*(const bool *)member;
    case SAVED_CLIENT:
        return !release_exists(*(const Release *)member);
    default:
        return int_at(member) == field->none;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the tables are nested to a fixed depth
void saved_fields_write(cJSON *object, const SavedField *fields, const void *from, const SavedNames *names)
{
    for (const SavedField *field = fields; field->key != NULL; field++) {
        const void *member = (const char *)from + field->offset;
        if (field->presence == SAVED_SPARSE && is_none(field, member))
            continue;
        if (field->type == SAVED_PART)
            saved_fields_write(cJSON_AddObjectToObject(object, field->key), field->parts, member, names);
        else if (field->type == SAVED_CLIENT)
            cJSON_AddStringToObject(object, field->key, release_name(*(const Release *)member).text);
        else if (field->type == SAVED_FLAG)
            cJSON_AddBoolToObject(object, field->key, *(const bool *)member);
        else if (field->type == SAVED_REAL)
            cJSON_AddNumberToObject(object, field->key, *(const double *)member);
        else if (field->type == SAVED_TIME)
            cJSON_AddNumberToObject(object, field->key, micros_to_seconds(*(const Micros *)member));
        else if (field->type == SAVED_COUNT)
            cJSON_AddNumberToObject(object, field->key, (double)*(const int64_t *)member);
        else if (field->type == SAVED_INT || field->type == SAVED_SIGNED)
            cJSON_AddNumberToObject(object, field->key, int_at(member));
        else
            cJSON_AddItemToObject(object, field->key, saved_name_json(names, field->type, int_at(member)));
    }
}

/* A part that is left out stays as it is, which is all zeros. */
static void set_none(const SavedField *field, void *member)
{
    if (field->type == SAVED_COUNT || field->type == SAVED_TIME)
        *(int64_t *)member = field->none;
    else if (field->type == SAVED_REAL)
        *(double *)member = 0;
    else if (field->type == SAVED_FLAG || field->type == SAVED_PART)
        *(bool *)member = false;
    else if (field->type == SAVED_CLIENT)
        *(Release *)member = (Release){0};
    else
        memcpy(member, &(int){(int)field->none}, sizeof(int));
}

bool saved_number_read(const cJSON *json, SavedType type, void *member, GError **error)
{
    const bool is_int = type == SAVED_INT || type == SAVED_SIGNED;
    const bool is_whole = is_int || type == SAVED_COUNT;
    const double most = is_int ? MOST_SAVED_INT : MOST_SAVED_COUNT;
    const double least = type == SAVED_SIGNED ? -most : 0;
    const double value = cJSON_GetNumberValue(json);
    if (!(value >= least && value <= most) || (is_whole && value != floor(value)))
        return refuse(error, "it must be a %snumber from %g to %g", is_whole ? "whole " : "", least, most);
    if (is_int)
        *(int *)member = (int)value;
    else if (type == SAVED_COUNT)
        *(int64_t *)member = (int64_t)value;
    else if (type == SAVED_TIME)
        *(Micros *)member = value < ENDLESS_S ? micros_round(value * (double)SECOND) : NEVER;
    else
        *(double *)member = value;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the tables are nested to a fixed depth
static bool read_member(const cJSON *json, const SavedField *field, void *member, const SavedNames *names,
                        GError **error)
{
    if (field->type == SAVED_PART) {
        *(bool *)member = true;
        return saved_fields_read(json, field->parts, member, names, error);
    }
    if (field->type == SAVED_CLIENT)
        return cJSON_IsString(json) ? release_parse(json->valuestring, member, error)
                                    : refuse(error, "it must be a release in double quotes");
    if (field->type == SAVED_FLAG) {
        *(bool *)member = cJSON_IsTrue(json);
        return cJSON_IsBool(json) || refuse(error, "it must be true or false");
    }
    if (field->type > SAVED_THROWN)
        return saved_number_read(json, field->type, member, error);
    int number = TRACE_SOMEBODY;
    if (!cJSON_IsNull(json) &&
        !saved_name_read(names, field->type, cJSON_GetStringValue(json), &number, error))
        return false;
    memcpy(member, &number, sizeof number);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the tables are nested to a fixed depth
bool saved_fields_read(const cJSON *object, const SavedField *fields, void *into, const SavedNames *names,
                       GError **error)
{
    if (!cJSON_IsObject(object))
        return refuse(error, "it must be a JSON object");
    for (const SavedField *field = fields; field->key != NULL; field++) {
        void *member = (char *)into + field->offset;
        const cJSON *json = field->type == SAVED_LEADER ? cJSON_GetObjectItemCaseSensitive(object, field->key)
                                                        : saved_member(object, field->key);
        if (json == NULL && field->presence == SAVED_REQUIRED)
            return refuse(error, "%s: it is missing", field->key);
        if (json == NULL)
            set_none(field, member);
        else if (!read_member(json, field, member, names, error))
            return saved_refuse_in(error, field->key);
    }
    return true;
}
