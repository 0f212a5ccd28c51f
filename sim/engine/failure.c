#include "engine/failure.h"

#include <errno.h>
#include <string.h>

enum { COMPARED_LENGTH = 80 };

GQuark bad_input_quark(void)
{
    return g_quark_from_static_string("rebalsim-bad-input");
}

bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(BAD_INPUT, 0, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_with_errno(GError **error, const char *action, const char *path)
{
    const int code = errno;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(code), "cannot %s %s: %s", action, path,
                g_strerror(code));
    return false;
}

/* Levenshtein's, without regard to case. */
static int edit_distance(const char *a, const char *b)
{
    const int b_length = (int)MIN(strlen(b), COMPARED_LENGTH);
    int row[COMPARED_LENGTH + 1] = {0};
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 0; i < COMPARED_LENGTH && a[i] != '\0'; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= b_length; j++) {
            int replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            int inserted = 1 + MIN(row[j], row[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, inserted);
        }
    }
    return row[b_length];
}

void nearest_offer(Nearest *nearest, const char *valid_name)
{
    /* A name that was only cut short is nearer than its missing letters suggest. */
    size_t typed_length = strlen(nearest->typed);
    int distance = edit_distance(nearest->typed, valid_name);
    if (typed_length >= 4 && g_ascii_strncasecmp(nearest->typed, valid_name, typed_length) == 0)
        distance = MIN(distance, 2);
    if (nearest->name == NULL || distance < nearest->distance) {
        nearest->name = valid_name;
        nearest->distance = distance;
    }
}

void nearest_offer_all(Nearest *nearest, const char *const *null_terminated_names)
{
    for (const char *const *name = null_terminated_names; *name != NULL; name++)
        nearest_offer(nearest, *name);
}

bool refuse_unknown(GError **error, const char *kind, const Nearest *nearest)
{
    if (nearest->name == NULL)
        return refuse(error, "unknown %s \"%.100s\"", kind, nearest->typed);
    return refuse(error, "unknown %s \"%.100s\"; the nearest is \"%s\"", kind, nearest->typed, nearest->name);
}
