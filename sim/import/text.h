/* Text as it is saved or pasted: its lines, words and numbers. */
#pragma once

#include "import/internal.h"

/* Valid UTF-8 with plain spaces, LF between lines, and no byte order mark or colour codes. Other bytes are
 * replaced and not refused: Java's properties are Latin-1, logs hold anything, and only ASCII is copied out.
 */
char *text_clean(const char *bytes, size_t length);

/* Cuts the text up as it goes. Start with {.rest = text}. */
typedef struct Lines {
    char *rest;
    char *line;
    int number;
} Lines;

bool lines_next(Lines *lines);

bool text_matches(const char *pattern, const char *text);
bool text_consists_of(const char *text, const char *characters);

/* A whole number in decimal, with nothing else. */
bool text_to_integer(const char *text, int64_t least, int64_t greatest, int64_t *number);

/* "2024-05-01T12:00:00.123+0000", or the same with a space. Without a zone it is UTC. */
bool text_to_time(const char *text, Micros *time);

#define TEXT_NO_BREAK_SPACE "\xc2\xa0"
#define TEXT_LETTERS G_CSET_a_2_z G_CSET_A_2_Z
#define TEXT_NAME TEXT_LETTERS G_CSET_DIGITS "._-"
