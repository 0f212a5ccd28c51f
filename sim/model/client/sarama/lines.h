/* What `diagnose` must know of the logs of Sarama. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary SARAMA_LINES;
