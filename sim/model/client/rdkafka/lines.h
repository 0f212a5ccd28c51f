/* What `diagnose` must know of the logs of librdkafka. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary RDKAFKA_LINES;
