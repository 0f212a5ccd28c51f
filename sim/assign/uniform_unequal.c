#include "assign/uniform_unequal.h"

enum { MOST_ROUNDS = 16 };

typedef struct Leveller {
    Draft *draft;
    int *holder;     /* by partition id */
    int *load;       /* by member */
    int *hash_rank;  /* by member */
    GArray **queues; /* by topic: its subscribers; lightest first while the topic is being worked on */
    int *highest;    /* by member: the last partition that it has of that topic, or NOBODY */
    int *next_lower; /* by partition id: the one before it of the same member and topic */
} Leveller;

/* The members at one end of a queue that share a load. They take turns, and when all have had theirs the
 * level has moved by one, and those that were at that level already join in. */
typedef struct Tier {
    int level;
    int edge; /* where it ends towards the middle of the queue */
    int turn;
    int end; /* of the heavy tier: members from here on have nothing left to give */
} Tier;

static int compare_loads(const void *a, const void *b, void *context)
{
    const Leveller *leveller = context;
    const int left = *(const int *)a;
    const int right = *(const int *)b;
    const int by_load = leveller->load[left] - leveller->load[right];
    return by_load != 0 ? by_load : leveller->hash_rank[left] - leveller->hash_rank[right];
}

/* Topics with the most partitions for each subscriber come first, and then those with the fewest
 * subscribers. */
static int compare_topics(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    const int left = *(const int *)a;
    const int right = *(const int *)b;
    if (draft->subscribers[left] == 0 || draft->subscribers[right] == 0)
        return draft->subscribers[left] - draft->subscribers[right];
    const int64_t lead = (int64_t)draft->input->topics[left].count * draft->subscribers[right] -
                         (int64_t)draft->input->topics[right].count * draft->subscribers[left];
    return lead != 0 ? (lead < 0) - (lead > 0) : draft->subscribers[left] - draft->subscribers[right];
}

static int load_at(const Leveller *leveller, const GArray *queue, int place)
{
    return leveller->load[g_array_index(queue, int, place)];
}

/* Sorts the queue, and returns its light tier just before the first turn. */
static Tier line_up(Leveller *leveller, GArray *queue)
{
    g_array_sort_with_data(queue, compare_loads, leveller);
    return (Tier){.level = load_at(leveller, queue, 0) - 1};
}

static int next_taker(const Leveller *leveller, const GArray *queue, Tier *light)
{
    if (light->turn == light->edge) {
        light->level++;
        light->turn = 0;
        while (light->edge < (int)queue->len && load_at(leveller, queue, light->edge) == light->level)
            light->edge++;
    }
    return g_array_index(queue, int, light->turn++);
}

/* A member whose load is all of other topics leaves the tier. It returns NOBODY when the queue is used up. */
static int next_giver(const Leveller *leveller, GArray *queue, Tier *heavy)
{
    while (heavy->end > 0) {
        if (heavy->turn == heavy->edge) {
            heavy->level =
                heavy->end == heavy->edge ? load_at(leveller, queue, heavy->edge - 1) : heavy->level - 1;
            heavy->turn = heavy->end;
            while (heavy->edge > 0 && load_at(leveller, queue, heavy->edge - 1) == heavy->level)
                heavy->edge--;
        }
        const int member = g_array_index(queue, int, --heavy->turn);
        if (leveller->highest[member] != NOBODY)
            return member;
        g_array_index(queue, int, heavy->turn) = g_array_index(queue, int, --heavy->end);
        g_array_index(queue, int, heavy->end) = member;
    }
    return NOBODY;
}

static void hand_over(Leveller *leveller, int partition, int to)
{
    if (leveller->holder[partition] != NOBODY)
        leveller->load[leveller->holder[partition]]--;
    leveller->holder[partition] = to;
    leveller->load[to]++;
}

static void deal_free_partitions(Leveller *leveller, int topic)
{
    const TopicExtent extent = leveller->draft->input->topics[topic];
    Tier light = {0};
    for (int id = extent.first; id < extent.first + extent.count; id++) {
        if (leveller->holder[id] != NOBODY)
            continue;
        if (light.edge == 0)
            light = line_up(leveller, leveller->queues[topic]);
        hand_over(leveller, id, next_taker(leveller, leveller->queues[topic], &light));
    }
}

