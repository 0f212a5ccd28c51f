/* Reads Strimzi's resources: a KafkaTopic's partitions, and a KafkaConnector with its KafkaConnect. */
#pragma once

#include "import/kubernetes/manifest.h"

/* The name in Kafka of a KafkaTopic's topic, and the Kafka or KafkaConnect that a resource belongs to. Each
 * may be NULL. */
const char *strimzi_topic_name(const Yaml *topic);
const char *strimzi_cluster_name(const Yaml *resource);

/* Whether the object is a KafkaConnector that reads topics. */
bool strimzi_is_sink(const Yaml *object);

bool strimzi_read_topics(const Manifest *manifest);

/* Adds the connector and its KafkaConnect to the sources, with the keys that a connector's JSON and a
 * worker's file would have. If `connector` is NULL, it adds a KafkaConnect alone, if there is one. */
bool strimzi_read_connect(const Manifest *manifest, const Yaml *connector);
