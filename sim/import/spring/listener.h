/* Binds spring.kafka.listener, which says what the container does with its consumers. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"

/* Call it before the consumer's settings are bound, since their ids depend on the number of threads. */
bool spring_bind_threads(Import *import, PropertyLookup *lookup, GError **error);

/* Call it after the consumer's settings are bound, since the commits depend on enable.auto.commit. */
bool spring_bind_commits(Import *import, PropertyLookup *lookup, GError **error);
