/* The uniform assignor, which the coordinator runs under the consumer protocol. */
#include "assign/sticky.h"

/* A member keeps one of the extra partitions if it has enough already, or if too few members follow it to
 * take them all. Free partitions then fill one member after another (UniformHomogeneousAssignmentBuilder). */
static void assign_uniformly(Draft *draft, const Claims *claims)
{
    const int lower = draft->partition_count / draft->member_count;
    int extras = draft->partition_count % draft->member_count;
    g_autofree int *quotas = draft_new_table(draft->member_count);
    g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(int));
    for (int partition = 0; partition < draft->id_limit; partition++)
        if (draft->topic_of[partition] != NOBODY && claims->holder[partition] == NOBODY)
            g_array_append_val(spare, partition);
    for (int i = 0; i < draft->member_count; i++) {
        const int member = draft->by_hash[i];
        const int size = draft_size(draft, member);
        const bool gets_extra = extras > 0 && (size > lower || draft->member_count - i <= extras);
        extras -= gets_extra;
        quotas[member] = lower + gets_extra;
        for (int place = quotas[member]; place < size; place++)
            g_array_append_val(spare, g_array_index(draft->lists[member], int, place));
        g_array_set_size(draft->lists[member], (guint)MIN(size, quotas[member]));
    }
    guint next = 0;
    for (int i = 0; i < draft->member_count; i++)
        while (draft_size(draft, draft->by_hash[i]) < quotas[draft->by_hash[i]])
            draft_give(draft, draft->by_hash[i], g_array_index(spare, int, next++));
}

void assign_uniform(Draft *draft)
{
    Claims claims;
    claims_settle(&claims, draft, true, draft->equal_subscriptions);
    if (draft->equal_subscriptions)
        assign_uniformly(draft, &claims);
    else
        sticky_balance(draft, &claims);
    claims_clear(&claims);
}
