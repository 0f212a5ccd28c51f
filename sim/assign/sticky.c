#include "assign/sticky.h"

#include "assign/sticky_balance.h"
#include "assign/sticky_claims.h"
#include "assign/sticky_quotas.h"
#include "engine/assertion.h"

/* Returns a new table, by partition id, of the member that gains each partition which another member owns
 * and loses. Any other partition has NOBODY. */
static int *find_hand_overs(const Draft *draft)
{
    int *gainer = draft_new_table(draft->id_limit);
    g_autofree bool *given_up = g_new0(bool, (size_t)draft->id_limit);
    for (int i = 0; i < draft->member_count; i++) {
        const int member = draft->by_hash[i];
        g_autoptr(PartitionList) before = partition_list_as_set(draft_subscription(draft, member)->owned);
        g_autoptr(PartitionList) share = draft_share(draft, member);
        g_autoptr(PartitionList) after = partition_list_as_set(share);
        g_autoptr(PartitionList) gained = partition_list_minus(after, before);
        g_autoptr(PartitionList) lost = partition_list_minus(before, after);
        for (int j = 0; j < gained->count; j++)
            gainer[gained->ids[j]] = member;
        for (int j = 0; j < lost->count; j++)
            given_up[lost->ids[j]] = true;
    }
    for (int partition = 0; partition < draft->id_limit; partition++)
        if (!given_up[partition])
            gainer[partition] = NOBODY;
    return gainer;
}

/* Takes each partition that changes hands out of its gainer's list. If that list has it twice, one copy
 * stays. */
static void hold_back(Draft *draft, int *gainer)
{
    for (int member = 0; member < draft->member_count; member++) {
        int kept = 0;
        for (int place = 0; place < draft_size(draft, member); place++) {
            const int partition = draft_at(draft, member, place);
            if (gainer[partition] == member)
                gainer[partition] = NOBODY;
            else
                g_array_index(draft->lists[member], int, kept++) = partition;
        }
        g_array_set_size(draft->lists[member], (guint)kept);
    }
}

/* ConsumerCoordinator.validateCooperativeAssignment */
static bool passes_leaders_check(const Draft *draft)
{
    g_autofree int *gainer = find_hand_overs(draft);
    for (int partition = 0; partition < draft->id_limit; partition++)
        if (gainer[partition] != NOBODY)
            return false;
    return true;
}

bool assign_sticky(Draft *draft, bool cooperative)
{
    const bool equal_path = draft->equal_subscriptions && draft->behaviour->has_equal_subscription_path;
    Claims claims;
    claims_judge(&claims, draft, cooperative, equal_path);
    g_autofree int *gainer = equal_path ? draft_new_table(draft->id_limit) : NULL;
    bool succeeded = true;
    if (equal_path)
        succeeded = sticky_fill_quotas(draft, &claims, gainer);
    else
        sticky_balance(draft, &claims);
    RUN_ASSERT_COSTLY(!succeeded || draft_is_complete(draft));
    RUN_ASSERT(claims.any || (succeeded && draft_total_size(draft) == draft->partition_count));
    if (succeeded && cooperative) {
        if (!equal_path)
            gainer = find_hand_overs(draft);
        hold_back(draft, gainer);
        succeeded = !draft->behaviour->checks_cooperative_result || passes_leaders_check(draft);
    }
    claims_clear(&claims);
    return succeeded;
}
