/* What `check` must know of aiokafka. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls AIOKAFKA_PITFALLS;
