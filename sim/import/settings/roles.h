/* Tells a consumer's settings from those of a producer, a broker and the other parties to Kafka, with which
 * they share many keys. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"

/* Whether a setting of the client is one that a producer or an admin client does not have. */
bool setting_shows_consumer(const char *name);

/* Returns the cause why these properties are a server's or a tool's and not a client's, and sets `origin` to
 * the key that shows it. Otherwise it returns NULL. */
const char *roles_find_server(const PropertyLookup *lookup, Origin *origin);

/* Refuses the settings of the Scala consumer, which kept its group in ZooKeeper. */
bool roles_refuse_old_consumer(const PropertyLookup *lookup, GError **error);

/* Call it when no consumer was found. If the keys show what the files are instead, it passes them over with
 * that cause. */
void roles_explain_absence(Import *import, const PropertyLookup *lookup);

/* Whether a consumer's setting stands where the client or Spring Boot itself reads it. */
bool roles_show_own_consumer(const Import *import, const PropertyLookup *lookup);
