/* What a scenario's JSON means where it is silent, before it has been read. */
#pragma once

#include "scenario/fields/fields.h"
#include "scenario/json/json.h"

/* Returns the release that `owner` names under `key`, or else the default client. One that cannot be read is
 * refused later, with the rest of the scenario. */
Release override_release_in(const cJSON *owner, const char *key);

/* Returns new JSON for the default of `key`, whose row is `field`, or NULL if it has none. A Kafka setting
 * has no row, and follows the release of `owner`, a consumer entry or the cluster. */
cJSON *override_default(const Field *field, const cJSON *owner, const char *key);

/* The framework that a consumer entry names, with its defaults. It is none if the name cannot be read. */
FrameworkSpec override_framework_in(const cJSON *entry);

/* The name under which the entry's config has that setting. It is `key` unless the config uses the other of
 * two spellings that the entry's client takes. */
const char *override_spelling_in(const cJSON *entry, const char *key);
