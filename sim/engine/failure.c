#include "engine/failure.h"

#include <errno.h>
#include <string.h>

enum { COMPARED_LENGTH = 80 };

/* GLib keeps one of these with each error of the domain, under the names that its macro expects. */
typedef Failure BadInputPrivate;

static void bad_input_private_init(Failure *failure)
{
    *failure = (Failure){0};
}

static void bad_input_private_copy(const Failure *from, Failure *to)
{
    *to = (Failure){.kind = from->kind,
                    .cause = g_strdup(from->cause),
                    .path = g_strdup(from->path),
                    .rival = g_strdup(from->rival),
                    .hint = g_strdup(from->hint),
                    .setting = g_strdup(from->setting),
                    .remedy = g_strdup(from->remedy)};
}

static void bad_input_private_clear(Failure *failure)
{
    const char *const texts[] = {failure->cause, failure->path,    failure->rival,
                                 failure->hint,  failure->setting, failure->remedy};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free((char *)texts[i]);
}

G_DEFINE_EXTENDED_ERROR(BadInput, bad_input)

const Failure *failure_of(const GError *error)
{
    g_assert(error->domain == BAD_INPUT);
    return bad_input_get_private(error);
}

bool failure_is(const GError *error, FailureKind kind)
{
    return g_error_matches(error, BAD_INPUT, (int)kind);
}

char *failure_describe(const Failure *failure)
{
    GString *text = g_string_new("");
    if (failure->path != NULL)
        g_string_printf(text, "%s: ", failure->path);
    g_string_append(text, failure->cause);
    if (failure->hint != NULL)
        g_string_append_printf(text, "; %s", failure->hint);
    return g_string_free(text, FALSE);
}

void failure_append(GError **error, const char *format, ...)
{
    if (error == NULL || *error == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *ending = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *beginning = (*error)->message;
    (*error)->message = g_strconcat(beginning, ending, NULL);
}

bool refuse_with(GError **error, const Failure *failure)
{
    g_autofree char *message = failure_describe(failure);
    GError *made = g_error_new_literal(BAD_INPUT, (int)failure->kind, message);
    bad_input_private_copy(failure, bad_input_get_private(made));
    g_propagate_error(error, made);
    return false;
}

bool(refuse_as)(GError **error, FailureKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return refuse_with(error, &(Failure){.kind = kind, .cause = cause});
}

bool(refuse)(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return refuse_with(error, &(Failure){.kind = FAILURE_INVALID, .cause = cause});
}

bool fail_with_errno(GError **error, const char *action, const char *path)
{
    const int code = errno;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(code), "cannot %s %s: %s", action, path,
                g_strerror(code));
    return false;
}

/* This is Levenshtein's distance, without regard to case. */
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

bool refuse_unknown(GError **error, const char *noun, const Nearest *nearest)
{
    if (nearest->name == NULL)
        return refuse_as(error, FAILURE_UNKNOWN_NAME, "unknown %s \"%.100s\"", noun, nearest->typed);
    return refuse_as(error, FAILURE_UNKNOWN_NAME, "unknown %s \"%.100s\"; the nearest is \"%s\"", noun,
                     nearest->typed, nearest->name);
}
