/* Reads files of text. All are UTF-8, with or without a byte order mark. */
#pragma once

#include "engine/text.h"

/* Refuses bytes that are not UTF-8, and NUL bytes, with the place of the first one. */
bool text_check_utf8(const char *text, size_t length, GError **error);

/* Refuses with "line L, column C: cause", and returns false. `place` points into `text`. */
bool text_refuse_at(GError **error, const char *text, const char *place, const char *cause);

/* Returns the checked text of a regular file that rebalsim wrote, without a byte order mark; the caller frees
 * it. Errors are BAD_INPUT, and do not name the path. */
char *text_read_own_file(const char *path, int most_bytes, GError **error);

/* Reads a user's file as text_read_own_file does, and counts it among the inputs that --out must not
 * replace. */
char *text_read_file(const char *path, int most_bytes, GError **error);
