/* What Spring Boot itself adds to the consumer: the keys that only some releases bind, and the shutdown. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"
#include "import/settings/property.h"

#define SPRING_SHUTDOWN_KEY "spring.lifecycle.timeout-per-shutdown-phase"

/* States how long Spring waits for the listeners when it shuts down. */
bool spring_bind_shutdown(Import *import, PropertyLookup *lookup, GError **error);

/* Whether to take this max-poll-interval, which Boot binds from 3.5. It warns unless a log settles the
 * question. The logs must not have been cut up yet. */
bool spring_binds_poll_interval(Import *import, const Property *property);
