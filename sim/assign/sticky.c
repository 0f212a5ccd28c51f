#include "assign/sticky.h"

#include "assign/sticky_balance.h"
#include "assign/sticky_claims.h"
#include "assign/sticky_optimal.h"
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

/* Of the members that say they own a partition, the leader believes those of the highest standing. */
static int standing_of(const Draft *draft, int member)
{
    return draft->behaviour->last_claimant_owns ? member : draft_subscription(draft, member)->generation;
}

/* A new table, by partition id, of the last of the owners that the leader believes. */
static int *believed_owners(const Draft *draft)
{
    int *owner = draft_new_table(draft->id_limit);
    for (int member = 0; member < draft->member_count; member++) {
        const PartitionList *owned = draft_subscription(draft, member)->owned;
        for (int i = 0; i < partition_list_count(owned); i++) {
            int *believed = &owner[owned->ids[i]];
            if (*believed == NOBODY || standing_of(draft, member) >= standing_of(draft, *believed))
                *believed = member;
        }
    }
    return owner;
}

/* Holds back each owned partition from a member that is not believed to own it, even if it says so. Of two
 * copies of a partition, only that of the later member counts. */
static void hold_back_by_standing(Draft *draft)
{
    g_autofree int *owner = believed_owners(draft);
    g_autofree int *recipient = draft_new_table(draft->id_limit);
    for (int member = 0; member < draft->member_count; member++) {
        const PartitionList *owned = draft_subscription(draft, member)->owned;
        for (int place = 0; place < draft_size(draft, member); place++)
            recipient[draft_at(draft, member, place)] = member;
        g_array_set_size(draft->lists[member], 0);
        for (int i = 0; i < partition_list_count(owned); i++) {
            const int id = owned->ids[i];
            if (recipient[id] == member && standing_of(draft, member) == standing_of(draft, owner[id]))
                owner[id] = member;
        }
    }
    for (int id = 0; id < draft->id_limit; id++) {
        if (recipient[id] == NOBODY && draft->behaviour->returns_unknown_claims)
            recipient[id] = owner[id];
        if (recipient[id] != NOBODY && (owner[id] == NOBODY || owner[id] == recipient[id]))
            draft_give(draft, recipient[id], id);
    }
}

static void assign_optimally(Draft *draft, bool cooperative)
{
    sticky_optimal(draft, cooperative);
    RUN_ASSERT(draft_total_size(draft) == draft->partition_count);
    RUN_ASSERT_COSTLY(draft_is_complete(draft));
    if (cooperative)
        hold_back_by_standing(draft);
}

static bool assign_as_in_java(Draft *draft, bool cooperative)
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
    if (succeeded && cooperative && draft->behaviour->last_claimant_owns) {
        hold_back_by_standing(draft);
    } else if (succeeded && cooperative) {
        if (!equal_path)
            gainer = find_hand_overs(draft);
        hold_back(draft, gainer);
        succeeded = !draft->behaviour->checks_cooperative_result || passes_leaders_check(draft);
    }
    claims_clear(&claims);
    return succeeded;
}

bool assign_sticky(Draft *draft, bool cooperative)
{
    const AssignorBehaviour *behaviour = draft->behaviour;
    if (behaviour->finds_best_balance)
        assign_optimally(draft, cooperative);
    else if (!assign_as_in_java(draft, cooperative))
        return false;
    if (behaviour->finds_best_balance || behaviour->sorts_partitions)
        for (int member = 0; member < draft->member_count; member++)
            g_array_sort(draft->lists[member], compare_ints);
    return true;
}
