#include "assign/uniform.h"

#include "assign/uniform_unequal.h"
#include "engine/assertion.h"
#include "kafka/java_hash.h"

#include <string.h>

typedef struct NumberSet {
    int first;
    int size;
} NumberSet;

static int compare_in_set(const void *a, const void *b, void *context)
{
    const NumberSet *set = context;
    return (int)java_hash_bucket((uint32_t)(*(const int *)a - set->first), set->size) -
           (int)java_hash_bucket((uint32_t)(*(const int *)b - set->first), set->size);
}

/* A target is a hash set of numbers for each topic, and a member keeps those that come first. */
static void give_up_surplus(Draft *draft, int member, int quota, GArray *spare)
{
    const int size = draft_size(draft, member);
    if (size <= quota)
        return;
    const int topic = draft->topic_of[draft_at(draft, member, quota)];
    int *list = &g_array_index(draft->lists[member], int, 0);
    int start = quota;
    while (start > 0 && draft->topic_of[list[start - 1]] == topic)
        start--;
    for (int end = start; start < size; start = end) {
        while (end < size && draft->topic_of[list[end]] == draft->topic_of[list[start]])
            end++;
        NumberSet set = {draft->input->topics[draft->topic_of[list[start]]].first, end - start};
        g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int));
        g_array_sort_with_data(g_array_append_vals(numbers, list + start, (guint)set.size), compare_in_set,
                               &set);
        memcpy(list + start, numbers->data, (size_t)set.size * sizeof(int));
    }
    g_array_append_vals(spare, list + quota, (guint)(size - quota));
    g_array_set_size(draft->lists[member], (guint)quota);
}

/* A member keeps one of the extra partitions if it has enough already, or if too few members follow it to
 * take them all. Free partitions then fill one member after another (UniformHomogeneousAssignmentBuilder). */
static void assign_uniform_equal(Draft *draft, const int *holder)
{
    const int lower = draft->partition_count / draft->member_count;
    int extras = draft->partition_count % draft->member_count;
    g_autofree int *quotas = draft_new_table(draft->member_count);
    g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(int));
    for (int partition = 0; partition < draft->id_limit; partition++)
        if (draft->topic_of[partition] != NOBODY && holder[partition] == NOBODY)
            g_array_append_val(spare, partition);
    for (int i = 0; i < draft->member_count; i++) {
        const int member = draft->by_hash[i];
        const bool gets_extra =
            extras > 0 && (draft->behaviour->extras_go_to_first_members ||
                           draft_size(draft, member) > lower || draft->member_count - i <= extras);
        extras -= gets_extra;
        quotas[member] = lower + gets_extra;
        give_up_surplus(draft, member, quotas[member], spare);
    }
    guint next = 0;
    for (int i = 0; i < draft->member_count; i++)
        while (draft_size(draft, draft->by_hash[i]) < quotas[draft->by_hash[i]])
            draft_give(draft, draft->by_hash[i], g_array_index(spare, int, next++));
}

void assign_uniform(Draft *draft)
{
    g_autofree int *holder = draft_new_table(draft->id_limit);
    bool targets_overlap = false;
    for (int member = 0; member < draft->member_count; member++) {
        const PartitionList *target = draft_subscription(draft, member)->owned;
        for (int i = 0; i < partition_list_count(target); i++) {
            const int topic = draft->topic_of[target->ids[i]];
            if (topic == NOBODY || !draft_subscribes(draft, member, topic))
                continue;
            targets_overlap |= holder[target->ids[i]] != NOBODY;
            holder[target->ids[i]] = member;
            if (draft->equal_subscriptions)
                draft_give(draft, member, target->ids[i]);
        }
    }
    if (draft->equal_subscriptions)
        assign_uniform_equal(draft, holder);
    else
        assign_uniform_unequal(draft, holder);
    RUN_ASSERT_COSTLY(targets_overlap || draft_is_complete(draft));
}
