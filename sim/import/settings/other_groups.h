/* Kafka Streams and share consumers have many of a plain consumer's settings, but rebalance by other rules.
 * Their files are refused, since any verdict on them would be one on another program. */
#pragma once

#include "import/settings/lookup.h"

typedef enum OtherGroup { OTHER_GROUP_STREAMS, OTHER_GROUP_SHARE } OtherGroup;

/* Sets the error, and returns false. */
bool other_group_refuse(OtherGroup kind, const Origin *origin, GError **error);

/* These refuse the settings of such a group. The first takes a file that goes straight to the client. */
bool other_groups_check_plain(const GPtrArray *sheet, GError **error);

/* An application with a listener beside its streams is imported for the listener, with a warning. */
bool other_groups_check_spring(Import *import, const Lookup *lookup, GError **error);
