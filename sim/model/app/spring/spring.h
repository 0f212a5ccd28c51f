/* The listener container of Spring for Apache Kafka (KafkaMessageListenerContainer), with its default error
 * handler. One loop is one of a listener's `concurrency` threads. */
#pragma once

#include "model/app/loop.h"

/* It takes settings whose framework is Spring. */
extern const Loop SPRING_LOOP;
