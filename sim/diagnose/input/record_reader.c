#include "diagnose/input/record_reader.h"

#include "diagnose/input/fields.h"
#include "diagnose/log_limits.h"
#include "engine/csv_cell.h"
#include "engine/failure.h"
#include "engine/input_files.h"
#include "engine/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* A read is small enough to stay in the processor's cache until it has been searched. */
enum { READ_BYTES = 256 << 10, LONGEST_HEADER = 16 << 10, LONGEST_COLUMN_NAME = 100 };

typedef enum Framing { FRAMING_LINES, FRAMING_ROWS, FRAMING_OBJECTS } Framing;

struct RecordReader {
    gzFile source;
    char *buffer;
    char *next; /* what has not been handed out lies from here to `end`, where there is a NUL */
    char *end;
    bool is_drained;
    int64_t line;
    Framing framing;
    ExportColumns columns;
    LogRecord last;
    bool has_bare_objects; /* they follow each other without an array */
    bool awaits_item;      /* of an array: a bracket or a comma came last */
    const char *flaw;
};

/* Returns false if nothing more fits, or is left. */
static bool refill(RecordReader *reader)
{
    const size_t kept = (size_t)(reader->end - reader->next);
    if (reader->is_drained || kept >= LIMIT_LOG_RECORD_BYTES)
        return false;
    memmove(reader->buffer, reader->next, kept);
    reader->last.text = NULL;
    const int count = gzread(reader->source, reader->buffer + kept, READ_BYTES);
    reader->next = reader->buffer;
    reader->end = reader->buffer + kept + MAX(count, 0);
    *reader->end = '\0';
    reader->is_drained = count < READ_BYTES;
    int status = Z_OK;
    gzerror(reader->source, &status);
    if (status != Z_OK)
        reader->flaw = status == Z_ERRNO ? "reading it failed part of the way"
                                         : "its gzip data is cut off or damaged, so only its start was read";
    return true;
}

static const char *unreadable_kind(const RecordReader *reader)
{
    static const struct {
        size_t offset;
        const char *magic;
        const char *advice;
    } KINDS[] = {
        {0, "PK\3\4", "a zip archive; unpack it first"},
        {257, "ustar", "a tar archive; unpack it first"},
        {0, "\x28\xb5\x2f\xfd", "compressed with zstd; pipe it in through zstdcat"},
        {0,
         "\xfd"
         "7zXZ",
         "compressed with xz; pipe it in through xzcat"},
        {0, "BZh91AY", "compressed with bzip2; pipe it in through bzcat"},
        {0, "\xff\xfe", "in UTF-16; pipe it in through iconv -f UTF-16 -t UTF-8"},
        {0, "\xfe\xff", "in UTF-16; pipe it in through iconv -f UTF-16 -t UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if ((size_t)(reader->end - reader->next) > KINDS[i].offset &&
            g_str_has_prefix(reader->next + KINDS[i].offset, KINDS[i].magic) &&
            (KINDS[i].offset == 0 || strlen(reader->next) < KINDS[i].offset))
            return KINDS[i].advice;
    if (g_str_has_prefix(reader->next, "{\"status\":\"success\",\"data\":{\"resultType\":\"streams\""))
        return "an answer of Loki's API; pipe it in through jq -c '.data.result[] | .stream + (.values[] | "
               "{ts: .[0], line: .[1]})'";
    return NULL;
}

/* A header has several short names, of which one is the message's. */
static GPtrArray *read_header(const char *line, char separator)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new("");
    bool has_message = false;
    for (const char *rest = line; rest != NULL;) {
        rest = csv_read_cell(rest, separator, cell);
        if (cell->len > LONGEST_COLUMN_NAME || strpbrk(cell->str, "{=") != NULL)
            return NULL;
        g_ptr_array_add(names, g_strdup(g_strstrip(cell->str)));
        has_message |= field_is_message(cell->str);
    }
    return has_message && names->len > 1 ? g_steal_pointer(&names) : NULL;
}

static void choose_framing(RecordReader *reader)
{
    g_autofree char *head = g_strndup(reader->next, LONGEST_HEADER);
    /* Log4j's JsonLayout and jq write each object on many lines. */
    reader->has_bare_objects = text_matches("^\\{\\r?\\n(?:[ \\t].*+\\n)++\\}\\s*+,?\\s*+\\{", head);
    if (reader->has_bare_objects ||
        text_matches("^\\s*+(?:\\{\"data\":\\[\\{|\\[\\s*+\\{\\s*+\"|\\{[ \\r]*+\\n[^\\[]*+\\[\\s*+\\{|"
                     "\\{\"(?:events|took|hits|results|entries)\":[^\\[\\n]*+\\[\\s*+\\{)",
                     head)) {
        reader->framing = FRAMING_OBJECTS;
        return;
    }
    /* A first line such as "sep=;" is meant for Excel. */
    const char *header =
        g_str_has_prefix(head, "sep=") && strchr(head, '\n') != NULL ? strchr(head, '\n') + 1 : head;
    for (const char *separator = ",;\t"; *separator != '\0' && reader->columns.names == NULL; separator++)
        reader->columns = (ExportColumns){read_header(header, *separator), *separator};
    reader->framing = reader->columns.names != NULL ? FRAMING_ROWS : FRAMING_LINES;
}

