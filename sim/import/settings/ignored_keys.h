/* Warns of keys that look like settings, but reach no client. */
#pragma once

#include "import/core/types.h"
#include "import/settings/property.h"
#include "kafka/settings.h"

/* The setting with which the key ends, with or without its unit, or that it mistypes. It may be NULL. */
const Setting *ignored_keys_setting_meant(const SettingTable *table, const char *key, bool allows_typos);

/* Returns a new text with the value that the property seems to mean for that setting, or NULL. */
char *ignored_keys_value_meant(const Import *import, const Setting *meant, const Property *property);

/* `own` is the part of the key after the prefix under which a setting would be expected, or NULL for a key
 * that stands elsewhere. A key that looks like no setting gets no note. */
void ignored_keys_report(Import *import, const Property *property, const char *own);
