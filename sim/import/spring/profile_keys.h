/* The keys that Quarkus and SmallRye Config read only under a profile, such as %prod.kafka.max.poll.records.
 */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"

/* Puts one source into the lookup: its plain keys, and over them those of each active profile in turn,
 * without their prefix. Other profiles' keys are left out, with a note. */
void profile_keys_put(Import *import, const GPtrArray *properties, const GPtrArray *active,
                      PropertyLookup *lookup);

/* Tells that the properties are left out, if they bear on a consumer. `profile` may be NULL, and is not known
 * to be safe to show. */
void profile_report_inactive(Import *import, const GPtrArray *properties, const char *profile, Origin origin);
