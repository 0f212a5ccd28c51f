/* Reads a client's version as it prints it, which for a vendor's build is not Kafka's. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"
#include "kafka/release.h"

/* Returns false for a release that is not modelled. `text` is what follows "Kafka version:". */
bool kafka_version_read(const char *text, Release *release);

/* States the release as a fact, or warns that it is not modelled. `text` is what follows "Kafka version:". */
void kafka_version_take(Import *import, const char *text, Origin origin);
