/* Reads a setting's value as the real client does. Each result is new, and is a number, a boolean or
 * rebalsim's own words, so it may be shown. */
#pragma once

#include "import/core/types.h"
#include "kafka/settings.h"
#include "scenario/json/json.h"

/* The value, or NULL if the client refuses the text. The setting must not be a SETTING_TEXT. */
cJSON *setting_value_accepted(const Import *import, const Setting *setting, const char *text);

/* What the user meant by "10s", "'500'" or "EARLIEST"; NULL if that is not clear. */
cJSON *setting_value_meant(const Import *import, const Setting *setting, const char *text);

/* Says what the client takes, as in "true or false". */
char *setting_value_rule(const Import *import, const Setting *setting);

/* Writes the value as --set takes it. NULL gives NULL. */
char *setting_value_text(const cJSON *value);
