/* librdkafka's bugs and habits that `check` warns of. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls RDKAFKA_PITFALLS;
