/* What kind of file a name and a text are. */
#pragma once

#include "import/import.h"

/* FORM_ASSUMED for none. All properties are FORM_JAVA_PROPERTIES here, and all YAML is FORM_SPRING_YAML.
 * Both take what text_clean gives. */
Form form_of_file(const char *name, const char *text);
bool form_is_scenario(const char *text);
