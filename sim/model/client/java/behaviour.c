/* Which versions of the Java client have each behaviour. */
#include "model/client/java/family.h"

#define OWN_FLAG(name) offsetof(JavaBehaviour, name)

const BehaviourSpan JAVA_BEHAVIOURS[] = {
    {CLIENT_FLAG(has_heartbeat_thread), FROM(0, 10, 1)},
    {CLIENT_FLAG(fetch_limit_is_hard), BEFORE(0, 10, 1)},
    {CLIENT_FLAG(request_timeout_bounds_join), BEFORE(2, 0, 0)},
    {CLIENT_FLAG(refreshes_before_pattern_join), FROM(2, 0, 1)},
    {CLIENT_FLAG(joins_in_two_steps), FROM(2, 2, 0)},
    {CLIENT_FLAG(client_id_names_group), FROM(2, 4, 0)},
    {CLIENT_FLAG(can_skip_assignment), FROM(3, 2, 0)},
    {CLIENT_FLAG(has_consumer_protocol), FROM(4, 0, 0)},
    {CLIENT_FLAG(assignor.orders_by_instance_id), FROM(2, 4, 0)},
    {CLIENT_FLAG(assignor.compares_claims), FROM(2, 3, 0)},
    {CLIENT_FLAG(assignor.moves_unclaimed_first), FROM(2, 4, 0)},
    {CLIENT_FLAG(assignor.has_equal_subscription_path), FROM(2, 5, 1)},
    {CLIENT_FLAG(assignor.ignores_older_generations), .from = VERSION(2, 5, 1), .until = VERSION(3, 4, 1)},
    {CLIENT_FLAG(assignor.voids_double_claims), FROM(2, 8, 1)},
    {CLIENT_FLAG(assignor.spends_user_data), .from = VERSION(2, 5, 1), .until = VERSION(3, 0, 0)},
    {CLIENT_FLAG(assignor.paths_share_claims), FROM(3, 0, 0)},
    {CLIENT_FLAG(assignor.reads_subscription_generation), FROM(3, 4, 0)},
    {CLIENT_FLAG(assignor.loser_of_claim_stays_rival), .from = VERSION(3, 4, 1), .until = VERSION(3, 5, 2)},
    {CLIENT_FLAG(assignor.gap_of_one_is_balanced), FROM(3, 5, 2)},
    {CLIENT_FLAG(assignor.counts_upper_quota_places), FROM(3, 0, 0)},
    {CLIENT_FLAG(assignor.trims_by_partition_number), FROM(3, 7, 1)},
    {CLIENT_FLAG(assignor.checks_cooperative_result), .from = VERSION(2, 4, 0), .until = VERSION(2, 8, 2)},
    {CLIENT_FLAG(assignor.checks_cooperative_result), .from = VERSION(3, 0, 0), .until = VERSION(3, 0, 1)},
    {0},
};

const BehaviourSpan JAVA_OWN_BEHAVIOURS[] = {
    {OWN_FLAG(poll_has_deadline), FROM(2, 0, 0)},
    {OWN_FLAG(join_has_own_timeout), FROM(2, 0, 0)},
    {OWN_FLAG(has_lost_callback), FROM(2, 4, 0)},
    {OWN_FLAG(keeps_buffer_when_paused), FROM(2, 4, 0)},
    {OWN_FLAG(reads_during_rebalance), FROM(2, 5, 0)},
    {OWN_FLAG(join_leaves_poll_free), FROM(2, 5, 1)},
    {OWN_FLAG(commit_reports_rebalance), FROM(2, 5, 0)},
    {OWN_FLAG(commit_rejection_drops_identity), BEFORE(2, 4, 0)},
    {OWN_FLAG(ignores_outdated_errors), FROM(2, 6, 0)},
    {OWN_FLAG(heartbeats_before_sync), FROM(2, 6, 1)},
    {OWN_FLAG(join_failure_drops_identity), .from = VERSION(2, 6, 1), .until = VERSION(2, 7, 2)},
    {OWN_FLAG(join_failure_drops_identity), .from = VERSION(2, 8, 0), .until = VERSION(2, 8, 1)},
    {OWN_FLAG(prepares_again_after_reset), .from = VERSION(2, 7, 2), .until = VERSION(2, 8, 0)},
    {OWN_FLAG(prepares_again_after_reset), FROM(2, 8, 1)},
    {OWN_FLAG(keeps_id_on_illegal_generation), FROM(3, 2, 0)},
    {OWN_FLAG(sync_rejection_drops_generation), .from = VERSION(3, 3, 0), .until = VERSION(3, 3, 2)},
    {OWN_FLAG(join_commit_is_never_awaited), .from = VERSION(3, 2, 0), .until = VERSION(3, 2, 1)},
    {OWN_FLAG(join_commit_leaves_poll_free), FROM(3, 2, 0)},
    {OWN_FLAG(join_commit_stops_fetching), FROM(3, 2, 3)},
    {OWN_FLAG(sorts_owned_partitions), FROM(2, 8, 1)},
    {OWN_FLAG(sticky_claims_carry_generation), FROM(2, 3, 0)},
    {OWN_FLAG(cooperative_claims_carry_generation), FROM(2, 8, 1)},
    {OWN_FLAG(subscription_carries_generation), FROM(3, 4, 0)},
    {OWN_FLAG(skips_buffered_brokers), FROM(4, 0, 0)},
    {OWN_FLAG(closes_fetch_sessions), FROM(3, 5, 0)},
    {OWN_FLAG(loss_stops_fetching), FROM(4, 3, 0)},
    {OWN_FLAG(sleeps_through_empty_fetch), .from = VERSION(4, 0, 0), .until = VERSION(4, 3, 2)},
    {OWN_FLAG(any_answer_ends_turn), FROM(4, 2, 0)},
    {OWN_FLAG(only_poll_begins_revocation), FROM(4, 3, 0)},
    {OWN_FLAG(auto_commits_before_loss), .from = VERSION(4, 0, 0), .until = VERSION(4, 2, 0)},
    {0},
};

JavaBehaviour java_behaviour(Release release)
{
    JavaBehaviour behaviour = {0};
    behaviour_raise_flags(JAVA_OWN_BEHAVIOURS, release, &behaviour);
    return behaviour;
}
