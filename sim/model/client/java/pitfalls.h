/* The Java client's bugs that `check` warns of. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls JAVA_PITFALLS;
