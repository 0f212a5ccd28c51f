/* What `check` must know of kafka-python. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls KAFKA_PYTHON_PITFALLS;
