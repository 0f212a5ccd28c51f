/* What `check` must know of franz-go. */
#pragma once

#include "kafka/pitfalls.h"

extern const ClientPitfalls FRANZ_GO_PITFALLS;
