/* Spring's listener container: the settings that say what it does with its consumers. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"

#define LISTENER_KEYS "spring.kafka.listener."
#define LISTENER_ACK_MODE LISTENER_KEYS "ack-mode"
#define LISTENER_TYPE LISTENER_KEYS "type"

/* Call it before the consumer's settings are bound, since their ids depend on the number of threads. */
bool spring_bind_threads(Import *import, PropertyLookup *lookup, GError **error);

/* States one of the container's modelled settings, converted as Spring does. `property` may be NULL. */
bool spring_take_listener_setting(Import *import, PropertyLookup *lookup, const char *name,
                                  const Property *property, GError **error);

/* States that the container commits, unless the settings leave that to the client. A log that shows otherwise
 * then gets a warning. */
void spring_imply_commits(Import *import);

/* Takes all that Spring Boot gives its own containers, but the threads. */
bool spring_bind_listener(Import *import, PropertyLookup *lookup, GError **error);

/* Call it when all files are read, since a log may show the client and its automatic commits. It does nothing
 * unless the framework is Spring. */
void spring_settle_commits(Import *import);
