/* Tells which keys may hold a password, a login or a host, and keeps their values out of what is saved. */
#pragma once

#include "scenario/json/json.h"

/* These judge a key by its last word, in any spelling. */
bool key_is_password(const char *key);
bool key_is_host(const char *key);

/* Whether a key names a password, a login or a host. */
bool key_is_secret(const char *key);

#define WITHHELD "withheld"

/* Whether it is a setting that no model reads, and that may hold a password, a key or a host. */
bool setting_is_withheld(const char *key);

/* Writes WITHHELD for each withheld setting in every "config" of a scenario, since reports and saved files
 * repeat those. `json` may be NULL. */
void secrets_withhold(cJSON *json);
