/* What a scenario has at the places that an override of some key would write to. */
#pragma once

#include "scenario/document.h"
#include "scenario/override/value.h"

/* The value lasts only for the call. */
typedef void (*ValueVisitor)(void *context, Value value);

/* Calls `visit` with the value at each place of the key, which is the default where the scenario leaves the
 * key out. A key that fits nowhere has no places. Returns whether the places are in topics. */
bool document_visit_key(const Document *document, const char *key, ValueVisitor visit, void *context);
