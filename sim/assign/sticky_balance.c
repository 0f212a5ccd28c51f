#include "assign/sticky_balance.h"

#include "assign/sticky_walks.h"

typedef struct Balancer {
    Draft *draft;
    Claims *claims;
    GSequence *by_size; /* of members: shortest list first, then lowest id */
    GSequenceIter **places;
    int *origin; /* by partition id: its holder before any move */
    int *copies; /* by partition id */
    bool done;
} Balancer;

static int compare_sizes(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    int left = GPOINTER_TO_INT(a);
    int right = GPOINTER_TO_INT(b);
    int by_size = draft_size(draft, left) - draft_size(draft, right);
    return by_size != 0 ? by_size : draft->id_rank[left] - draft->id_rank[right];
}

static int shortest_eligible(const Balancer *balancer, int partition)
{
    GSequenceIter *place = g_sequence_get_begin_iter(balancer->by_size);
    while (!draft_subscribes(balancer->draft, GPOINTER_TO_INT(g_sequence_get(place)),
                             balancer->draft->topic_of[partition]))
        place = g_sequence_iter_next(place);
    return GPOINTER_TO_INT(g_sequence_get(place));
}

static void give(Balancer *balancer, int partition, int to)
{
    draft_give(balancer->draft, to, partition);
    g_sequence_sort_changed(balancer->places[to], compare_sizes, balancer->draft);
    balancer->claims->holder[partition] = to;
}

static void move(Balancer *balancer, int partition, int to)
{
    const int from = balancer->claims->holder[partition];
    if (!balancer->draft->behaviour->moves_from_last_claimant ||
        draft_holds(balancer->draft, from, partition))
        draft_take(balancer->draft, from, partition);
    g_sequence_sort_changed(balancer->places[from], compare_sizes, balancer->draft);
    give(balancer, partition, to);
}

/* Two members never swap partitions of one topic: the earlier move is undone instead. */
static int partition_to_move(const Balancer *balancer, int partition, int to)
{
    const Draft *draft = balancer->draft;
    const bool is_direct = draft->behaviour->undoes_only_direct_moves;
    const int from = is_direct ? balancer->claims->holder[partition] : balancer->origin[partition];
    g_autoptr(GArray) came_over = g_array_new(FALSE, FALSE, sizeof(int));
    for (int place = 0; place < draft_size(draft, from) && from != to; place++) {
        int other = draft_at(draft, from, place);
        if (draft->topic_of[other] == draft->topic_of[partition] && balancer->origin[other] == to &&
            balancer->claims->holder[other] == from)
            g_array_append_val(came_over, other);
    }
    if (came_over->len == 0)
        return partition;
    if (is_direct) /* It points to the first of them, and deleting that one's record puts the next in its
                      place. */
        return g_array_index(came_over, int, came_over->len > 1 ? 1 : 0);
    draft_hash_order(draft, came_over);
    return g_array_index(came_over, int, 0);
}

/* The size of a list that has every partition of the member's topics once. */
static int full_size(const Draft *draft, int member)
{
    const TopicSet *topics = &draft_subscription(draft, member)->topics;
    int size = 0;
    for (int i = 0; i < topics->count; i++)
        size += draft->input->topics[topics->topics[i]].count;
    return size;
}

/* Whether a longer list has a partition that this member lacks and could take. `mine` is scratch space, by
 * partition id. */
static bool envies_a_list(const Draft *draft, int member, const int *last_holder, int *mine)
{
    const int size = draft_size(draft, member);
    for (int place = 0; place < size; place++)
        mine[draft_at(draft, member, place)] = member;
    for (int id = 0; id < draft->id_limit; id++)
        if (draft->topic_of[id] != NOBODY && mine[id] != member &&
            draft_size(draft, last_holder[id]) > size + draft->behaviour->gap_of_one_is_balanced &&
            draft_subscribes(draft, member, draft->topic_of[id]))
            return true;
    return false;
}

/* Whether the member has all of its topics, and nobody else could take any of them. */
static bool is_fixed(const Draft *draft, int member)
{
    const TopicSet *topics = &draft_subscription(draft, member)->topics;
    for (int i = 0; i < topics->count; i++)
        if (draft->subscribers[topics->topics[i]] > 1)
            return false;
    return draft_size(draft, member) == full_size(draft, member);
}

/* Kafka stops as soon as no member lacks a partition that a longer list has. It sees one copy of each, so
 * with double claims that can be before the lists are even. */
static bool looks_balanced(const Balancer *balancer)
{
    const Draft *draft = balancer->draft;
    g_autofree int *last_holder = draft_new_table(draft->id_limit);
    g_autofree int *mine = draft_new_table(draft->id_limit);
    for (int i = 0; i < draft->member_count; i++)
        for (int place = 0; place < draft_size(draft, draft->by_hash[i]); place++)
            last_holder[draft_at(draft, draft->by_hash[i], place)] = draft->by_hash[i];
    g_autofree int *members = draft_new_table(draft->member_count);
    int count = 0;
    for (GSequenceIter *place = g_sequence_get_begin_iter(balancer->by_size); !g_sequence_iter_is_end(place);
         place = g_sequence_iter_next(place))
        if (!is_fixed(draft, GPOINTER_TO_INT(g_sequence_get(place))))
            members[count++] = GPOINTER_TO_INT(g_sequence_get(place));
    /* A check that skips uses one counter for members and partitions. If that takes it back to a member that
     * it has seen, the real one goes round for ever. */
    for (int i = 0, steps = 0; i < count && steps < count; i++, steps++) {
        const int full = full_size(draft, members[i]);
        if (draft_size(draft, members[i]) ==
            (draft->behaviour->group_size_counts_as_full ? draft->member_count : full))
            continue;
        if (envies_a_list(draft, members[i], last_holder, mine))
            return false;
        if (draft->behaviour->balance_check_skips_members)
            i = full;
    }
    return true;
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
    if (balancer->copies[partition] > 1 || draft_size(draft, to) == full_size(draft, to) ||
        (draft->behaviour->balance_check_skips_members && !draft->equal_subscriptions))
        balancer->done = looks_balanced(balancer);
    if (balancer->done)
        return false;
    const int *holder = balancer->claims->holder;
    const int substitute = partition_to_move(balancer, partition, to);
    if (draft->behaviour->undoes_moves_in_pairs && holder[substitute] != holder[partition])
        move(balancer, partition, holder[substitute]);
    move(balancer, substitute, to);
    return true;
}

static void move_until_balanced(Balancer *balancer, const GArray *walk)
{
    /* Undoing a move need not improve the balance. Kafka can then go round for ever; here the passes end. */
    bool moved = true;
    for (int pass = 0; moved && pass <= balancer->draft->partition_count; pass++) {
        moved = false;
        for (guint i = 0; i < walk->len && !balancer->done; i++)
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

    g_autoptr(GArray) unheld = walk_unheld(draft, walk);
    for (guint i = 0; i < unheld->len; i++)
        give(&balancer, g_array_index(unheld, int, i),
             shortest_eligible(&balancer, g_array_index(unheld, int, i)));

    g_autofree int *origin = g_memdup2(claims->holder, (size_t)draft->id_limit * sizeof(int));
    g_autofree int *copies = draft_count_copies(draft);
    balancer.origin = origin;
    balancer.copies = copies;
    if (draft->behaviour->moves_unclaimed_first && !claims->dropped_unsubscribed)
        move_until_balanced(&balancer, unheld);
    move_until_balanced(&balancer, walk);
}
