#include "engine/text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

const char *text_skip_byte_order_mark(const char *text)
{
    return g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool text_consists_of(const char *text, const char *characters)
{
    return text[0] != '\0' && text[strspn(text, characters)] == '\0';
}

bool text_contains_any(const char *text, const char *const *parts)
{
    for (; *parts != NULL; parts++)
        if (strstr(text, *parts) != NULL)
            return true;
    return false;
}

bool text_is_one_of(const char *text, const char *const *words)
{
    for (; *words != NULL; words++)
        if (g_ascii_strcasecmp(text, *words) == 0)
            return true;
    return false;
}

const char *text_last_part(const char *text, char separator)
{
    const char *last = strrchr(text, separator);
    return last != NULL ? last + 1 : text;
}

int text_line_at(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

bool text_to_integer(const char *text, int64_t least, int64_t greatest, int64_t *number)
{
    gint64 read = 0;
    if (!g_ascii_string_to_signed(text, 10, least, greatest, &read, NULL))
        return false;
    *number = read;
    return true;
}

/* How many bytes at `c` are a terminal's colour code. */
static size_t colour_code_length(const char *c)
{
    const size_t length = c[0] == '\033' && c[1] == '[' ? 2 + strspn(c + 2, G_CSET_DIGITS ";") : 0;
    return length > 0 && (c[length] == 'm' || c[length] == 'K') ? length + 1 : 0;
}

char *text_clean(const char *bytes, size_t length)
{
    char *text = g_utf8_make_valid(bytes, (gssize)length);
    char *out = text;
    for (const char *c = text_skip_byte_order_mark(text); *c != '\0'; c++) {
        if (colour_code_length(c) > 0) {
            c += colour_code_length(c) - 1;
        } else if (c[0] == TEXT_NO_BREAK_SPACE[0] && c[1] == TEXT_NO_BREAK_SPACE[1]) {
            *out++ = ' ';
            c++;
        } else if (*c != '\r' || c[1] != '\n') {
            *out++ = (char)(*c == '\r' ? '\n' : *c);
        }
    }
    *out = '\0';
    return text;
}

bool lines_next(Lines *lines)
{
    if (*lines->rest == '\0')
        return false;
    lines->line = lines->rest;
    lines->rest += strcspn(lines->rest, "\n");
    if (*lines->rest == '\n')
        *lines->rest++ = '\0';
    lines->number++;
    return true;
}
