/* Binds the consumer's settings as Spring Boot's KafkaProperties does. From the lowest:
 * spring.kafka.client-id, spring.kafka.properties, the typed keys of spring.kafka.consumer, and
 * spring.kafka.consumer.properties. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"

/* Every key that is not bound and looks like a setting gets a note, also where the application is not
 * Spring's. */
bool spring_bind(Import *import, PropertyLookup *lookup, GError **error);

/* Returns a new text: the key under which Spring takes a setting of Kafka or of its container, "threads" or
 * "commit". */
char *spring_key_for(const char *key);
