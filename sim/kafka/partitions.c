#include "kafka/partitions.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

int compare_ints(const void *a, const void *b)
{
    int left = *(const int *)a;
    int right = *(const int *)b;
    return (left > right) - (left < right);
}

bool topic_set_has(const TopicSet *set, int topic)
{
    return set->count > 0 &&
           bsearch(&topic, set->topics, (size_t)set->count, sizeof topic, compare_ints) != NULL;
}

bool topic_set_equal(const TopicSet *a, const TopicSet *b)
{
    return a->count == b->count &&
           (a->topics == b->topics || memcmp(a->topics, b->topics, (size_t)a->count * sizeof(int)) == 0);
}

PartitionList *partition_list_new(int capacity)
{
    return g_rc_box_alloc0(sizeof(PartitionList) + (size_t)capacity * sizeof(int));
}

PartitionList *partition_list_copy(const int *ids, int count)
{
    PartitionList *list = partition_list_new(count);
    for (; list->count < count; list->count++)
        list->ids[list->count] = ids[list->count];
    return list;
}

PartitionList *partition_list_ref(PartitionList *list)
{
    return list != NULL ? g_rc_box_acquire(list) : NULL;
}

void partition_list_unref(PartitionList *list)
{
    if (list != NULL)
        g_rc_box_release(list);
}

static void free_list(void *list)
{
    partition_list_unref(list);
}

GPtrArray *partition_lists_new(void)
{
    return g_ptr_array_new_with_free_func(free_list);
}

bool partition_list_equal(const PartitionList *a, const PartitionList *b)
{
    int count = partition_list_count(a);
    return count == partition_list_count(b) &&
           (count == 0 || memcmp(a->ids, b->ids, (size_t)count * sizeof(int)) == 0);
}

PartitionList *partition_list_as_set(const PartitionList *source)
{
    PartitionList *list =
        source != NULL ? partition_list_copy(source->ids, source->count) : partition_list_new(0);
    qsort(list->ids, (size_t)list->count, sizeof(int), compare_ints);
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (kept == 0 || list->ids[kept - 1] != list->ids[i])
            list->ids[kept++] = list->ids[i];
    list->count = kept;
    return list;
}

bool partition_list_has(const PartitionList *list, int partition)
{
    return partition_list_count(list) > 0 &&
           bsearch(&partition, list->ids, (size_t)list->count, sizeof partition, compare_ints) != NULL;
}

PartitionList *partition_list_minus(const PartitionList *a, const PartitionList *b)
{
    PartitionList *rest = partition_list_new(partition_list_count(a));
    const int b_count = partition_list_count(b);
    for (int i = 0, j = 0; i < partition_list_count(a); i++) {
        while (j < b_count && b->ids[j] < a->ids[i])
            j++;
        if (j == b_count || b->ids[j] != a->ids[i])
            rest->ids[rest->count++] = a->ids[i];
    }
    return rest;
}
