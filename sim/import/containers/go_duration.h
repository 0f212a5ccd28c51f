/* Durations as Go's time.ParseDuration reads them, which is how Compose and Argo write them. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* Reads "10s", "1m30s", "1.5h" or "0". More than a day counts as a day. On a failure `length` stays as it
 * was. */
bool go_duration_parse(const char *text, Micros *length);
