/* Finding and making the values of a scenario's JSON. */
#pragma once

#include "scenario/scenario.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

static inline cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* The member of that key, or NULL if it is absent or is JSON's null. */
static inline cJSON *json_given(const cJSON *object, const char *key)
{
    cJSON *member = json_get(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}

/* One step of a path: an object's member, or an array's item by number or by id. NULL if there is none. */
cJSON *json_step(const cJSON *json, const char *step);

/* The value at a path such as "events/deploy/at"; NULL if there is none. */
const cJSON *json_at(const cJSON *json, const char *path);

/* Adds or replaces a member, which the object then owns. */
void json_set(cJSON *object, const char *key, cJSON *value);

/* The object under `key`, made if it is absent or null. */
cJSON *json_ensure_object(cJSON *object, const char *key);

/* Makes a string that reads back as exactly this length, or "never". */
cJSON *json_duration(Micros length);

/* Both make an array with a copy of each string. `words` ends with NULL, and may itself be NULL. */
cJSON *json_texts(const GPtrArray *texts);
cJSON *json_words(char *const *words);

/* Appends an event and returns it. `who` may be NULL. */
cJSON *json_add_event(cJSON *events, Micros at, EventKind kind, const char *who);

/* Returns a new text that is indented with spaces, and ends with a line break. */
char *json_format(const cJSON *json);