RecordReader *record_reader_open(const LogFile *file, GError **error)
{
    const int descriptor = strcmp(file->path, "-") == 0 ? dup(STDIN_FILENO) : open(file->path, O_RDONLY);
    if (descriptor < 0) {
        refuse(error, "%s: %s", file->name, g_strerror(errno));
        return NULL;
    }
    input_files_add_open(descriptor);
    g_autoptr(RecordReader) reader = g_new0(RecordReader, 1);
    reader->source = gzdopen(descriptor, "rb");
    reader->next = reader->end = reader->buffer = g_malloc(LIMIT_LOG_RECORD_BYTES + READ_BYTES + 1);
    reader->line = 1;
    refill(reader);
    if (unreadable_kind(reader) != NULL) {
        refuse(error, "%s: it is %s", file->name, unreadable_kind(reader));
        return NULL;
    }
    reader->next += text_skip_byte_order_mark(reader->next) - reader->next;
    choose_framing(reader);
    return g_steal_pointer(&reader);
}

void record_reader_free(RecordReader *reader)
{
    gzclose(reader->source);
    g_clear_pointer(&reader->columns.names, g_ptr_array_unref);
    g_free(reader->buffer);
    g_free(reader);
}

const ExportColumns *record_reader_columns(const RecordReader *reader)
{
    return &reader->columns;
}

const char *record_reader_flaw(const RecordReader *reader)
{
    return reader->flaw;
}

/* It looks at eight bytes at a time, since a row of JSON has a quote in nearly every word. */
static bool has_odd_quotes(const char *text, const char *end)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t parity = 0;
    for (; end - text >= 8; text += 8) {
        uint64_t word = 0;
        memcpy(&word, text, 8);
        word ^= ones * '"';
        parity ^= ~(((word & ones * 0x7f) + ones * 0x7f) | word) & ones * 0x80;
    }
    for (; text < end; text++)
        parity ^= *text == '"';
    return __builtin_parityll(parity) != 0;
}

/* Each of the three finders returns where the record ends, or NULL if the buffer does not have its end. It
 * counts the line breaks up to and at that place. */
static char *find_line_end(const RecordReader *reader, int64_t *breaks)
{
    *breaks = 1;
    return memchr(reader->next, '\n', (size_t)(reader->end - reader->next));
}

static char *find_row_end(const RecordReader *reader, int64_t *breaks)
{
    bool is_quoted = false;
    for (char *from = reader->next, *end = NULL; from < reader->end; from = end + 1) {
        end = memchr(from, '\n', (size_t)(reader->end - from));
        ++*breaks;
        is_quoted ^= end != NULL && has_odd_quotes(from, end);
        if (end == NULL || !is_quoted)
            return end;
    }
    return NULL;
}

/* The object's last brace is its own, so it ends at the comma or blank after that. */
static char *find_object_end(RecordReader *reader, int64_t *breaks)
{
    for (; reader->next < reader->end &&
           (*reader->next != '{' || !(reader->awaits_item || reader->has_bare_objects));
         reader->next++) {
        reader->line += *reader->next == '\n';
        if (!g_ascii_isspace(*reader->next))
            reader->awaits_item = *reader->next == '[' || *reader->next == ',';
    }
    int depth = 0;
    for (char *c = reader->next; c < reader->end; c++) {
        if (*c == '"')
            for (c++; (c += strcspn(c, "\"\\")) < reader->end && *c == '\\' && c + 1 < reader->end;)
                c += 2;
        *breaks += *c == '\n';
        depth += (*c == '{') - (*c == '}');
        if (depth == 0 && c + 1 < reader->end) {
            *breaks += c[1] == '\n';
            return c + 1;
        }
    }
    return NULL;
}

bool record_reader_next(RecordReader *reader, LogRecord *record, LogRecord *before)
{
    char *end = NULL;
    int64_t breaks = 0;
    do {
        breaks = 0;
        end = reader->framing == FRAMING_LINES  ? find_line_end(reader, &breaks)
              : reader->framing == FRAMING_ROWS ? find_row_end(reader, &breaks)
                                                : find_object_end(reader, &breaks);
    } while (end == NULL && refill(reader));
    *before = reader->last;
    if (end == NULL && reader->next == reader->end)
        return false;
    /* A quote that is never closed must not swallow the rows after it. */
    if (end == NULL)
        end = find_line_end(reader, &breaks);
    if (end == NULL) {
        end = reader->end;
        breaks = 0;
    }
    *record = (LogRecord){reader->next, (size_t)(end - reader->next), reader->line};
    *end = '\0';
    reader->last = *record;
    reader->next = end + (end < reader->end);
    reader->line += breaks;
    return true;
}
