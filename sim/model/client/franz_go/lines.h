/* What `diagnose` must know of the logs of franz-go. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary FRANZ_GO_LINES;
