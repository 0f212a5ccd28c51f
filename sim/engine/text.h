/* Text as it is saved or pasted: its lines, words and numbers. The readers of users' files share these. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TEXT_NO_BREAK_SPACE "\xc2\xa0"
#define TEXT_LETTERS G_CSET_a_2_z G_CSET_A_2_Z

/* The characters that Kafka allows in a topic's name. */
#define TEXT_NAME TEXT_LETTERS G_CSET_DIGITS "._-"

const char *text_skip_byte_order_mark(const char *text);

/* Returns a new copy that is valid UTF-8, with plain spaces, LF between lines, and no byte order mark or
 * colour codes. Other bytes are replaced and not refused, since Java's properties are Latin-1 and logs hold
 * anything. */
char *text_clean(const char *bytes, size_t length);

/* Steps through the lines of a text, and writes a NUL over the LF of each. Start with {.rest = text}. */
typedef struct Lines {
    char *rest;
    char *line;
    int number; /* of `line`, from 1 */
} Lines;

/* Returns false at the end of the text. */
bool lines_next(Lines *lines);

/* The number, from 1, of the line of `text` into which `place` points. */
int text_line_at(const char *text, const char *place);

/* Whether the regular expression matches anywhere in the text, which is taken as bytes. */
bool text_matches(const char *pattern, const char *text);

/* An empty text gives false. */
bool text_consists_of(const char *text, const char *characters);

/* `parts` ends with NULL. Case matters. */
bool text_contains_any(const char *text, const char *const *parts);

/* `words` ends with NULL. The case of ASCII letters does not matter. */
bool text_is_one_of(const char *text, const char *const *words);

/* Points at what follows the last separator, or at the whole text if it has none. */
const char *text_last_part(const char *text, char separator);

/* Reads a whole number in decimal, with nothing around it. On a failure `number` stays as it was. */
bool text_to_integer(const char *text, int64_t least, int64_t greatest, int64_t *number);
