/* Which versions of librdkafka and of its bindings have each behaviour. */
#include "model/client/rdkafka/family.h"

#define OWN_FLAG(name) offsetof(RdkafkaBehaviour, name)

const BehaviourSpan RDKAFKA_BEHAVIOURS[] = {
    {CLIENT_FLAG(retries_refused_join), FROM(1, 0, 0)},
    {CLIENT_FLAG(has_heartbeat_thread), FROM(1, 0, 0)},
    {CLIENT_FLAG(auto_commits_outside_poll), FROM(1, 0, 0)},
    {CLIENT_FLAG(has_topic_refresh_interval), FROM(1, 0, 0)},
    {CLIENT_FLAG(fetches_in_background), FROM(1, 0, 0)},
    {CLIENT_FLAG(patterns_match_prefix), FROM(1, 0, 0)},
    {CLIENT_FLAG(leaves_patterns_to_coordinator), FROM(1, 0, 0)},
    {CLIENT_FLAG(joins_in_two_steps), FROM(1, 3, 0)},
    {CLIENT_FLAG(expires_own_session), FROM(1, 4, 0)},
    {CLIENT_FLAG(has_consumer_protocol), FROM(2, 12, 0)},
    {CLIENT_FLAG(assignor.orders_by_instance_id), FROM(1, 3, 0)},
    {CLIENT_FLAG(assignor.orders_mixed_pairs_by_member_id), FROM(1, 3, 0)},
    {CLIENT_FLAG(assignor.compares_claims), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.moves_unclaimed_first), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.sorts_partitions), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.hears_in_roster_order), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.moves_from_last_claimant), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.undoes_only_direct_moves), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.deals_from_last_partition), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.last_claimant_owns), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.returns_unknown_claims), FROM(1, 6, 0)},
    {CLIENT_FLAG(assignor.balance_check_skips_members), .from = VERSION(1, 6, 0), .until = VERSION(2, 6, 1)},
    {CLIENT_FLAG(assignor.tied_claims_are_void), FROM(2, 2, 0)},
    {CLIENT_FLAG(assignor.group_size_counts_as_full), .from = VERSION(1, 6, 0), .until = VERSION(1, 7, 0)},
    {CLIENT_FLAG(assignor.hears_no_claims), .from = VERSION(1, 6, 0), .until = VERSION(1, 7, 0)},
    {CLIENT_FLAG(assignor.reads_subscription_generation), FROM(2, 2, 0)},
    {CLIENT_FLAG(unsubscribes_on_close), .from = VERSION(1, 6, 0), .until = VERSION(1, 9, 0), BINDING_GO},
    {0},
};

const BehaviourSpan RDKAFKA_OWN_BEHAVIOURS[] = {
    {OWN_FLAG(paces_second_join_step), .from = VERSION(1, 3, 0), .until = VERSION(1, 4, 0)},
    {OWN_FLAG(renews_session_in_rebalance), FROM(1, 8, 0)},
    {OWN_FLAG(auto_commits_in_rebalance), BEFORE(1, 7, 0)},
    {OWN_FLAG(subscription_carries_generation), FROM(2, 2, 0)},
    {OWN_FLAG(ignores_outdated_errors), FROM(2, 10, 0)},
    {OWN_FLAG(revokes_before_leaving), FROM(2, 15, 0)},
    {OWN_FLAG(always_has_callback), FROM(1, 0, 0), BINDING_PYTHON},
    {OWN_FLAG(always_has_callback), FROM(1, 0, 0), BINDING_GO},
    {OWN_FLAG(has_callback_on_request), BEFORE(2, 0, 0), BINDING_DOTNET},
    {OWN_FLAG(always_has_callback), FROM(2, 0, 0), BINDING_DOTNET},
    {0},
};

RdkafkaBehaviour rdkafka_behaviour(Release release)
{
    RdkafkaBehaviour behaviour = {0};
    behaviour_raise_flags(RDKAFKA_OWN_BEHAVIOURS, release, &behaviour);
    return behaviour;
}
