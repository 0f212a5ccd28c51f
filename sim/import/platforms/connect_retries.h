/* What a sink task of Kafka Connect does about a record that fails. Without these keys it pauses and tries
 * again for ever, as it does for a RetriableException from the connector. */
#pragma once

#include "import/frameworks/framework.h"

void connect_take_retries(const FoundConsumer *connector);

/* A framework's `restate_value`. */
char *connect_restate_retry(const Import *import, const char *key, const char *value);
