#include "diagnose/clues/gather.h"

#include "diagnose/input/unwrap.h"
#include "diagnose/log_limits.h"
#include "diagnose/phrases/phrase_book.h"
#include "engine/failure.h"
#include "engine/text.h"
#include "import/gc/log.h"
#include "scenario/scenario_limits.h"

#include <string.h>

enum {
    LONGEST_BARE_JSON = 4096,
    FREE_SAMPLES = 20000,
    FREE_SAMPLES_OF_FILE = 50,
    SAMPLE_BYTES = 32 << 10,
    SAMPLES_AT_ONE_PACE = 20000
};

/* A shorter pause lets a heartbeat through that is due in it. */
#define SHORTEST_PAUSE (500 * MILLISECOND)
#define SAMPLE_SPACING (200 * MILLISECOND)

/* One source in one file. A line without a stamp goes on from the last that had one. */
typedef struct LogWriter {
    LogStamp last;
    Micros midnights; /* that its times of day have passed */
    Micros half_days; /* that are added to the stamps of a 12-hour clock */
    Micros sampled_at;
    int streams[2][LOG_CLOCK_COUNT]; /* from 1, by whether they are a broker's */
} LogWriter;

typedef struct Gathering {
    LogEvidence *evidence;
    PhraseBook *book;
    LogFocus focus;
    bool is_crowded;
    guint order;
    int64_t free_samples;
    int64_t samples;
    GString *scratch;

    /* These are of the file that is being read. */
    const LogFile *file;
    Unwrapper *unwrapper;
    GHashTable *writers;
    int64_t read_line; /* of the last record that was unwrapped */
    bool has_unread_export;
    bool is_in_line; /* that record was only a part of a line */
} Gathering;

static const char *intern(Gathering *gathering, LineSlice slice)
{
    if (slice.length == 0)
        return NULL;
    g_string_truncate(gathering->scratch, 0);
    g_string_append_len(gathering->scratch, slice.start, (gssize)slice.length);
    return g_string_chunk_insert_const(gathering->evidence->texts, gathering->scratch->str);
}

/* Each language has its own word for an id that is not set. */
static const char *intern_id(Gathering *gathering, LineSlice slice)
{
    const char *id = intern(gathering, slice);
    return id != NULL && g_strv_contains((const char *const[]){"null", "None", "nil", NULL}, id) ? NULL : id;
}

static int number_in(LineSlice slice)
{
    const gint64 number = slice.start != NULL ? g_ascii_strtoll(slice.start, NULL, 10) : NOT_LOGGED;
    return (int)CLAMP(number, NOT_LOGGED, G_MAXINT - 1);
}

static Micros length_in(LineSlice slice)
{
    return number_in(slice) != NOT_LOGGED ? number_in(slice) * MILLISECOND : NEVER;
}

static LogWriter *writer_of(Gathering *gathering, const LogMessage *message, bool must_have)
{
    g_string_printf(gathering->scratch, "%s/%s", message->source, message->container);
    LogWriter *writer = g_hash_table_lookup(gathering->writers, gathering->scratch->str);
    if (writer == NULL && (must_have || g_hash_table_size(gathering->writers) < LIMIT_LOG_STREAMS / 4)) {
        writer = g_new0(LogWriter, 1);
        g_hash_table_insert(gathering->writers, g_strdup(gathering->scratch->str), writer);
    }
    return writer;
}

/* A layout with hh for HH goes from 12:59 back to 01:00, and from 11:59 at night to 12:00 of the next day.
 * Returns what must be added for such a step. */
static Micros slip_of_clock(Micros before, Micros after)
{
    if (before % DAY / HOUR == 12 && after % DAY / HOUR == 1 && after < before &&
        after + 12 * HOUR - before > 0 && after + 12 * HOUR - before < HOUR)
        return 12 * HOUR;
    return before % DAY / HOUR == 11 && after % DAY / HOUR == 12 && ABS(after - DAY - before) < 10 * MINUTE
               ? -DAY
               : 0;
}

static void note_stamp(LogWriter *writer, LogStamp stamp)
{
    const bool is_unzoned = stamp.clock == CLOCK_LOCAL || stamp.clock == CLOCK_OF_DAY;
    if (is_unzoned && stamp.clock == writer->last.clock)
        writer->half_days += slip_of_clock(writer->last.at - writer->half_days -
                                               (stamp.clock == CLOCK_OF_DAY ? writer->midnights : 0),
                                           stamp.at);
    stamp.at += is_unzoned ? writer->half_days : 0;
    if (stamp.clock == CLOCK_OF_DAY) {
        if (writer->last.clock == CLOCK_OF_DAY)
            writer->midnights = micros_nearest(writer->last.at - stamp.at, DAY);
        stamp.at += writer->midnights;
    }
    /* A collector's stamp in whole seconds must not put a message's later lines before its first. */
    const bool is_same_second = !stamp.has_fraction && stamp.clock == writer->last.clock &&
                                stamp.at == writer->last.at - writer->last.at % SECOND;
    if (stamp.clock != CLOCK_NONE && !is_same_second)
        writer->last = stamp;
}

