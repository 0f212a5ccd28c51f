/* From text to JSON, with the place and the likely cause of a mistake. */
#pragma once

#include "scenario/json/json.h"

/* The caller frees the result. `text` has a NUL after its `length` bytes. Any thread may call this. */
cJSON *json_parse(const char *text, size_t length, int most_values, GError **error);

/* Parses the value with which the text begins, or gives NULL. It lets repeated keys and trailing text pass,
 * and sets no limit on the size. Any thread may call this. */
cJSON *json_parse_unchecked(const char *text);

/* Takes the blanks off both ends of every text in what was parsed, so that all who read it see the same. */
void json_strip_texts(cJSON *json);
