/* The right-hand side of --set KEY=VALUE. */
#pragma once

#include "scenario/document.h"

/* JSON for a value as typed on the command line. `key` is the last step of its path. */
cJSON *override_parse_value(const char *key, const char *text, GError **error);

/* A number, a duration or a distribution times `factor`. NULL for anything else. */
cJSON *override_scale(const char *key, const cJSON *value, double factor);

bool field_takes_whole_numbers(const char *field);