static Clue begin_clue(Gathering *gathering, LogWriter *writer, const LogMessage *message, bool is_brokers)
{
    GArray *streams = gathering->evidence->streams;
    int *number = &writer->streams[is_brokers][writer->last.clock];
    if (*number == 0) {
        const LogStream stream = {gathering->file,
                                  g_string_chunk_insert_const(gathering->evidence->texts, message->source),
                                  message->is_pod, is_brokers, .clock = writer->last.clock};
        *number = (int)g_array_append_val(streams, stream)->len;
    }
    return (Clue){.stream = *number - 1,
                  .line = gathering->read_line,
                  .at = writer->last.at,
                  .generation = NOT_LOGGED,
                  .count = NOT_LOGGED,
                  .session = NEVER,
                  .interval = NEVER,
                  .elapsed = NEVER,
                  .life = NOT_LOGGED,
                  .round = NOT_LOGGED};
}

static void keep_clue(Gathering *gathering, Clue clue)
{
    clue.order = gathering->order++;
    g_array_append_val(gathering->evidence->clues, clue);
}

static void take_partition(void *context, LineSlice topic, int64_t number)
{
    Gathering *gathering = context;
    if (number < LIMIT_LOG_PARTITION_NUMBER && topic.length <= LIMIT_NAME_LENGTH)
        g_array_append_vals(gathering->evidence->partitions,
                            &(NamedPartition){intern(gathering, topic), (int)number}, 1);
}

static void fill_clue(Gathering *gathering, const PhraseMatch *match, Clue *clue)
{
    const LineSlice *parts = match->parts;
    clue->known = match->known;
    clue->motive = match->motive;
    clue->family = match->family;
    clue->is_family_sure = match->is_family_sure;
    clue->is_marked = match->is_marked;
    clue->is_frameworks = match->vocabulary->framework != FRAMEWORK_NONE;
    clue->group = intern(gathering, parts[PART_GROUP]);
    clue->client = intern(gathering, parts[PART_CLIENT]);
    clue->instance = intern_id(gathering, parts[PART_INSTANCE]);
    clue->member_id = intern_id(gathering, parts[PART_MEMBER]);
    clue->protocol = match->setting != NULL ? match->setting : intern_id(gathering, parts[PART_PROTOCOL]);
    clue->word = intern(gathering, parts[PART_WORD]);
    clue->generation = number_in(parts[PART_GENERATION]);
    clue->count = number_in(parts[PART_COUNT]);
    clue->session = length_in(parts[PART_SESSION]);
    clue->interval = length_in(parts[PART_INTERVAL]);
    clue->elapsed = length_in(parts[PART_ELAPSED]);
    clue->first_item = gathering->evidence->partitions->len;
    phrase_book_read_partitions(gathering->book, match, take_partition, gathering);
    clue->partition_count = gathering->evidence->partitions->len - clue->first_item;
}

/* A coordinator's word on a member comes before the rebalance that it sets off. */
static void keep_known(Gathering *gathering, const PhraseMatch *match, Clue clue)
{
    const KnownLine *known = match->known;
    const bool is_of_member = clue_is_coordinators(known->also);
    const LineSlice list = match->parts[PART_MEMBERS];
    g_autofree char *listed = g_strndup(list.start, list.length);
    g_auto(GStrv) ids = g_strsplit(listed != NULL ? listed : "", ", ", -1);
    for (int i = 0; i == 0 || (listed != NULL && ids[i] != NULL); i++) {
        if (listed != NULL)
            clue.member_id = intern(gathering, (LineSlice){ids[i], strlen(ids[i])});
        clue.kind = is_of_member ? known->also : known->kind;
        keep_clue(gathering, clue);
    }
    clue.kind = is_of_member ? known->kind : known->also;
    if (clue.kind != CLUE_NONE)
        keep_clue(gathering, clue);
}

