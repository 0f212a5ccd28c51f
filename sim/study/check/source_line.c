#include "study/check/source_line.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static const char *skip_blanks(const char *c)
{
    return c + strspn(c, " \t\r\n:,");
}

static const char *skip_string(const char *c)
{
    for (c++; *c != '"' && *c != '\0'; c++)
        c += *c == '\\' && c[1] != '\0';
    return c + (*c == '"');
}

static const char *skip_value(const char *c)
{
    if (strchr("{[\"", *c) == NULL)
        return c + strcspn(c, ",]}");
    int depth = 0;
    while (*c != '\0') {
        depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
        c = *c == '"' ? skip_string(c) : c + 1;
        if (depth == 0)
            break;
    }
    return c;
}

/* Returns where the member begins, and moves `value` on to its value. NULL if there is none. */
static const char *find_member(const char **value, const char *step)
{
    const bool is_object = **value == '{';
    g_autofree char *key = g_strdup_printf("\"%s\"", step);
    if (!is_object && **value != '[')
        return NULL;
    gint64 index = g_ascii_strtoll(step, NULL, 10);
    for (const char *c = skip_blanks(*value + 1); strchr("]}", *c) == NULL; index--) {
        const char *own = is_object ? skip_blanks(skip_string(c)) : c;
        if (is_object ? strncmp(c, key, strlen(key)) == 0 : index == 0) {
            *value = own;
            return c;
        }
        c = skip_blanks(skip_value(own));
    }
    return NULL;
}

int source_line(const char *text, const char *place, size_t *found)
{
    g_auto(GStrv) steps = g_strsplit(place, "/", -1);
    const char *value = text + strcspn(text, "{");
    const char *member = value;
    *found = 0;
    for (char **step = steps; *step != NULL; step++) {
        const char *next = find_member(&value, *step);
        if (next == NULL)
            break;
        member = next;
        *found += strlen(*step) + (step > steps);
    }
    int line = 1;
    for (const char *c = text; c < member; c++)
        line += *c == '\n';
    return line;
}
