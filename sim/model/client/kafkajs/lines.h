/* What `diagnose` must know of the logs of KafkaJS. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary KAFKAJS_LINES;
