/* What Spring Cloud Stream's Kafka binder makes of a binding's listener container
 * (KafkaMessageChannelBinder.createConsumerEndpoint): its ack mode, its listener's type and its retries. */
#pragma once

#include "import/frameworks/framework.h"

#define STREAM "spring.cloud.stream."
#define BINDING STREAM "bindings.{}."
#define KAFKA_BINDING STREAM "kafka.bindings.{}.consumer."
#define KAFKA_DEFAULT STREAM "kafka.default.consumer."

/* The binding's own key of that name, or else the default for all bindings. The first finds one of Cloud
 * Stream's consumer keys, and the second one of the Kafka binder's. */
const Property *binding_key(const FoundConsumer *binding, const char *name);
const Property *binding_kafka_key(const FoundConsumer *binding, const char *name);

/* Whether a new key can be given to this binding alone. A variable cannot spell the dashes of its name. */
bool binding_is_nameable(const FoundConsumer *binding);

bool binding_take_container(const FoundConsumer *binding, GError **error);
