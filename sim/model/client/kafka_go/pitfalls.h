/* What `check` must know of kafka-go. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls KAFKA_GO_PITFALLS;