/* Without dates, a stretch comes again every day, and so needs both its ends. */
static bool is_near_stretch(const LogFocus *focus, LogClock clock, Micros at)
{
    const Micros from = focus->from.month_first;
    const Micros to = focus->to.month_first;
    if (clock == CLOCK_NONE)
        return true;
    if (clock != CLOCK_OF_DAY && (from == NEVER || focus->from.has_date) &&
        (to == NEVER || focus->to.has_date))
        return (from == NEVER || at >= from - STRETCH_MARGIN) && (to == NEVER || at <= to + STRETCH_MARGIN);
    if (from == NEVER || to == NEVER || (focus->from.has_date && focus->to.has_date && to - from >= DAY))
        return true;
    return ((at - from + STRETCH_MARGIN) % DAY + DAY) % DAY <=
           ((to - from) % DAY + DAY) % DAY + 2 * STRETCH_MARGIN;
}

/* What a process logs as it starts holds for as long as it runs. */
static bool is_crowded_out(Gathering *gathering, ClueKind kind, const char *group, LogStamp stamp)
{
    if (!gathering->is_crowded || kind < CLUE_STARTED)
        return false;
    if (gathering->focus.group != NULL && group != NULL && group != gathering->focus.group)
        return true;
    const bool is_far = !is_near_stretch(&gathering->focus, stamp.clock, stamp.at);
    gathering->evidence->is_narrowed |= is_far;
    return is_far;
}

/* The lines that were kept so far must pass the same test as later ones, or the history would have a hole. */
static void begin_crowding(Gathering *gathering)
{
    LogEvidence *evidence = gathering->evidence;
    gathering->is_crowded = true;
    for (guint i = 0; i < evidence->clues->len; i++) {
        Clue *clue = evidence_clue(evidence, i);
        const LogStamp stamp = {evidence_stream(evidence, clue->stream)->clock, .at = clue->at};
        if (is_crowded_out(gathering, clue->kind, NULL, stamp))
            clue->stream = NO_STREAM;
    }
    evidence_drop_clues(evidence);
}

/* An export that is one line of JSON, in a shape that is not known, would be taken for a single message. */
static bool is_unread_export(Gathering *gathering, const char *line)
{
    if ((line[0] != '{' && !g_str_has_prefix(line, "[{") && !g_str_has_prefix(line, "[[")) ||
        strcspn(line, "\t") < LONGEST_BARE_JSON)
        return false;
    if (!gathering->has_unread_export)
        g_ptr_array_add(
            gathering->evidence->warnings,
            g_strdup_printf(
                "passed over %s:%" G_GINT64_FORMAT
                ": it is JSON in which no field is known as the message; save one message on each line",
                gathering->file->name, gathering->read_line));
    return gathering->has_unread_export = true;
}

/* Returns false if the line is the application's own. */
static bool read_message_line(Gathering *gathering, const LogMessage *message, const char *line)
{
    PhraseMatch match;
    GcLinePause pause;
    if (phrase_book_read(gathering->book, line, &match)) {
        LogWriter *writer = writer_of(gathering, message, true);
        if (match.known->kind == CLUE_NONE ||
            (match.known->kind == CLUE_JOINED && match.parts[PART_GENERATION].start != NULL &&
             number_in(match.parts[PART_GENERATION]) < 0) ||
            is_unread_export(gathering, line) ||
            is_crowded_out(gathering, match.known->kind, intern(gathering, match.parts[PART_GROUP]),
                           writer->last))
            return false;
        Clue clue = begin_clue(gathering, writer, message, match.vocabulary == &BROKER_LINES);
        clue.digest = g_str_hash(line);
        fill_clue(gathering, &match, &clue);
        keep_known(gathering, &match, clue);
        return true;
    }
    if (!text_contains_any(line, GC_PAUSE_SIGNS) || !gc_line_read_pause(line, &pause) ||
        pause.length < SHORTEST_PAUSE)
        return false;
    Clue clue = begin_clue(gathering, writer_of(gathering, message, true), message, false);
    clue.kind = CLUE_GC_PAUSE;
    clue.digest = g_str_hash(line);
    clue.at += pause.from_stamp + pause.length;
    clue.elapsed = pause.length;
    clue.interval = pause.uptime != NEVER ? pause.uptime + pause.from_stamp + pause.length : NEVER;
    /* The stamp of an earlier line says nothing of when a pause ended. */
    clue.count = message->stamp.clock != CLOCK_NONE;
    keep_clue(gathering, clue);
    return true;
}

