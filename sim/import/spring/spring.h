/* Spring Boot: which documents count, and what Spring for Apache Kafka makes of them. */
#pragma once

#include "import/settings/lookup.h"

/* Puts the documents that the active profiles select into the lookup, lowest first, and then the environment.
 */
bool spring_select(Import *import, const GPtrArray *sheets, const GPtrArray *environment, Lookup *lookup,
                   GError **error);

/* "prod & !eu", "a | b" or "(a & b) | c". */
bool profile_expression_holds(const char *expression, GHashTable *active);

/* The consumer's settings. Every key that is not bound and looks like a setting gets a note. */
bool spring_bind(Import *import, Lookup *lookup, GError **error);

/* The listener container. Its commits depend on the consumer's settings. */
bool spring_bind_threads(Import *import, Lookup *lookup, GError **error);
bool spring_bind_commits(Import *import, Lookup *lookup, GError **error);

/* How long Spring waits for the listeners when it shuts down. */
bool spring_bind_shutdown(Import *import, Lookup *lookup, GError **error);

/* Whether to take this max-poll-interval, which Boot binds from 3.5. It warns unless that is known to be so.
 */
bool spring_binds_poll_interval(Import *import, const Entry *entry);

/* "max-poll-records" for max.poll.records; NULL if only `properties` can hold the setting. */
const char *spring_typed_key(const char *setting);

/* Spring's conversions of a typed key, to the text that Kafka gets. `text` is the entry's value with
 * its placeholders filled. NULL where Spring fails. */
typedef enum SpringType {
    SPRING_TEXT,
    SPRING_INTEGER,
    SPRING_BOOLEAN,
    SPRING_DURATION,
    SPRING_SIZE
} SpringType;
char *spring_convert(SpringType type, const Entry *entry, const char *text);
