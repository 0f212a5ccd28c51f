/* Warns of keys that look like settings, but reach no client. */
#pragma once

#include "import/core/types.h"
#include "import/settings/property.h"

/* `own` is the part of the key after the prefix under which a setting would be expected, or NULL for a key
 * that stands elsewhere. A key that looks like no setting gets no note. */
void ignored_keys_report(Import *import, const Property *property, const char *own);
