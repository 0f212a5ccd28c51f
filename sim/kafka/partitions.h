/* Topics and partitions as numbers. Topics are numbered in order of name, and partitions across all topics,
 * so that the order of partition ids is Kafka's order of (topic, partition). */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { NO_OFFSET = -1, NO_GENERATION = -1 };

typedef struct PartitionOffset {
    int partition;
    int64_t offset;
} PartitionOffset;

/* Topic numbers in rising order. The set does not own them. */
typedef struct TopicSet {
    int count;
    const int *topics;
} TopicSet;

bool topic_set_has(const TopicSet *set, int topic);
bool topic_set_equal(const TopicSet *a, const TopicSet *b);

/* It is reference-counted, and is not changed once it is shared. NULL stands for the empty list. */
typedef struct PartitionList {
    int count;
    int ids[];
} PartitionList;

/* An empty list with room for `capacity` ids. */
PartitionList *partition_list_new(int capacity);
PartitionList *partition_list_copy(const int *ids, int count);
PartitionList *partition_list_ref(PartitionList *list);
void partition_list_unref(PartitionList *list);

/* Whether they have the same ids in the same order. */
bool partition_list_equal(const PartitionList *a, const PartitionList *b);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartitionList, partition_list_unref)

/* An empty array that owns the lists put into it. */
GPtrArray *partition_lists_new(void);

/* A sorted copy without repeats. */
PartitionList *partition_list_as_set(const PartitionList *source);

/* `list` must be sorted. */
bool partition_list_has(const PartitionList *list, int partition);

/* A new list of the ids of `a` that are not in `b`. Both must be sorted. */
PartitionList *partition_list_minus(const PartitionList *a, const PartitionList *b);

static inline int partition_list_count(const PartitionList *list)
{
    return list != NULL ? list->count : 0;
}

/* Compares two ints, for qsort and bsearch. */
int compare_ints(const void *a, const void *b);
