#include "import/describe/topics.h"

#include "engine/text.h"
#include "import/core/files.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"

/* The topics in which a member holds a partition, or whose committed offsets move between snapshots. */
static GHashTable *topics_in_use(const GArray *rows)
{
    GHashTable *in_use = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const DescribeRow *row = &g_array_index(rows, DescribeRow, i);
        if (row->topic != NULL && row->member != NULL)
            g_hash_table_add(in_use, (void *)row->topic);
        if (row->topic == NULL || row->member != NULL || row->end == NOT_SHOWN || row->lag < 0)
            continue;
        char *name = g_strdup_printf("%s-%d", row->topic, row->partition);
        const DescribeRow *before = g_hash_table_lookup(earlier, name);
        if (before != NULL && before->end - before->lag != row->end - row->lag)
            g_hash_table_add(in_use, (void *)row->topic);
        g_hash_table_insert(earlier, name, (void *)row);
    }
    return in_use;
}

/* A table shows all that the group reads if it has owners, and was not printed in a rebalance. Kafka warns of
 * one on standard error, which is often not saved, but a topic that is only partly owned shows it too. */
static bool is_settled(const DescribeRow *first, const DescribeRow *end)
{
    g_autoptr(GHashTable) owned = g_hash_table_new(g_str_hash, g_str_equal);
    for (const DescribeRow *row = first; row < end; row++)
        if (row->topic != NULL && row->member != NULL)
            g_hash_table_add(owned, (void *)row->topic);
    for (const DescribeRow *row = first; row < end; row++)
        if (row->is_rebalancing ||
            (row->topic != NULL && row->member == NULL && g_hash_table_contains(owned, row->topic)))
            return false;
    return g_hash_table_size(owned) > 0;
}

static bool has_settled_table(const GArray *rows)
{
    for (guint from = 0, until = 0; from < rows->len; from = until) {
        const DescribeRow *first = &g_array_index(rows, DescribeRow, from);
        while (until < rows->len && g_array_index(rows, DescribeRow, until).table == first->table)
            until++;
        if (is_settled(first, first + (until - from)))
            return true;
    }
    return false;
}

const char *describe_topic_name(Import *import, const DescribeRow *row)
{
    return text_consists_of(row->topic, TEXT_NAME) && secrets_allow_name(import, row->topic) ? row->topic
                                                                                             : "this topic";
}

static void note_unowned(Import *import, const DescribeRow *row, bool is_abandoned)
{
    const Origin origin = origin_at(row->file, row->line);
    if (is_abandoned)
        note_add(
            import, WARNING("abandoned-topic", origin, NULL),
            "no member holds a partition of %.249s, so the group has only old offsets for it; it is left out",
            describe_topic_name(import, row));
    else
        note_add(
            import, WARNING("unowned-topic", origin, NULL),
            "no member holds a partition of %.249s, but the group is rebalancing or empty, so it is kept; a "
            "table of the stable group would show whether it is still read",
            describe_topic_name(import, row));
}

/* Kafka keeps a topic's offsets for days after the group has stopped reading it, and lists them with a lag
 * that only grows. */
void describe_drop_abandoned_topics(Import *import, GArray *rows)
{
    g_autoptr(GHashTable) in_use = topics_in_use(rows);
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    const bool is_shown = has_settled_table(rows);
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        const DescribeRow row = g_array_index(rows, DescribeRow, i);
        const bool is_unowned = row.topic != NULL && g_hash_table_size(in_use) > 0 &&
                                !g_hash_table_contains(in_use, row.topic) &&
                                !g_hash_table_contains(import->topic_names, row.topic);
        if (is_unowned && g_hash_table_add(noted, (void *)row.topic))
            note_unowned(import, &row, is_shown);
        if (!is_unowned || !is_shown)
            g_array_index(rows, DescribeRow, kept++) = row;
    }
    g_array_set_size(rows, kept);
}
