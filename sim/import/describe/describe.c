#include "import/describe/describe.h"

#include "engine/failure.h"
#include "engine/micros.h"
#include "engine/text.h"
#include "engine/units.h"
#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/topics.h"
#include "import/describe/members.h"
#include "import/describe/rows.h"
#include "import/describe/topics.h"
#include "import/settings/placeholders.h"
#include "import/settings/setting.h"
#include "kafka/framework_release.h"
#include "kafka/spelling.h"
#include "scenario/json/json.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

/* A partition's earliest and latest row. Offsets only grow, so the files may come in any order. */
typedef struct PartitionRows {
    const DescribeRow *first;
    const DescribeRow *last;
    int snapshots;
} PartitionRows;

typedef struct DescribedTopic {
    const char *name; /* in the scenario */
    const DescribeRow *row;
    GArray *partitions;
} DescribedTopic;

static void free_topic(void *topic)
{
    g_array_unref(((DescribedTopic *)topic)->partitions);
    g_free(topic);
}

static bool choose_group(Import *import, GArray *rows, GError **error)
{
    const char *wanted = import_wanted_group(import);
    const DescribeRow *chosen = NULL;
    bool has_others = false;
    for (guint i = 0; i < rows->len; i++) {
        const DescribeRow *row = &g_array_index(rows, DescribeRow, i);
        has_others |= chosen != NULL && row->group != NULL && strcmp(row->group, chosen->group) != 0;
        if (row->group != NULL &&
            (chosen == NULL || (g_strcmp0(row->group, wanted) == 0 && strcmp(chosen->group, wanted) != 0)))
            chosen = row;
    }
    if (chosen == NULL)
        return true;
    const char *group = chosen->group;
    const Origin origin = origin_at(chosen->file, chosen->line);
    if (import->options->group != NULL && strcmp(group, import->options->group) != 0)
        return refuse(error, "%s: it has no group %s", origin.file, import->options->group);
    if (has_others && g_strcmp0(group, wanted) != 0)
        note_add(import, WARNING("several-groups", origin, "group.id"),
                 "the table has other groups besides this one; --group NAME chooses");
    setting_take(import, "group.id", &(Resolved){.text = group}, origin, TRUST_SEEN_FROM_OUTSIDE);
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++)
        if (g_array_index(rows, DescribeRow, i).group == NULL ||
            strcmp(g_array_index(rows, DescribeRow, i).group, group) == 0)
            g_array_index(rows, DescribeRow, kept++) = g_array_index(rows, DescribeRow, i);
    g_array_set_size(rows, kept);
    return true;
}

static bool gather_topics(Import *import, const GArray *rows, GHashTable *topics, GError **error)
{
    guint total = 0;
    for (guint i = 0; i < rows->len; i++) {
        const DescribeRow *row = &g_array_index(rows, DescribeRow, i);
        const Origin origin = origin_at(row->file, row->line);
        if (row->topic == NULL)
            continue;
        DescribedTopic *topic = g_hash_table_lookup(topics, row->topic);
        if (topic == NULL) {
            const char *name = topics_add(import, row->topic, &origin, error);
            if (name == NULL)
                return false;
            topic = g_memdup2(&(DescribedTopic){name, row, g_array_new(FALSE, TRUE, sizeof(PartitionRows))},
                              sizeof(DescribedTopic));
            g_hash_table_insert(topics, (void *)row->topic, topic);
        }
        const guint size = MAX(topic->partitions->len, (guint)row->partition + 1);
        total += size - topic->partitions->len;
        if (total > LIMIT_PARTITIONS)
            return refuse_in(error, &origin, "there are more partitions than the limit of %d",
                             LIMIT_PARTITIONS);
        g_array_set_size(topic->partitions, size);
        PartitionRows *partition = &g_array_index(topic->partitions, PartitionRows, row->partition);
        if (row->end == NOT_SHOWN)
            continue;
        if (partition->snapshots++ == 0 || row->end < partition->first->end)
            partition->first = row;
        /* Where nothing was written in between, the later row is the one with less lag. */
        if (partition->last == NULL || row->end > partition->last->end ||
            (row->end == partition->last->end && row->lag <= partition->last->lag))
            partition->last = row;
    }
    return true;
}

static void state_of_topic(Import *import, const DescribedTopic *topic, const char *field, cJSON *value)
{
    g_autofree char *key = g_strdup_printf("topics/%s/%s", topic->name, field);
    fact_state(import, key, value, origin_at(topic->row->file, topic->row->line), TRUST_SEEN_FROM_OUTSIDE);
}