static void read_record(Gathering *gathering, const LogRecord *record, bool may_be_known)
{
    if (record->text == NULL || record->length == 0)
        return;
    const LogMessage message = unwrap_record(gathering->unwrapper, record, may_be_known);
    gathering->read_line = record->line;
    gathering->is_in_line = message.text == NULL;
    LogWriter *writer = message.text != NULL ? writer_of(gathering, &message, false) : NULL;
    if (writer != NULL)
        note_stamp(writer, message.stamp);
    bool is_known = false;
    for (Lines lines = {.rest = message.text}; may_be_known && message.text != NULL && lines_next(&lines);)
        is_known |= read_message_line(gathering, &message, lines.line);
    if (is_known || writer == NULL ||
        (may_be_known && gathering->is_crowded && gathering->samples > SAMPLES_AT_ONE_PACE) ||
        message.stamp.clock == CLOCK_NONE || ABS(writer->last.at - writer->sampled_at) < SAMPLE_SPACING ||
        gathering->evidence->streams->len >= LIMIT_LOG_STREAMS / 2)
        return;
    writer->sampled_at = writer->last.at;
    gathering->samples++;
    keep_clue(gathering, begin_clue(gathering, writer, &message, false));
}

static bool is_within_limits(const Gathering *gathering, GError **error)
{
    const LogEvidence *evidence = gathering->evidence;
    if (evidence->streams->len > LIMIT_LOG_STREAMS)
        return refuse(
            error, "%s:%" G_GINT64_FORMAT ": the logs have more pods than the limit of %s; give fewer files",
            gathering->file->name, gathering->read_line, units_count(LIMIT_LOG_STREAMS).text);
    if (evidence->clues->len - gathering->samples <= LIMIT_LOG_CLUES &&
        evidence->partitions->len <= LIMIT_LOG_PARTITION_MENTIONS)
        return true;
    return refuse(
        error,
        "%s:%" G_GINT64_FORMAT ": the logs pass the limit of %s lines about groups, or of %s partitions "
        "in them; choose one group with --group, a shorter stretch with both --from and --to, or fewer files",
        gathering->file->name, gathering->read_line, units_count(LIMIT_LOG_CLUES).text,
        units_count(LIMIT_LOG_PARTITION_MENTIONS).text);
}

/* The record before a known one is always read: it may have the stamp of a stack trace, or be the last before
 * a pause. */
static bool read_records(Gathering *gathering, RecordReader *reader, GError **error)
{
    LogRecord record = {0};
    LogRecord before = {0};
    size_t unsampled = 0;
    gathering->free_samples += FREE_SAMPLES_OF_FILE;
    while (record_reader_next(reader, &record, &before)) {
        const bool may_be_known =
            phrase_book_may_know(gathering->book, record.text, record.length) || gathering->is_in_line;
        unsampled += record.length;
        if (!may_be_known && gathering->free_samples <= 0 &&
            unsampled < (size_t)SAMPLE_BYTES << gathering->samples / SAMPLES_AT_ONE_PACE)
            continue;
        if (may_be_known && before.line > gathering->read_line)
            read_record(gathering, &before, false);
        gathering->free_samples -= gathering->free_samples > 0;
        unsampled = 0;
        read_record(gathering, &record, may_be_known);
        if (!gathering->is_crowded && gathering->order - gathering->samples > CROWD_OF_LOG_CLUES)
            begin_crowding(gathering);
        if (!is_within_limits(gathering, error))
            return false;
    }
    if (before.line > gathering->read_line)
        read_record(gathering, &before, false);
    gathering->evidence->lines += record.line;
    return true;
}

static bool read_log_file(Gathering *gathering, const LogFile *file, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(RecordReader) reader = record_reader_open(file, &failure);
    if (reader == NULL && file->is_in_folder)
        g_ptr_array_add(gathering->evidence->warnings, g_strconcat("passed over ", failure->message, NULL));
    else if (reader == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    if (reader == NULL)
        return file->is_in_folder;
    g_autoptr(Unwrapper) unwrapper = unwrapper_new(record_reader_columns(reader));
    g_autoptr(GHashTable) writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gathering->file = file;
    gathering->unwrapper = unwrapper;
    gathering->writers = writers;
    gathering->read_line = 0;
    gathering->is_in_line = gathering->has_unread_export = false;
    if (!read_records(gathering, reader, error))
        return false;
    if (record_reader_flaw(reader) != NULL)
        g_ptr_array_add(gathering->evidence->warnings,
                        g_strdup_printf("%s: %s", file->name, record_reader_flaw(reader)));
    return true;
}

bool evidence_gather(LogEvidence *evidence, LogFocus focus, GError **error)
{
    g_autoptr(PhraseBook) book = phrase_book_new();
    g_autoptr(GString) scratch = g_string_new("");
    focus.group = focus.group != NULL ? g_string_chunk_insert_const(evidence->texts, focus.group) : NULL;
    Gathering gathering = {evidence, book, focus, .free_samples = FREE_SAMPLES, .scratch = scratch};
    for (guint i = 0; i < evidence->files->len; i++)
        if (!read_log_file(&gathering, evidence->files->pdata[i], error))
            return false;
    return true;
}
