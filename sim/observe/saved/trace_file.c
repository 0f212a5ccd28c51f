#include "observe/saved/trace_file.h"

#include "engine/failure.h"
#include "engine/visible.h"
#include "observe/observer.h"
#include "observe/saved/event_line.h"
#include "observe/saved/first_line.h"
#include "observe/saved/last_line.h"

#include <errno.h>
#include <glib/gstdio.h>

/* The lineup of the largest scenario fits in this. */
enum { MOST_LINE_BYTES = 512 << 20 };

/* Frees the JSON. */
static void write_line(const TraceWriter *writer, cJSON *json)
{
    char *line = cJSON_PrintUnformatted(json);
    g_autofree char *shown = visible_text(line);
    fputs(shown, writer->file);
    fputc('\n', writer->file);
    cJSON_free(line);
    cJSON_Delete(json);
}

static cJSON *new_line(Micros at, const char *event)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "at_s", micros_to_seconds(at));
    cJSON_AddStringToObject(json, "event", event);
    return json;
}

void trace_file_begin(const TraceWriter *writer)
{
    cJSON *json = new_line(0, "lineup");
    saved_lineup_write(json, writer->lineup);
    write_line(writer, json);
}

void trace_file_add(const TraceWriter *writer, const TraceEvent *event)
{
    if (event->kind != TRACE_COMMITTED || writer->with_commits)
        write_line(writer, saved_event_json(writer->lineup, event));
}

void trace_file_end(const TraceWriter *writer, const RunResult *result)
{
    cJSON *json = new_line(writer->lineup->duration, "end");
    if (result->accounts.known)
        cJSON_AddItemToObject(json, "accounts", saved_accounts_json(result));
    write_line(writer, json);
}

typedef struct TraceReader {
    bool with_timeline;
    Observer *observer; /* NULL until the lineup has been read */
    SavedNames names;
    EventReader events;
    bool is_warming_up;
    bool has_ended;
} TraceReader;

static bool take_lineup(TraceReader *reader, const cJSON *line, GError **error)
{
    Lineup *lineup = saved_lineup_read(line, error);
    if (lineup == NULL)
        return false;
    reader->observer = observer_new(lineup, reader->with_timeline);
    reader->is_warming_up = lineup->warmup > 0;
    if (!saved_names_init(&reader->names, lineup, error))
        return false;
    event_reader_init(&reader->events, &reader->names);
    return true;
}

static void reach(TraceReader *reader, Micros time)
{
    if (reader->is_warming_up && time >= reader->names.lineup->warmup) {
        observer_end_warmup(reader->observer);
        reader->is_warming_up = false;
    }
}

static bool take_event(TraceReader *reader, const cJSON *line, GError **error)
{
    TraceEvent event;
    if (!event_reader_read(&reader->events, line, &event, error) ||
        !observer_admits(reader->observer, &event, error))
        return false;
    if (observer_takes(&event)) {
        reach(reader, event.at);
        observer_event(reader->observer, &event);
    }
    return true;
}

static bool take_end(TraceReader *reader, const cJSON *line, GError **error)
{
    const cJSON *accounts = saved_member(line, "accounts");
    reach(reader, reader->names.lineup->duration);
    reader->has_ended = true;
    return accounts == NULL ||
           saved_accounts_read(accounts, &reader->names, observer_result(reader->observer), error) ||
           saved_refuse_in(error, "accounts");
}

static bool take_object(TraceReader *reader, const cJSON *line, GError **error)
{
    const char *event = cJSON_GetStringValue(saved_member(line, "event"));
    if (reader->has_ended)
        return refuse(error, "more follows the \"end\"");
    if (reader->observer == NULL)
        return g_strcmp0(event, "lineup") == 0 ? take_lineup(reader, line, error)
                                               : refuse(error, "a trace begins with its \"lineup\"");
    return g_strcmp0(event, "end") == 0 ? take_end(reader, line, error) : take_event(reader, line, error);
}

static bool take_line(TraceReader *reader, GString *text, GError **error)
{
    if (text->len > MOST_LINE_BYTES)
        return refuse(error, "it is longer than the limit of %d MiB", MOST_LINE_BYTES >> 20);
    if (!g_utf8_validate_len(text->str, text->len, NULL))
        return refuse(error, "it is not UTF-8 text");
    if (*g_strchomp(text->str) == '\0')
        return true;
    const char *stop = text->str;
    cJSON *line = cJSON_ParseWithOpts(text->str, &stop, true);
    const bool is_taken = line == NULL            ? refuse(error, "broken JSON at column %ld",
                                                           g_utf8_strlen(text->str, stop - text->str) + 1)
                          : !cJSON_IsObject(line) ? refuse(error, "it must be a JSON object")
                                                  : take_object(reader, line, error);
    cJSON_Delete(line);
    return is_taken;
}

/* Returns false at the end of the file. It stops early where the line cannot be a trace's. */
static bool next_line(FILE *file, GString *text)
{
    int byte = 0;
    g_string_truncate(text, 0);
    while (text->len <= MOST_LINE_BYTES && (byte = getc(file)) != EOF && byte != '\n') {
        g_string_append_c(text, (char)byte);
        if (byte == '\0')
            break;
    }
    return byte != EOF || text->len > 0;
}

static bool take_lines(TraceReader *reader, FILE *file, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    long lines = 0;
    while (next_line(file, text)) {
        lines++;
        if (!take_line(reader, text, error)) {
            g_prefix_error(error, "line %ld: ", lines);
            return false;
        }
    }
    if (ferror(file))
        return refuse(error, "%s", g_strerror(errno));
    return reader->has_ended || refuse(error, "it is cut short: no \"end\" follows line %ld", lines);
}

RunResult *trace_file_read(const char *path, bool with_timeline, GError **error)
{
    FILE *file = g_fopen(path, "rb");
    if (file == NULL) {
        refuse(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    TraceReader reader = {.with_timeline = with_timeline};
    const bool is_read = take_lines(&reader, file, error) || saved_refuse_in(error, path);
    fclose(file);
    event_reader_clear(&reader.events);
    saved_names_clear(&reader.names);
    g_autoptr(RunResult) result = reader.observer != NULL ? observer_finish(reader.observer) : NULL;
    return is_read ? g_steal_pointer(&result) : NULL;
}
