/* What `diagnose` must know of the logs of the Java client. */
#pragma once

#include "kafka/known_lines.h"

extern const LogVocabulary JAVA_LINES;
