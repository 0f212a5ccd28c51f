/* What a scenario's JSON means where it is silent, before it has been read. */
#pragma once

#include "scenario/json.h"

/* A release that cannot be read is refused later, with the rest of the scenario. */
Release override_release_in(const cJSON *owner, const char *key);

/* A new value for `key` of `object`, which is `owner` or a member of it; NULL if it has no default. */
cJSON *override_default(const cJSON *object, const cJSON *owner, const char *key);
