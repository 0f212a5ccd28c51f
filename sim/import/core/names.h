/* The last guard against a leak. Names (of a group, a client, an instance or a topic) are the only free text
 * that is copied out of a file, and a placeholder or a slip can put anything in them. */
#pragma once

#include "import/core/types.h"

/* If the key names a password or a host, remembers its value so that no name may hold it. `value` may be
 * NULL. */
void secrets_learn(Import *import, const char *key, const char *value);

/* Whether a name may be shown: it has usual characters, looks like no address, and holds no secret seen so
 * far. */
bool secrets_allow_name(const Import *import, const char *name);

/* Whether a key may be shown. It must have only letters, dots and dashes, as passwords and addresses seldom
 * do. */
bool secrets_allow_key(const Import *import, const char *key);
