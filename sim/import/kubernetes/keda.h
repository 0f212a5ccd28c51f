/* Reads a ScaledObject with Kafka triggers as the consumer's autoscaler. */
#pragma once

#include "import/kubernetes/manifest.h"
#include "import/yaml/tree.h"

/* The first Kafka trigger of a ScaledObject, or NULL. `scaler` may be NULL. */
const Yaml *keda_kafka_trigger(const Yaml *scaler);

/* The manifest must have a scaler. Its deploy and its environment must have been read. */
bool keda_read(const Manifest *manifest);
