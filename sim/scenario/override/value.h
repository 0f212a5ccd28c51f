/* The right-hand side of --set KEY=VALUE. */
#pragma once

#include "scenario/document.h"
#include "scenario/fields/fields.h"

/* JSON for a value as typed on the command line. `key` is the last step of its path. */
cJSON *override_parse_value(const char *key, const char *text, GError **error);

/* A number, a duration, a distribution or a curve times `factor`. NULL for anything else. `field` is NULL for
 * a Kafka setting. */
cJSON *override_scale(const Field *field, const cJSON *value, double factor);
