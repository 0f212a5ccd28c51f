#include "assign/sticky_optimal.h"

#include "assign/sticky_chains.h"

/* The two newest claims to a partition. Of equal generations, the one that was heard first ranks higher. */
typedef struct Podium {
    int members[2];
    int generations[2];
} Podium;

static void enter_claim(Podium *podium, int member, int generation)
{
    if (podium->members[0] == NOBODY || generation > podium->generations[0])
        *podium = (Podium){{member, podium->members[0]}, {generation, podium->generations[0]}};
    else if (podium->members[1] == NOBODY || generation > podium->generations[1])
        *podium = (Podium){{podium->members[0], member}, {podium->generations[0], generation}};
}

/* A new table by partition id. What a cooperative member owns counts only if it states its generation. */
static Podium *rank_claims(const Draft *draft, const int *order, bool cooperative)
{
    Podium *podiums = g_new0(Podium, (size_t)draft->id_limit + 1);
    for (int id = 0; id < draft->id_limit; id++)
        podiums[id] = (Podium){.members = {NOBODY, NOBODY}};
    for (int i = 0; i < draft->member_count; i++) {
        const Subscription *subscription = draft_subscription(draft, order[i]);
        const PartitionList *claims = cooperative ? subscription->owned : subscription->sticky_memory;
        const int generation = cooperative ? subscription->generation : subscription->sticky_generation;
        if (cooperative && generation == NO_GENERATION)
            continue;
        for (int place = 0; place < partition_list_count(claims); place++)
            if (draft->topic_of[claims->ids[place]] != NOBODY)
                enter_claim(&podiums[claims->ids[place]], order[i], generation);
    }
    return podiums;
}

static bool can_take(const Draft *draft, int member, int partition)
{
    return member != NOBODY && draft_subscribes(draft, member, draft->topic_of[partition]);
}

/* Starts the lists, and returns a new table of who has each partition. The newest claim stands, unless giving
 * the partition to the next claimant evens out the two. */
static int *settle_claims(Draft *draft, const Podium *podiums)
{
    int *holder = draft_new_table(draft->id_limit);
    g_autoptr(GArray) contested = g_array_new(FALSE, FALSE, sizeof(int));
    for (int id = 0; id < draft->id_limit; id++) {
        if (can_take(draft, podiums[id].members[0], id)) {
            holder[id] = podiums[id].members[0];
            draft_give(draft, holder[id], id);
        }
        if (can_take(draft, podiums[id].members[1], id))
            g_array_append_val(contested, id);
    }
    draft_shuffle(draft, contested);
    for (guint i = 0; i < contested->len; i++) {
        const int id = g_array_index(contested, int, i);
        const int second = podiums[id].members[1];
        if (holder[id] != NOBODY && draft_size(draft, holder[id]) < draft_size(draft, second) + 2)
            continue;
        if (holder[id] != NOBODY)
            draft_take(draft, holder[id], id);
        holder[id] = second;
        draft_give(draft, second, id);
    }
    return holder;
}

/* The heap has the shortest list on top. A member sinks only below a shorter list, and to the left if both
 * below it are equal. That decides which of several equal lists gets the next partition. */
static void sink_in_heap(const Draft *draft, int *heap, int size, int place)
{
    const int member = heap[place];
    for (int below = 2 * place + 1; below < size; place = below, below = 2 * place + 1) {
        below += below + 1 < size && draft_size(draft, heap[below + 1]) < draft_size(draft, heap[below]);
        if (draft_size(draft, heap[below]) >= draft_size(draft, member))
            break;
        heap[place] = heap[below];
    }
    heap[place] = member;
}

/* Makes a heap of the topic's subscribers, and returns its size. */
static int build_heap(const Draft *draft, const int *order, int topic, int *heap)
{
    int size = 0;
    for (int i = 0; i < draft->member_count; i++)
        if (draft_subscribes(draft, order[i], topic))
            heap[size++] = order[i];
    for (int place = size / 2 - 1; place >= 0; place--)
        sink_in_heap(draft, heap, size, place);
    return size;
}

/* With equal subscriptions, one heap serves for all topics. */
static void deal_unclaimed(Draft *draft, const int *order, const int *claimant)
{
    g_autofree int *heap = draft_new_table(draft->member_count);
    for (int id = 0, size = 0, heaped = NOBODY; id < draft->id_limit; id++) {
        const int topic = draft->topic_of[id];
        if (topic == NOBODY || claimant[id] != NOBODY)
            continue;
        if (heaped == NOBODY || (topic != heaped && !draft->equal_subscriptions))
            size = build_heap(draft, order, topic, heap);
        heaped = topic;
        draft_give(draft, heap[0], id);
        sink_in_heap(draft, heap, size, 0);
    }
}

static int compare_numbers_then_topics(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    const int left = *(const int *)a;
    const int right = *(const int *)b;
    const int by_number = (left - draft->input->topics[draft->topic_of[left]].first) -
                          (right - draft->input->topics[draft->topic_of[right]].first);
    return by_number != 0 ? by_number : left - right;
}

/* The member with the longest list if `sign` is 1, and with the shortest if it is -1. Of equals it is the one
 * whose list has had its length for longest. */
static int extreme_member(const Draft *draft, const int *changed_at, int sign)
{
    int found = 0;
    for (int member = 1; member < draft->member_count; member++) {
        const int lead = sign * (draft_size(draft, member) - draft_size(draft, found));
        if (lead > 0 || (lead == 0 && changed_at[member] < changed_at[found]))
            found = member;
    }
    return found;
}

/* The longest list gives to the shortest. It gives its highest partition number, so all topics lose alike. */
static void level_lists(Draft *draft, const int *order)
{
    g_autofree int *changed_at = draft_new_table(draft->member_count);
    for (int i = 0; i < draft->member_count; i++) {
        changed_at[order[i]] = i;
        g_array_sort_with_data(draft->lists[i], compare_numbers_then_topics, draft);
    }
    for (int step = draft->member_count;; step++) {
        const int giver = extreme_member(draft, changed_at, 1);
        const int taker = extreme_member(draft, changed_at, -1);
        const int last = draft_size(draft, giver) - 1;
        if (last <= draft_size(draft, taker))
            return;
        draft_give(draft, taker, draft_at(draft, giver, last));
        g_array_set_size(draft->lists[giver], (guint)last);
        changed_at[giver] = changed_at[taker] = step;
    }
}

void sticky_optimal(Draft *draft, bool cooperative)
{
    g_autofree int *order = draft_sorted_members(draft);
    g_autofree Podium *podiums = rank_claims(draft, order, cooperative);
    g_autofree int *claimant = settle_claims(draft, podiums);
    deal_unclaimed(draft, order, claimant);
    if (draft->equal_subscriptions)
        level_lists(draft, order);
    else
        sticky_pass_along_chains(draft, order, claimant);
}
