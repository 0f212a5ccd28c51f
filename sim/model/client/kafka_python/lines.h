/* What `diagnose` must know of the logs of kafka-python. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary KAFKA_PYTHON_LINES;
