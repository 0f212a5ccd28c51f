/* What a scenario's JSON means where it is silent, before it has been read. */
#pragma once

#include "scenario/fields/fields.h"
#include "scenario/json/json.h"

/* A release that cannot be read is refused later, with the rest of the scenario. */
Release override_release_in(const cJSON *owner, const char *key);

/* A new value for `key`, whose row is `field`; NULL if it has no default. A Kafka setting has no row, and
 * follows the release of `owner`, a consumer entry or the cluster. */
cJSON *override_default(const Field *field, const cJSON *owner, const char *key);
