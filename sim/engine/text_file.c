#include "engine/text_file.h"

#include "engine/failure.h"
#include "engine/input_files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

bool text_refuse_at(GError **error, const char *text, const char *place, const char *cause)
{
    g_assert(place >= text);
    const char *last_break = g_strrstr_len(text, place - text, "\n");
    const char *line_start = last_break != NULL ? last_break + 1 : text_skip_byte_order_mark(text);
    return refuse(error, "line %d, column %ld: %s", text_line_at(text, place),
                  g_utf8_strlen(line_start, MAX(place - line_start, 0)) + 1, cause);
}

bool text_check_utf8(const char *text, size_t length, GError **error)
{
    const char *stop = NULL;
    return g_utf8_validate_len(text, length, &stop) ||
           text_refuse_at(error, text, stop,
                          "this is not UTF-8 text; save the file as UTF-8, not as UTF-16 or in a code page");
}

static bool check_file(const char *path, int most_bytes, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return refuse(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(error, "it is not a file");
    return status.st_size <= most_bytes ||
           refuse(error, "it is larger than the limit of %d MiB", most_bytes >> 20);
}

char *text_read_own_file(const char *path, int most_bytes, GError **error)
{
    g_autofree char *bytes = NULL;
    g_autoptr(GError) problem = NULL;
    gsize length = 0;
    if (!check_file(path, most_bytes, error))
        return NULL;
    if (!g_file_get_contents(path, &bytes, &length, &problem)) {
        refuse(error, "%s", problem->message);
        return NULL;
    }
    return text_check_utf8(bytes, length, error) ? g_strdup(text_skip_byte_order_mark(bytes)) : NULL;
}

char *text_read_file(const char *path, int most_bytes, GError **error)
{
    input_files_add(path);
    return text_read_own_file(path, most_bytes, error);
}
