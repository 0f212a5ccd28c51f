/* A typed value for one key of a scenario. A Value borrows its text and its JSON, so it is passed around
 * freely and never freed; whatever stores one makes a copy. */
#pragma once

#include "scenario/json/json.h"

typedef enum ValueKind {
    VALUE_UNSET, /* the key is left out, and so has its default */
    VALUE_NULL,  /* a written null, which in an event's `set` takes the entry's own value away */
    VALUE_FLAG,
    VALUE_NUMBER,
    VALUE_DURATION,
    VALUE_TEXT,
    VALUE_UNIFORM, /* a duration that is drawn evenly from `length` to `longest` */
    VALUE_FACTOR,  /* `number` times what the key has now; only an override can apply it */
    VALUE_NESTED,  /* a list or an object that a user wrote */
} ValueKind;

typedef struct Value {
    ValueKind kind;
    bool flag;
    double number;
    Micros length; /* may be NEVER */
    Micros longest;
    const char *text;
    const cJSON *nested;
} Value;

static inline Value value_unset(void)
{
    return (Value){.kind = VALUE_UNSET};
}

static inline Value value_null(void)
{
    return (Value){.kind = VALUE_NULL};
}

static inline Value value_of_flag(bool flag)
{
    return (Value){.kind = VALUE_FLAG, .flag = flag};
}

static inline Value value_of_number(double number)
{
    return (Value){.kind = VALUE_NUMBER, .number = number};
}

static inline Value value_of_duration(Micros length)
{
    return (Value){.kind = VALUE_DURATION, .length = length};
}

static inline Value value_of_text(const char *text)
{
    return (Value){.kind = VALUE_TEXT, .text = text};
}

static inline Value value_of_uniform(Micros shortest, Micros longest)
{
    return (Value){.kind = VALUE_UNIFORM, .length = shortest, .longest = longest};
}

static inline Value value_of_factor(double factor)
{
    return (Value){.kind = VALUE_FACTOR, .number = factor};
}

Value value_of_empty_list(void);

/* Whether the key has no value of its own, being left out or null. */
static inline bool value_is_absent(Value value)
{
    return value.kind == VALUE_UNSET || value.kind == VALUE_NULL;
}

/* Returns the value as it stands after the sign in KEY=VALUE. */
char *value_format(Value value);

/* Returns the value as it stands in a scenario file, on one line. It must be no factor. */
char *value_format_as_json(Value value);

/* The value that `json`, which may be NULL, holds. A duration comes back as the text or the number that was
 * written. */
Value value_from_json(const cJSON *json);

/* A member of a nested value, which is unset if there is none. */
static inline Value value_member(Value value, const char *key)
{
    return value_from_json(json_get(value.nested, key));
}

/* Returns new JSON for a value that is no factor. A key that is left out gives null. */
cJSON *value_to_json(Value value);