/* The partition's records a second, or NAN if the snapshots cannot tell. */
static double rate_of(const PartitionRows *partition, Micros interval)
{
    if (partition->last == NULL || partition->snapshots < 2)
        return (double)NAN;
    const double span = interval > 0
                            ? (double)interval * (partition->snapshots - 1)
                            : (double)snapshot_time_between(&partition->first->time, &partition->last->time);
    return span > 0 ? (double)(partition->last->end - partition->first->end) * SECOND / span : (double)NAN;
}

static double rounded(double rate)
{
    return round(rate * 1e6) / 1e6;
}

/* What the scenario will say of a key once --set has given it `flag`; NULL if it will say nothing. */
static const char *text_after_flag(const Import *import, const char *key, const char *flag)
{
    return flag == NULL ? fact_text(import, key) : strcmp(flag, "null") != 0 ? flag : NULL;
}

/* A client that cannot be read is refused later, with the scenario. */
static Release client_of_scenario(const Import *import)
{
    const char *name = text_after_flag(import, "client", import->options->client);
    Release client = {0};
    return name != NULL && release_parse(name, &client, NULL) ? client : release_default_client();
}

/* Kafka's word for the value of auto.offset.reset, or NULL if neither --set nor a file gives it. */
static const char *offset_reset(const Import *import)
{
    const char *reset = text_after_flag(import, "auto.offset.reset", import->options->offset_reset);
    return reset != NULL
               ? spelling_kafkas_value(client_of_scenario(import).family, "auto.offset.reset", reset)
               : NULL;
}

static bool resets_to_start(const Import *import)
{
    const char *reset = offset_reset(import);
    if (reset != NULL)
        return text_matches("^(?i:earliest|smallest|beginning)$", reset);
    const char *loop = text_after_flag(import, "framework", import->options->framework);
    ClientSettings defaults = {0};
    settings_set_defaults(client_of_scenario(import), &defaults);
    return defaults.offset_reset == RESET_EARLIEST ||
           (loop != NULL && g_str_has_prefix(loop, framework_facts(FRAMEWORK_CONNECT)->id));
}

/* What becomes of the records of a partition without a committed offset, in Kafka's spelling. */
static const char *fate_of_uncommitted(const Import *import)
{
    const char *reset = offset_reset(import);
    if (reset == NULL)
        return resets_to_start(import)
                   ? "no file gives auto.offset.reset, whose default reads them from the start, so they are "
                     "backlog; if retention has deleted some, set a smaller \"backlog\""
                   : "no file gives auto.offset.reset, whose default skips them, so they are no backlog; if "
                     "you have auto.offset.reset=earliest, import its file too";
    if (resets_to_start(import))
        return "auto.offset.reset reads them from the start, so they are backlog; if retention has deleted "
               "some, set a smaller \"backlog\"";
    if (text_matches("^(?i:latest|largest|end)$", reset))
        return "auto.offset.reset skips them, so they are no backlog";
    if (text_matches("^(?i:none|error)$", reset))
        return "with this auto.offset.reset a real consumer fails there, which is not played; they are no "
               "backlog";
    return "the table does not show how many of them auto.offset.reset would read, so add those to "
           "\"backlog\"";
}

/* The table gives no lag for a partition without a committed offset, or without a log end. */
static void note_missing_lags(Import *import, const DescribedTopic *topic)
{
    const DescribeRow *first = NULL;
    double records = 0;
    int uncommitted = 0;
    int unknown = 0;
    for (guint i = 0; i < topic->partitions->len; i++) {
        const DescribeRow *last = g_array_index(topic->partitions, PartitionRows, i).last;
        unknown += last == NULL;
        if (last == NULL || !last->is_uncommitted || last->end == 0)
            continue;
        first = uncommitted++ == 0 ? last : first;
        records += (double)last->end;
    }
    const char *name = describe_topic_name(import, topic->row);
    if (unknown > 0 && !topic->row->lists_members)
        note_add(import, WARNING("unknown-lag", origin_at(topic->row->file, topic->row->line), NULL),
                 "the table has no log end for %d partition%s of %.249s, so no backlog is taken there",
                 unknown, unknown > 1 ? "s" : "", name);
    if (first == NULL)
        return;
    g_autofree char *outcome =
        spelling_translate(client_of_scenario(import).family, fate_of_uncommitted(import));
    note_add(import, WARNING("no-committed-offset", origin_at(first->file, first->line), "auto.offset.reset"),
             "%.249s has no committed offset in %d partition%s, with up to %s records: %s", name, uncommitted,
             uncommitted > 1 ? "s" : "", units_count(records).text, outcome);
}

