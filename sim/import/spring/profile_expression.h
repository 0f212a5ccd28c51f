/* Evaluates Spring's conditions on profiles, such as "prod & !eu" or "(a & b) | c". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `active` is the set of the active profiles' names. */
bool profile_expression_holds(const char *expression, GHashTable *active);
