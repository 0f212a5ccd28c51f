/* The general sticky algorithm (KIP-54): free partitions go to the shortest lists, and then partitions move
 * from long lists to short ones. It moves copies and never deletes one, so a double claim survives it. */
#include "assign/sticky.h"

#include <stdlib.h>

typedef struct Balancer {
    Draft *draft;
    Claims *claims;
    GSequence *by_size; /* of members: shortest list first, then lowest id */
    GSequenceIter **places;
    int *origin; /* by partition id: its holder before any move */
} Balancer;

static int compare_sizes(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    int left = GPOINTER_TO_INT(a);
    int right = GPOINTER_TO_INT(b);
    int by_size = draft_size(draft, left) - draft_size(draft, right);
    return by_size != 0 ? by_size : draft->id_rank[left] - draft->id_rank[right];
}

static int compare_by_subscribers(const void *a, const void *b, void *context)
{
    const int *subscribers = context;
    return subscribers[*(const int *)a] - subscribers[*(const int *)b];
}

/* Partitions that few members can take come first. */
static GArray *walk_by_scarcity(const Draft *draft)
{
    const AssignInput *input = draft->input;
    GArray *walk = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree int *topics =
        draft_sorted_numbers(input->topic_count, compare_by_subscribers, draft->subscribers);
    for (int i = 0; i < input->topic_count; i++) {
        const TopicExtent extent = input->topics[topics[i]];
        for (int id = extent.first; id < extent.first + extent.count && draft->subscribers[topics[i]] > 0;
             id++)
            g_array_append_val(walk, id);
    }
    return walk;
}

static int compare_contested_first(const void *a, const void *b, void *context)
{
    const int *runner_up = context;
    return (runner_up[*(const int *)a] == NOBODY) - (runner_up[*(const int *)b] == NOBODY);
}

/* Peels the lists from the front, always the longest that remains (of equals, the highest id). */
static GArray *walk_by_list_length(const Draft *draft, const Claims *claims)
{
    GArray *walk = g_array_new(FALSE, FALSE, sizeof(int));
    int longest = 0;
    for (int member = 0; member < draft->member_count; member++) {
        g_array_sort_with_data(draft->lists[member], compare_contested_first, claims->runner_up);
        longest = MAX(longest, draft_size(draft, member));
    }
    for (int remaining = longest; remaining > 0; remaining--) {
        for (int rank = draft->member_count - 1; rank >= 0; rank--) {
            int size = draft_size(draft, draft->by_id[rank]);
            if (size >= remaining)
                g_array_append_val(walk,
                                   g_array_index(draft->lists[draft->by_id[rank]], int, size - remaining));
        }
    }
    for (int id = 0; id < draft->id_limit; id++)
        if (draft->topic_of[id] != NOBODY && claims->holder[id] == NOBODY)
            g_array_append_val(walk, id);
    return walk;
}

static int shortest_eligible(const Balancer *balancer, int partition)
{
    GSequenceIter *place = g_sequence_get_begin_iter(balancer->by_size);
    while (!draft_subscribes(balancer->draft, GPOINTER_TO_INT(g_sequence_get(place)),
                             balancer->draft->topic_of[partition]))
        place = g_sequence_iter_next(place);
    return GPOINTER_TO_INT(g_sequence_get(place));
}

static void hand_over(Balancer *balancer, int partition, int to)
{
    int from = balancer->claims->holder[partition];
    if (from != NOBODY) {
        draft_take(balancer->draft, from, partition);
        g_sequence_sort_changed(balancer->places[from], compare_sizes, balancer->draft);
    }
    draft_give(balancer->draft, to, partition);
    g_sequence_sort_changed(balancer->places[to], compare_sizes, balancer->draft);
    balancer->claims->holder[partition] = to;
}

/* Two members never swap partitions of one topic: the earlier move is undone instead. */
static int partition_to_move(const Balancer *balancer, int partition, int to)
{
    const Draft *draft = balancer->draft;
    const int from = balancer->origin[partition];
    for (int place = 0; place < draft_size(draft, from) && from != to; place++) {
        int other = draft_at(draft, from, place);
        if (draft->topic_of[other] == draft->topic_of[partition] && balancer->origin[other] == to &&
            balancer->claims->holder[other] == from)
            return other;
    }
    return partition;
}

static bool move_if_it_helps(Balancer *balancer, int partition)
{
    const Draft *draft = balancer->draft;
    const int size_limit = draft_size(draft, balancer->claims->holder[partition]) - 2;
    int to = balancer->claims->runner_up[partition];
    if (to == NOBODY || draft_size(draft, to) > size_limit ||
        !draft_subscribes(draft, to, draft->topic_of[partition]))
        to = shortest_eligible(balancer, partition);
    if (draft_size(draft, to) > size_limit)
        return false;
    hand_over(balancer, partition_to_move(balancer, partition, to), to);
    return true;
}

static void move_until_balanced(Balancer *balancer, const GArray *walk)
{
    /* Undoing a move need not improve the balance, so the passes are bounded. */
    bool moved = true;
    for (int pass = 0; moved && pass <= balancer->draft->partition_count; pass++) {
        moved = false;
        for (guint i = 0; i < walk->len; i++)
            moved |= move_if_it_helps(balancer, g_array_index(walk, int, i));
    }
}

void sticky_balance(Draft *draft, Claims *claims)
{
    g_autoptr(GArray) walk = claims->any && draft->equal_subscriptions ? walk_by_list_length(draft, claims)
                                                                       : walk_by_scarcity(draft);
    g_autoptr(GSequence) by_size = g_sequence_new(NULL);
    g_autofree GSequenceIter **places = g_new(GSequenceIter *, (size_t)draft->member_count);
    Balancer balancer = {.draft = draft, .claims = claims, .by_size = by_size, .places = places};
    for (int member = 0; member < draft->member_count; member++)
        places[member] = g_sequence_insert_sorted(by_size, GINT_TO_POINTER(member), compare_sizes, draft);

    g_autoptr(GArray) unclaimed = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < walk->len; i++) {
        int partition = g_array_index(walk, int, i);
        if (claims->holder[partition] == NOBODY) {
            hand_over(&balancer, partition, shortest_eligible(&balancer, partition));
            g_array_append_val(unclaimed, partition);
        }
    }

    g_autofree int *origin = g_memdup2(claims->holder, (size_t)draft->id_limit * sizeof(int));
    balancer.origin = origin;
    if (draft->behaviour->moves_unclaimed_first && !claims->dropped_unsubscribed)
        move_until_balanced(&balancer, unclaimed);
    move_until_balanced(&balancer, walk);
}
