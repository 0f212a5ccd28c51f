/* The allow-list: the one way in which a Kafka setting gets from a file into the scenario. */
#pragma once

#include "import/core/facts.h"
#include "import/core/origin.h"
#include "import/core/types.h"
#include "import/settings/placeholders.h"

/* States the setting as a fact. The client must know `name`. A value that the client would refuse gets a
 * note, and gives way to what was meant or to the default. */
void setting_take(Import *import, const char *name, const Resolved *value, Origin origin, Trust trust);

/* If the value is not known, adds a note that says why and returns true. */
bool note_if_unresolved(Import *import, const char *key, const Resolved *value, Origin origin);
