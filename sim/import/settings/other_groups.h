/* Kafka Streams and share consumers have many of a plain consumer's settings, but rebalance by other rules.
 * Their files are refused, since any verdict on them would be one on another program. The files of Streams in
 * which a row of platforms/streams.c finds the main consumer never come here. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"
#include "import/settings/lookup.h"

typedef enum OtherGroup { OTHER_GROUP_STREAMS, OTHER_GROUP_SHARE } OtherGroup;

/* Sets the error, and returns false. */
bool other_group_refuse(OtherGroup kind, const Origin *origin, GError **error);

/* Refuses a file that goes straight to the client if it has the settings of Kafka Streams or of a share
 * consumer. */
bool other_groups_check_plain(const GPtrArray *properties, GError **error);

/* Refuses Spring's settings if they are those of Kafka Streams or of a share consumer. An application with a
 * listener beside its streams is imported for the listener, with a warning. */
bool other_groups_check_spring(Import *import, const PropertyLookup *lookup, GError **error);
