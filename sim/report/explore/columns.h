/* The forms in which the explorer's JSON holds times, users' text and long lists of whole numbers. */
#pragma once

#include "engine/micros.h"

#include <cJSON.h>
#include <glib.h>

/* A list that is written as text at once, since a cJSON item for each number would take ten times the memory.
 */
typedef struct Column {
    GString *text;
    int64_t last_ms;
} Column;

Column column_begin(void);
void column_add(Column *column, int64_t value);

/* Adds the milliseconds since the time that was added before, which compress better than the time itself. */
void column_add_time(Column *column, Micros time);

/* Puts the list into the object, and frees it. */
void column_end(Column *column, cJSON *object, const char *key);

void column_add_text(cJSON *array, const char *text);
void json_add_visible(cJSON *object, const char *key, const char *text);
void json_add_time(cJSON *object, const char *key, Micros time);
