/* What `diagnose` must know of the logs of kafka-go. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary KAFKA_GO_LINES;
