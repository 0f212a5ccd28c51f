#include "assign/sticky_walks.h"

#include "kafka/java_hash.h"

static GArray *walk_topics(const Draft *draft, GCompareDataFunc compare)
{
    const AssignInput *input = draft->input;
    GArray *walk = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(int)), (guint)draft->partition_count);
    guint next = 0;
    g_autofree int *topics = draft_sorted_numbers(input->topic_count, compare, draft);
    for (int i = 0; i < input->topic_count; i++) {
        const TopicExtent extent = input->topics[topics[i]];
        for (int id = extent.first; id < extent.first + extent.count && draft->subscribers[topics[i]] > 0;
             id++)
            g_array_index(walk, int, next++) = id;
    }
    return walk;
}

static int compare_by_subscribers(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    return draft->subscribers[*(const int *)a] - draft->subscribers[*(const int *)b];
}

GArray *walk_by_scarcity(const Draft *draft)
{
    return walk_topics(draft, compare_by_subscribers);
}

/* Orders topics as a hash set of their names does, given that all subscriptions are equal. Topics that
 * share a bucket stay in the order of the subscription. */
static int compare_by_hash(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    const int size = draft_subscription(draft, 0)->topics.count;
    return (int)java_hash_bucket(draft->topic_hashes[*(const int *)a], size) -
           (int)java_hash_bucket(draft->topic_hashes[*(const int *)b], size);
}

/* Returns all members' lists in one new table, and sets where each `starts`. In each list the partitions
 * that have a runner-up come first. */
static int *contested_first(const Draft *draft, const Claims *claims, int *starts)
{
    g_autoptr(GArray) contested = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < claims->ranked->len; i++)
        if (claims->runner_up[g_array_index(claims->ranked, int, i)] != NOBODY)
            g_array_append_val(contested, g_array_index(claims->ranked, int, i));
    draft_hash_order(draft, contested);

    g_autofree int *ends = draft_new_table(draft->member_count);
    int total = 0;
    for (int member = 0; member < draft->member_count; member++) {
        starts[member] = ends[member] = total;
        total += draft_size(draft, member);
    }
    int *lists = draft_new_table(total);
    g_autofree int *list_of = draft_new_table(draft->id_limit);
    for (int member = 0; member < draft->member_count; member++)
        for (int place = 0; place < draft_size(draft, member); place++)
            list_of[draft_at(draft, member, place)] = member;
    for (guint i = 0; i < contested->len; i++) {
        const int partition = g_array_index(contested, int, i);
        if (list_of[partition] != NOBODY)
            lists[ends[list_of[partition]]++] = partition;
    }
    for (int member = 0; member < draft->member_count; member++) {
        const int size = draft_size(draft, member);
        for (int i = 0; i < size; i++) {
            const int partition =
                draft_at(draft, member, draft->behaviour->peels_lists_from_back ? size - 1 - i : i);
            if (claims->runner_up[partition] == NOBODY)
                lists[ends[member]++] = partition;
        }
    }
    return lists;
}

GArray *walk_by_list_length(const Draft *draft, const Claims *claims)
{
    GArray *walk = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree int *starts = draft_new_table(draft->member_count);
    g_autofree int *lists = contested_first(draft, claims, starts);
    int longest = 0;
    for (int member = 0; member < draft->member_count; member++)
        longest = MAX(longest, draft_size(draft, member));
    for (int remaining = longest; remaining > 0; remaining--) {
        for (int rank = draft->member_count - 1; rank >= 0; rank--) {
            const int member = draft->by_id[rank];
            if (draft_size(draft, member) >= remaining)
                g_array_append_val(walk, lists[starts[member] + draft_size(draft, member) - remaining]);
        }
    }
    g_autoptr(GArray) all = walk_topics(draft, compare_by_hash);
    draft_hash_order(draft, all);
    const bool backwards = draft->behaviour->deals_from_last_partition && longest > 0;
    for (guint i = 0; i < all->len; i++) {
        const int partition = g_array_index(all, int, backwards ? all->len - 1 - i : i);
        if (claims->holder[partition] == NOBODY)
            g_array_append_val(walk, partition);
    }
    return walk;
}

/* Whether a list holds a partition that follows this one in its topic, and that the leader does not know. */
static bool precedes_unknown(const Draft *draft, const int *copies, int partition)
{
    const int next_topic = draft->topic_of[partition] + 1;
    const int end =
        next_topic < draft->input->topic_count ? draft->input->topics[next_topic].first : draft->id_limit;
    for (int id = partition + 1; id < end && draft->topic_of[id] == NOBODY; id++)
        if (copies[id] > 0)
            return true;
    return false;
}

/* From 3.0 Kafka ticks the held partitions off against the walk, in step. It never gets past one that is held
 * twice or that the walk lacks, and then takes all the rest for free. */
GArray *walk_unheld(const Draft *draft, const GArray *walk)
{
    GArray *unheld = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(int)), walk->len);
    guint count = 0;
    g_autofree int *copies = draft_count_copies(draft);
    bool stuck = false;
    for (guint i = 0; i < walk->len; i++) {
        const int partition = g_array_index(walk, int, i);
        if (stuck || copies[partition] == 0)
            g_array_index(unheld, int, count++) = partition;
        if (draft->behaviour->paths_share_claims && !stuck)
            stuck = copies[partition] > 1 || precedes_unknown(draft, copies, partition);
    }
    g_array_set_size(unheld, count);
    if (draft->behaviour->shuffles_partitions)
        draft_shuffle(draft, unheld);
    return unheld;
}
