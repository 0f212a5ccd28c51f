/* From text to JSON, with the place and the likely cause of a mistake. */
#pragma once

#include "scenario/json/json.h"

/* The caller frees the result. `text` has a NUL after its `length` bytes. Two threads must not call this at
 * once, as cJSON's parser writes a global. */
cJSON *json_parse(const char *text, size_t length, int most_values, GError **error);

/* Takes the blanks off both ends of every text in what was parsed, so that all who read it see the same. */
void json_strip_texts(cJSON *json);
