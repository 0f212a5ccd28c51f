/* The last guard. Names (of a group, a client, an instance or a topic) are the only free text that is copied
 * out of a file, and a placeholder or a slip can put anything in them. */
#pragma once

#include "import/internal.h"

/* Whether a key names a password, a login or a host. */
bool key_is_secret(const char *key);

#define WITHHELD "withheld"

/* Whether it is a setting that no model reads, and that may hold a password, a key or a host. */
bool setting_is_withheld(const char *key);

/* Replaces the values of those in every "config" of a scenario, which reports and saved files repeat. */
void secrets_withhold(cJSON *json);

/* Remembers the value if the key is such. `value` may be NULL. */
void secrets_learn(Import *import, const char *key, const char *value);

bool secrets_allow_name(const Import *import, const char *name);

/* Letters, dots and dashes alone, as keys have and passwords and addresses seldom do. */
bool secrets_allow_key(const Import *import, const char *key);
