/* What `check` must know of KafkaJS. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls KAFKAJS_PITFALLS;
