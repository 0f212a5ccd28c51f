/* A setting's value, as the real client reads it. What these give is a number, a boolean or our own words. */
#pragma once

#include "import/settings/setting.h"

/* NULL unless the client takes the text. Not for a SETTING_TEXT. */
cJSON *value_accepted(const Import *import, const Setting *setting, const char *text);

/* What the user meant by "10s", "'500'" or "EARLIEST"; NULL if that is not clear. */
cJSON *value_meant(const Import *import, const Setting *setting, const char *text);

/* What the client takes: "true or false". */
char *value_rule(const Import *import, const Setting *setting);

/* As --set takes it. NULL for NULL. */
char *value_text(const cJSON *value);
