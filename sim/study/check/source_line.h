/* Finds the line of a value in the text of a scenario. cJSON keeps no positions, so this walks the text
 * again. */
#pragma once

#include <stddef.h>

/* The line, from 1, of a place, or else of the nearest place above it that the text has. The length of the
 * part of `place` that was found goes to `found`. The text must be valid JSON. */
int source_line(const char *text, const char *place, size_t *found);
