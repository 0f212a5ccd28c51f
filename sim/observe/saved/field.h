/* Turns the members of a struct into the keys of a JSON object and back. One table of fields serves both
 * ways, so nothing can be written that is not read. */
#pragma once

#include "observe/saved/names.h"

#include <stddef.h>

typedef enum SavedPresence {
    SAVED_SPARSE,   /* it is left out when it has its `none` value, and has that value when it is left out */
    SAVED_OPTIONAL, /* it is always written, and has its `none` value when it is left out */
    SAVED_REQUIRED,
} SavedPresence;

/* A table of fields ends with one that has no key. */
typedef struct SavedField {
    const char *key;
    SavedType type;
    size_t offset;
    SavedPresence presence;
    int64_t none;                   /* it is 0 for a real, a flag, a client and a part */
    const struct SavedField *parts; /* the fields of a SAVED_PART */
} SavedField;

/* `names` may be NULL, here and in reading, if no field of the table is a name. */
void saved_fields_write(cJSON *object, const SavedField *fields, const void *from, const SavedNames *names);

/* Sets every member that the table lists. Keys that it does not list are passed over, so that a later release
 * may add some. A refusal begins with the key. */
bool saved_fields_read(const cJSON *object, const SavedField *fields, void *into, const SavedNames *names,
                       GError **error);

/* The member of an object, or NULL if it is absent or null. */
const cJSON *saved_member(const cJSON *object, const char *key);

/* Reads a number of that type into a variable of its C type. `json` may be NULL, which is refused. */
bool saved_number_read(const cJSON *json, SavedType type, void *member, GError **error);

/* Puts the place in front of a refusal that has been made, and returns false. */
static inline bool saved_refuse_in(GError **error, const char *place)
{
    g_prefix_error(error, "%s: ", place);
    return false;
}