/* Whether a member that has a partition of the topic is two or more above its lightest subscriber. It also
 * fills `highest` and `next_lower` for the topic. */
static bool is_uneven(Leveller *leveller, int topic)
{
    const TopicExtent extent = leveller->draft->input->topics[topic];
    const GArray *queue = leveller->queues[topic];
    int least = INT_MAX;
    int most = 0;
    for (int place = 0; place < (int)queue->len; place++) {
        leveller->highest[g_array_index(queue, int, place)] = NOBODY;
        least = MIN(least, load_at(leveller, queue, place));
    }
    for (int id = extent.first; id < extent.first + extent.count; id++) {
        leveller->next_lower[id] = leveller->highest[leveller->holder[id]];
        leveller->highest[leveller->holder[id]] = id;
        most = MAX(most, leveller->load[leveller->holder[id]]);
    }
    return most - least > 1;
}

/* Returns whether a partition moved. */
static bool level_topic(Leveller *leveller, int topic)
{
    if (!is_uneven(leveller, topic))
        return false;
    GArray *queue = leveller->queues[topic];
    const int count = (int)queue->len;
    Tier light = line_up(leveller, queue);
    Tier heavy = {
        .level = load_at(leveller, queue, count - 1) + 1, .edge = count, .turn = count, .end = count};
    for (bool moved = false;; moved = true) {
        const int giver = next_giver(leveller, queue, &heavy);
        const int taker = next_taker(leveller, queue, &light);
        if (giver == NOBODY || heavy.level - light.level <= 1)
            return moved;
        const int partition = leveller->highest[giver];
        leveller->highest[giver] = leveller->next_lower[partition];
        hand_over(leveller, partition, taker);
    }
}

/* Goes round the topics, and stops on coming back to the last one in which something moved. */
static void level_topics(Leveller *leveller, const int *order)
{
    const Draft *draft = leveller->draft;
    int last_moved = NOBODY;
    for (int step = 0; step < MOST_ROUNDS * draft->input->topic_count; step++) {
        const int topic = order[step % draft->input->topic_count];
        if (topic == last_moved)
            return;
        if (draft->subscribers[topic] > 1 && (level_topic(leveller, topic) || last_moved == NOBODY))
            last_moved = topic;
    }
}

void assign_uniform_unequal(Draft *draft, int *holder)
{
    const int topic_count = draft->input->topic_count;
    const int id_limit = draft->id_limit;
    g_autofree int *load = g_new0(int, (size_t)draft->member_count);
    g_autofree int *hash_rank = draft_new_table(draft->member_count);
    g_autofree int *highest = draft_new_table(draft->member_count);
    g_autofree int *next_lower = draft_new_table(id_limit);
    g_autoptr(GPtrArray) queues = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int topic = 0; topic < topic_count; topic++)
        g_ptr_array_add(queues,
                        g_array_sized_new(FALSE, FALSE, sizeof(int), (guint)draft->subscribers[topic]));
    Leveller leveller = {draft, holder, load, hash_rank, (GArray **)queues->pdata, highest, next_lower};
    for (int rank = 0; rank < draft->member_count; rank++) {
        const TopicSet *topics = &draft_subscription(draft, draft->by_hash[rank])->topics;
        hash_rank[draft->by_hash[rank]] = rank;
        for (int i = 0; i < topics->count; i++)
            g_array_append_val(leveller.queues[topics->topics[i]], draft->by_hash[rank]);
    }
    for (int id = 0; id < id_limit; id++)
        if (holder[id] != NOBODY)
            load[holder[id]]++;

    g_autofree int *order = draft_sorted_numbers(topic_count, compare_topics, draft);
    for (int i = 0; i < topic_count; i++)
        if (draft->subscribers[order[i]] > 0)
            deal_free_partitions(&leveller, order[i]);
    level_topics(&leveller, order);
    for (int id = 0; id < id_limit; id++)
        if (holder[id] != NOBODY)
            draft_give(draft, holder[id], id);
}
