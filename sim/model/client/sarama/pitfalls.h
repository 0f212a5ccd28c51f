/* What `check` must know of Sarama. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls SARAMA_PITFALLS;
