#include "diagnose/input/unwrap.h"

#include "diagnose/input/fields.h"
#include "engine/csv_cell.h"
#include "engine/text.h"
#include "import/logs/collector.h"
#include "scenario/json/parse.h"

#include <string.h>

enum { MOST_WRAPPERS = 5, LONGEST_SOURCE = 253, LONGEST_PREFIX_OF_JSON = 160 };

struct Unwrapper {
    const ExportColumns *columns;
    Collector *collector;
    GString *text;
    GString *others; /* the fields beside the message in the innermost JSON */
    GString *source;
    GString *container;
    LogMessage message;
};

Unwrapper *unwrapper_new(const ExportColumns *columns)
{
    const Unwrapper unwrapper = {columns,          collector_new(),  g_string_new(""),
                                 g_string_new(""), g_string_new(""), .container = g_string_new("")};
    return g_memdup2(&unwrapper, sizeof unwrapper);
}

void unwrapper_free(Unwrapper *unwrapper)
{
    collector_free(unwrapper->collector);
    g_string_free(unwrapper->text, TRUE);
    g_string_free(unwrapper->others, TRUE);
    g_string_free(unwrapper->source, TRUE);
    g_string_free(unwrapper->container, TRUE);
    g_free(unwrapper);
}

/* The outermost wrapper that names a pod is believed. A layout that begins with its level looks like the
 * prefix of docker compose. */
static void note_source(Unwrapper *unwrapper, const char *source, bool is_pod)
{
    static const char *const LEVELS[] = {"trace", "debug", "info", "warn", "warning", "error", "fatal", NULL};
    const size_t length = MIN(strspn(source, TEXT_NAME "/"), LONGEST_SOURCE);
    if (length == 0 || unwrapper->message.is_pod || (unwrapper->source->len > 0 && !is_pod) ||
        text_is_one_of(source, LEVELS) || (!is_pod && text_consists_of(source, G_CSET_DIGITS ".")))
        return;
    g_string_truncate(unwrapper->source, 0);
    g_string_append_len(unwrapper->source, source, (gssize)length);
    unwrapper->message.is_pod = is_pod;
}

/* Returns false if the object has no message. */
static bool take_fields(Unwrapper *unwrapper, cJSON *object, bool keeps_others)
{
    const LogFields fields = log_fields_of(object);
    if (fields.source != NULL)
        note_source(unwrapper, fields.source, fields.is_pod);
    unwrapper->message.stamp = log_stamp_join(fields.stamp, unwrapper->message.stamp);
    if (fields.message == NULL)
        return false;
    g_string_assign(unwrapper->text, fields.message->valuestring);
    g_string_truncate(unwrapper->others, 0);
    if (keeps_others) {
        cJSON_Delete(cJSON_DetachItemViaPointer(fields.holder, fields.message));
        char *others = cJSON_PrintUnformatted(fields.holder);
        g_string_assign(unwrapper->others, others != NULL ? others : "");
        cJSON_free(others);
    }
    return true;
}

static void unwrap_row(Unwrapper *unwrapper)
{
    const ExportColumns *columns = unwrapper->columns;
    g_autoptr(cJSON) row = cJSON_CreateObject();
    g_autoptr(GString) cell = g_string_new("");
    const char *rest = unwrapper->text->str;
    for (guint i = 0; i < columns->names->len && rest != NULL; i++) {
        rest = csv_read_row_cell(rest, columns->separator, cell);
        const char *name = columns->names->pdata[i];
        /* Grafana has the labels as JSON in one cell. */
        cJSON *labels =
            cell->str[0] == '{' && !field_is_message(name) ? json_parse_unchecked(cell->str) : NULL;
        cJSON_AddItemToObject(row, name, labels != NULL ? labels : cJSON_CreateString(g_strchomp(cell->str)));
    }
    take_fields(unwrapper, row, false);
}

/* A viewer may put its own stamp before a line of JSON. */
static bool unwrap_object(Unwrapper *unwrapper, bool may_have_prefix, bool wants_text)
{
    char *text = g_strchomp(unwrapper->text->str);
    char *start = text[0] == '{'    ? text
                  : may_have_prefix ? g_strstr_len(text, LONGEST_PREFIX_OF_JSON, "{\"")
                                    : NULL;
    g_autoptr(cJSON) object =
        start != NULL && g_str_has_suffix(text, "}") ? json_parse_unchecked(start) : NULL;
    if (object == NULL || (start > text && log_fields_of(object).message == NULL))
        return false;
    if (start > text) {
        *start = '\0';
        unwrapper->message.stamp = log_stamp_join(log_stamp_find(text), unwrapper->message.stamp);
    }
    return take_fields(unwrapper, object, wants_text);
}

/* Returns false for a part of a line. */
static bool unwrap_collected(Unwrapper *unwrapper)
{
    const CollectedLine line = collector_unwrap(unwrapper->collector, unwrapper->text->str);
    if (g_str_has_prefix(line.source, "pod/")) {
        g_autofree char *pod = g_strndup(line.source + 4, strcspn(line.source + 4, "/"));
        note_source(unwrapper, pod, true);
        g_string_assign(unwrapper->container, text_last_part(line.source, '/'));
    } else {
        note_source(unwrapper, line.source, false);
    }
    if (line.collected != NEVER && line.collected > 0 && line.collected < LATEST_STAMP)
        unwrapper->message.stamp = log_stamp_join(
            (LogStamp){CLOCK_ZONED, line.collected, line.collected % SECOND != 0}, unwrapper->message.stamp);
    if (line.text != NULL)
        g_string_assign(unwrapper->text, line.text);
    return line.text != NULL;
}

static void drop_colours(GString *text)
{
    if (strchr(text->str, '\033') == NULL)
        return;
    g_autofree char *clean = text_clean(text->str, strlen(text->str));
    g_string_assign(text, clean);
}

LogMessage unwrap_record(Unwrapper *unwrapper, const LogRecord *record, bool wants_text)
{
    LogMessage *message = &unwrapper->message;
    *message = (LogMessage){0};
    g_string_assign(unwrapper->text, text_skip_byte_order_mark(record->text));
    g_string_truncate(unwrapper->others, 0);
    g_string_truncate(unwrapper->source, 0);
    g_string_truncate(unwrapper->container, 0);
    if (unwrapper->columns->names != NULL)
        unwrap_row(unwrapper);
    bool is_collected = false;
    bool is_whole = true;
    for (int i = 0; i < MOST_WRAPPERS && is_whole; i++) {
        drop_colours(unwrapper->text);
        if (unwrap_object(unwrapper, is_collected, wants_text))
            continue;
        if (is_collected || unwrapper->text->str[0] == '{')
            break;
        is_whole = unwrap_collected(unwrapper);
        is_collected = true;
    }
    GString *text = g_string_truncate(unwrapper->text, strlen(g_strchomp(unwrapper->text->str)));
    if (text->str[0] != '{')
        message->stamp = log_stamp_join(log_stamp_find(text->str), message->stamp);
    if (unwrapper->others->len > 0 && strchr(text->str, '\n') == NULL)
        g_string_append_printf(text, "\t%s", unwrapper->others->str);
    message->text = is_whole ? text->str : NULL;
    message->source = unwrapper->source->str;
    message->container = unwrapper->container->str;
    return *message;
}