/* The backlog is one number where the scenario would spread that just as the table has it, and otherwise a
 * list. */
static void take_backlog(Import *import, const DescribedTopic *topic, bool has_weights)
{
    g_autoptr(cJSON) lags = cJSON_CreateArray();
    double total = 0;
    bool is_even = !has_weights;
    const bool reads_all = resets_to_start(import);
    note_missing_lags(import, topic);
    for (guint i = 0; i < topic->partitions->len; i++) {
        const DescribeRow *last = g_array_index(topic->partitions, PartitionRows, i).last;
        const double lag =
            last != NULL && (reads_all || !last->is_uncommitted) ? (double)MAX(last->lag, 0) : 0;
        cJSON_AddItemToArray(lags, cJSON_CreateNumber(lag));
        is_even &= lag == lags->child->valuedouble;
        total += lag;
    }
    if (total > 0)
        state_of_topic(import, topic, "backlog",
                       is_even ? cJSON_CreateNumber(total) : g_steal_pointer(&lags));
}

/* States what the rows show of the topic. Returns true if its rate lacks only the time between the
 * snapshots. */
static bool take_topic(Import *import, const DescribedTopic *topic, Micros interval)
{
    double total = 0;
    double least = HUGE_VAL;
    double most = 0;
    bool has_two = false;
    for (guint i = 0; i < topic->partitions->len; i++) {
        const PartitionRows *partition = &g_array_index(topic->partitions, PartitionRows, i);
        const double rate = rate_of(partition, interval);
        has_two |= partition->snapshots > 1;
        total += isnan(rate) ? 0 : rate;
        least = fmin(least, rate);
        most = fmax(most, rate);
    }
    state_of_topic(import, topic, "partitions", cJSON_CreateNumber(topic->partitions->len));
    if (isinf(least)) {
        take_backlog(import, topic, false);
        return has_two;
    }
    state_of_topic(import, topic, "rate", cJSON_CreateNumber(rounded(total)));
    g_autoptr(cJSON) weights = cJSON_CreateArray();
    bool is_even = least == most;
    for (guint i = 0; i < topic->partitions->len; i++) {
        const double rate = rate_of(&g_array_index(topic->partitions, PartitionRows, i), interval);
        is_even &= !isnan(rate) || most == 0;
        cJSON_AddItemToArray(weights, cJSON_CreateNumber(isnan(rate) ? 0 : rounded(rate)));
    }
    take_backlog(import, topic, !is_even);
    if (!is_even)
        state_of_topic(import, topic, "weights", g_steal_pointer(&weights));
    return false;
}

static bool read_interval(const char *text, Micros *interval, GError **error)
{
    double length_us = 0;
    if (text == NULL)
        return true;
    if (text[0] == '\0' || g_ascii_isdigit(text[strlen(text) - 1]) ||
        !units_parse_duration(text, &length_us) || length_us < MILLISECOND || length_us > LIMIT_DURATION)
        return refuse(error, "--interval %s: give a duration with its unit, such as 60s", text);
    *interval = (Micros)length_us;
    return true;
}

bool describe_read_files(Import *import, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(DescribeRow));
    g_autoptr(GHashTable) topics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_topic);
    Micros interval = 0;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = files_at(import, i);
        if (file->form == FORM_DESCRIBE && !describe_read_rows(import, file, rows, error))
            return false;
    }
    if (!read_interval(import->options->interval, &interval, error) || !choose_group(import, rows, error))
        return false;
    describe_drop_abandoned_topics(import, rows);
    if (!gather_topics(import, rows, topics, error))
        return false;
    const DescribeRow *undated = NULL;
    bool has_rates = false;
    for (guint i = 0; i < rows->len; i++) {
        const DescribeRow *row = &g_array_index(rows, DescribeRow, i);
        const DescribedTopic *topic = row->topic != NULL ? g_hash_table_lookup(topics, row->topic) : NULL;
        if (topic != NULL && topic->row == row && take_topic(import, topic, interval) && undated == NULL)
            undated = row;
        has_rates |=
            topic != NULL && g_array_index(topic->partitions, PartitionRows, row->partition).snapshots > 1;
    }
    if (interval > 0 && !has_rates)
        return refuse(error, "--interval needs two snapshots of kafka-consumer-groups --describe");
    if (undated != NULL)
        note_add(
            import, WARNING("no-interval", origin_at(undated->file, undated->line), NULL),
            "the snapshots give the rates once the time between them is known; add it, as in --interval 60s");
    if (rows->len > 0)
        describe_take_members(import, rows);
    import->found_consumer |= rows->len > 0;
    return true;
}
