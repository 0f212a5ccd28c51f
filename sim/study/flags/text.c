#include "study/flags/text.h"

#include "engine/failure.h"

#include <string.h>

char **split_outside_json(const char *text, const char *separators)
{
    GPtrArray *parts = g_ptr_array_new();
    const char *start = text;
    int depth = 0;
    bool quoted = false;
    for (const char *c = text; *c != '\0'; c++) {
        if (quoted && *c == '\\' && c[1] != '\0') {
            c++;
        } else if (*c == '"') {
            quoted = !quoted;
        } else if (!quoted && strchr("{[]}", *c) != NULL) {
            depth += *c == '{' || *c == '[' ? 1 : -1;
        } else if (!quoted && depth <= 0 && strchr(separators, *c) != NULL) {
            g_ptr_array_add(parts, g_strstrip(g_strndup(start, (size_t)(c - start))));
            start = c + 1;
        }
    }
    g_ptr_array_add(parts, g_strstrip(g_strdup(start)));
    g_ptr_array_add(parts, NULL);
    return (char **)g_ptr_array_free(parts, FALSE);
}

const char *case_find_colon(const char *text)
{
    const char *colon = strstr(text, ": ");
    const char *json = strpbrk(text, "{[");
    const bool is_in_json = colon != NULL && json != NULL && json > text && json < colon && json[-1] == '=';
    return colon == NULL || is_in_json ? strchr(text, ':') : colon;
}

bool check_plain_text(const char *text, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return refuse(error, "this is not UTF-8 text");
    for (const char *c = text; *c != '\0'; c++)
        if (g_ascii_iscntrl(*c))
            return refuse(error, "it holds a line break or another control character");
    return true;
}
