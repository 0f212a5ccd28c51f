/* What `diagnose` must know of the logs of aiokafka. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary AIOKAFKA_LINES;
