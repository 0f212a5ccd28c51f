/* An assignment being worked out, shared by the assignors. Members are known by their place in the input. */
#pragma once

#include "assign/assign.h"
#include "engine/random.h"

enum { NOBODY = -1 };

typedef struct Draft {
    const AssignInput *input;
    const AssignorBehaviour *behaviour;
    int member_count;
    int id_limit;           /* above every partition id, also those that are only claimed */
    int *topic_of;          /* by partition id; NOBODY unless it exists and somebody subscribes to it */
    int *subscribers;       /* by topic: how many members subscribe */
    uint32_t *topic_hashes; /* by topic: String.hashCode of its name */
    int partition_count;    /* of all subscribed topics */
    bool equal_subscriptions;
    int *by_id;   /* members, in string order of their ids */
    int *id_rank; /* by member: its place in `by_id` */
    int *by_hash; /* members, as a Java HashMap of their ids yields them, or else in roster order */
    RandomKey shuffle_key;
    GArray **lists; /* of partition ids, by member */
} Draft;

/* Every list starts empty. `input` outlives the draft. */
void draft_init(Draft *draft, const AssignInput *input);
void draft_clear(Draft *draft);

/* A new table of `count` ints, all NOBODY. */
int *draft_new_table(int count);

/* A new table of the numbers from 0 to count - 1, stably sorted. `compare` gets pointers to two of them. */
int *draft_sorted_numbers(int count, GCompareDataFunc compare, const void *context);

/* These two put some members, or all in a new table, in order of their ids. Static members come first, by
 * instance id, where the behaviour says `orders_by_instance_id`. With `orders_mixed_pairs_by_member_id` the
 * order is not transitive, so it matters which members are sorted together. */
void draft_sort_members(const Draft *draft, GArray *members);
int *draft_sorted_members(const Draft *draft);

static inline int draft_size(const Draft *draft, int member)
{
    return (int)draft->lists[member]->len;
}

static inline int draft_at(const Draft *draft, int member, int place)
{
    return g_array_index(draft->lists[member], int, place);
}

static inline void draft_give(Draft *draft, int member, int partition)
{
    g_array_append_val(draft->lists[member], partition);
}

/* A new copy of the member's list. */
static inline PartitionList *draft_share(const Draft *draft, int member)
{
    return partition_list_copy((int *)(void *)draft->lists[member]->data, draft_size(draft, member));
}

/* The topic of a claimed partition. Unlike `topic_of`, it also knows a partition that is newer than the
 * leader's metadata. */
int draft_topic_of_claim(const Draft *draft, int partition);

/* Puts distinct partitions into a random order, as a Go map does. It is keyed by the members' ids and
 * generations, so it differs from seed to seed and from rebalance to rebalance. */
void draft_shuffle(const Draft *draft, GArray *partitions);

/* Puts distinct partitions into the order of a Java hash table that was filled with them, unless the
 * behaviour says `sorts_partitions` or `shuffles_partitions`. */
void draft_hash_order(const Draft *draft, GArray *partitions);

bool draft_holds(const Draft *draft, int member, int partition);

/* Removes the first copy of the partition from the member's list, which must hold one. */
void draft_take(Draft *draft, int member, int partition);

static inline const Subscription *draft_subscription(const Draft *draft, int member)
{
    return draft->input->members[member].subscription;
}

static inline bool draft_subscribes(const Draft *draft, int member, int topic)
{
    return draft->equal_subscriptions ? draft->subscribers[topic] > 0
                                      : topic_set_has(&draft_subscription(draft, member)->topics, topic);
}

/* The sum of the lengths of all lists. */
int draft_total_size(const Draft *draft);

/* A new table, by partition id, of how many times the lists hold each partition. */
int *draft_count_copies(const Draft *draft);

/* Whether each list holds only its member's topics, and every partition of a subscribed topic is in some
 * list. */
bool draft_is_complete(const Draft *draft);
