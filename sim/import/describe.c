/* From snapshots of a group to its topics, members, backlog and rates. */
#include "import/describe.h"

#include "import/readers.h"
#include "import/setting.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

/* A partition's earliest and latest row. Offsets only grow, so the files may come in any order. */
typedef struct Partition {
    const Row *first;
    const Row *last;
    int snapshots;
} Partition;

typedef struct Topic {
    const char *name; /* in the scenario */
    const Row *row;
    GArray *partitions;
} Topic;

static void free_topic(void *topic)
{
    g_array_unref(((Topic *)topic)->partitions);
    g_free(topic);
}

static bool choose_group(Import *import, GArray *rows, GError **error)
{
    const char *wanted = import_wanted_group(import);
    const Row *chosen = NULL;
    bool has_others = false;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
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
        if (g_array_index(rows, Row, i).group == NULL ||
            strcmp(g_array_index(rows, Row, i).group, group) == 0)
            g_array_index(rows, Row, kept++) = g_array_index(rows, Row, i);
    g_array_set_size(rows, kept);
    return true;
}

static bool gather(Import *import, const GArray *rows, GHashTable *topics, GError **error)
{
    guint total = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        const Origin origin = origin_at(row->file, row->line);
        if (row->topic == NULL)
            continue;
        Topic *topic = g_hash_table_lookup(topics, row->topic);
        if (topic == NULL) {
            const char *name = import_add_topic(import, row->topic, &origin, error);
            if (name == NULL)
                return false;
            topic =
                g_memdup2(&(Topic){name, row, g_array_new(FALSE, TRUE, sizeof(Partition))}, sizeof(Topic));
            g_hash_table_insert(topics, (void *)row->topic, topic);
        }
        const guint size = MAX(topic->partitions->len, (guint)row->partition + 1);
        total += size - topic->partitions->len;
        if (total > LIMIT_PARTITIONS)
            return refuse_in(error, &origin, "there are more partitions than the limit of %d",
                             LIMIT_PARTITIONS);
        g_array_set_size(topic->partitions, size);
        Partition *partition = &g_array_index(topic->partitions, Partition, row->partition);
        if (row->end == UNKNOWN)
            continue;
        if (partition->snapshots++ == 0 || row->end < partition->first->end)
            partition->first = row;
        if (partition->last == NULL || row->end >= partition->last->end)
            partition->last = row;
    }
    return true;
}

static void state(Import *import, const Topic *topic, const char *field, cJSON *value)
{
    g_autofree char *key = g_strdup_printf("topics/%s/%s", topic->name, field);
    fact_state(import, key, value, origin_at(topic->row->file, topic->row->line), TRUST_SEEN_FROM_OUTSIDE);
}

/* NAN if it cannot be told. */
static double rate_of(const Partition *partition, Micros interval)
{
    if (partition->last == NULL || partition->snapshots < 2)
        return (double)NAN;
    const bool is_dated = partition->first->time != 0 && partition->last->time != 0;
    const double span = interval > 0 ? (double)interval * (partition->snapshots - 1)
                        : is_dated   ? fabs((double)(partition->last->time - partition->first->time))
                                     : 0;
    return span > 0 ? (double)(partition->last->end - partition->first->end) * SECOND / span : (double)NAN;
}

static double rounded(double rate)
{
    return round(rate * 1e6) / 1e6;
}

/* True if it lacks only the time between snapshots. */
static bool take_topic(Import *import, const Topic *topic, Micros interval)
{
    double backlog = 0;
    double total = 0;
    double least = HUGE_VAL;
    double most = 0;
    bool has_two = false;
    for (guint i = 0; i < topic->partitions->len; i++) {
        const Partition *partition = &g_array_index(topic->partitions, Partition, i);
        const double rate = rate_of(partition, interval);
        backlog += partition->last != NULL ? (double)MAX(partition->last->lag, 0) : 0;
        has_two |= partition->snapshots > 1;
        total += isnan(rate) ? 0 : rate;
        least = fmin(least, rate);
        most = fmax(most, rate);
    }
    state(import, topic, "partitions", cJSON_CreateNumber(topic->partitions->len));
    if (backlog > 0)
        state(import, topic, "backlog", cJSON_CreateNumber(backlog));
    if (isinf(least))
        return has_two;
    state(import, topic, "rate", cJSON_CreateNumber(rounded(total)));
    g_autoptr(cJSON) weights = cJSON_CreateArray();
    bool is_even = least == most;
    for (guint i = 0; i < topic->partitions->len; i++) {
        const double rate = rate_of(&g_array_index(topic->partitions, Partition, i), interval);
        is_even &= !isnan(rate) || most == 0;
        cJSON_AddItemToArray(weights, cJSON_CreateNumber(isnan(rate) ? 0 : rounded(rate)));
    }
    if (!is_even)
        state(import, topic, "weights", g_steal_pointer(&weights));
    return false;
}

/* Those of the last table: a snapshot ends where one of its partitions comes again. */
static void take_members(Import *import, const GArray *rows)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    const Row *first = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        g_autofree char *name =
            row->topic != NULL ? g_strdup_printf("%s-%d", row->topic, row->partition) : NULL;
        if (name != NULL && g_hash_table_contains(seen, name)) {
            g_hash_table_remove_all(seen);
            g_hash_table_remove_all(members);
        }
        if (name != NULL)
            g_hash_table_add(seen, g_steal_pointer(&name));
        if (row->member != NULL && g_hash_table_add(members, (void *)row->member) &&
            g_hash_table_size(members) == 1)
            first = row;
    }
    if (g_hash_table_size(members) > 0 && first != NULL)
        fact_state(import, "count",
                   cJSON_CreateNumber(ceil(g_hash_table_size(members) / fact_number(import, "threads", 1))),
                   origin_at(first->file, first->line), TRUST_SEEN_FROM_OUTSIDE);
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

bool describes_read(Import *import, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_autoptr(GHashTable) topics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_topic);
    Micros interval = 0;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = import->files->pdata[i];
        if (file->form == FORM_DESCRIBE && !describe_read_rows(file, rows, error))
            return false;
    }
    if (!read_interval(import->options->interval, &interval, error) || !choose_group(import, rows, error) ||
        !gather(import, rows, topics, error))
        return false;
    const Row *undated = NULL;
    bool has_rates = false;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        const Topic *topic = row->topic != NULL ? g_hash_table_lookup(topics, row->topic) : NULL;
        if (topic != NULL && topic->row == row && take_topic(import, topic, interval) && undated == NULL)
            undated = row;
        has_rates |=
            topic != NULL && g_array_index(topic->partitions, Partition, row->partition).snapshots > 1;
    }
    if (interval > 0 && !has_rates)
        return refuse(error, "--interval needs two snapshots of kafka-consumer-groups --describe");
    if (undated != NULL)
        note_add(
            import, WARNING("no-interval", origin_at(undated->file, undated->line), NULL),
            "the snapshots give the rates once the time between them is known; add it, as in --interval 60s");
    take_members(import, rows);
    import->found_consumer |= rows->len > 0;
    return true;
}
