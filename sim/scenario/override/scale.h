/* What KEY=*FACTOR does to each kind of value. */
#pragma once

#include "scenario/fields/fields.h"
#include "scenario/json/json.h"

/* Returns a new number, duration, distribution or curve that is `factor` times `value`, or NULL for any other
 * value. `field` is NULL for a Kafka setting. */
cJSON *override_scale(const Field *field, const cJSON *value, double factor);
