#include "kafka/behaviour.h"

#include <stddef.h>

/* A behaviour holds from one release up to, but not including, another. It may have several rows. */
typedef struct Span {
    size_t flag;
    Release from;
    Release until;
} Span;

#define CLIENT_FLAG(flag) offsetof(ClientBehaviour, flag)
#define BROKER_FLAG(flag) offsetof(BrokerBehaviour, flag)
#define FROM(major, minor, patch) RELEASE(major, minor, patch), RELEASE_UNENDING
#define BEFORE(major, minor, patch) 0, RELEASE(major, minor, patch)

static const Span CLIENT_SPANS[] = {
    {CLIENT_FLAG(has_heartbeat_thread), FROM(0, 10, 1)},
    {CLIENT_FLAG(fetch_limit_is_hard), BEFORE(0, 10, 1)},
    {CLIENT_FLAG(poll_has_deadline), FROM(2, 0, 0)},
    {CLIENT_FLAG(join_has_own_timeout), FROM(2, 0, 0)},
    {CLIENT_FLAG(request_timeout_bounds_join), BEFORE(2, 0, 0)},
    {CLIENT_FLAG(joins_in_two_steps), FROM(2, 2, 0)},
    {CLIENT_FLAG(client_id_names_group), FROM(2, 4, 0)},
    {CLIENT_FLAG(has_lost_callback), FROM(2, 4, 0)},
    {CLIENT_FLAG(keeps_buffer_when_paused), FROM(2, 4, 0)},
    {CLIENT_FLAG(reads_during_rebalance), FROM(2, 5, 0)},
    {CLIENT_FLAG(join_leaves_poll_free), FROM(2, 5, 1)},
    {CLIENT_FLAG(commit_reports_rebalance), FROM(2, 5, 0)},
    {CLIENT_FLAG(commit_rejection_drops_identity), BEFORE(2, 4, 0)},
    {CLIENT_FLAG(ignores_outdated_errors), FROM(2, 6, 0)},
    {CLIENT_FLAG(heartbeats_before_sync), FROM(2, 6, 1)},
    {CLIENT_FLAG(join_failure_drops_identity), RELEASE(2, 6, 1), RELEASE(2, 7, 2)},
    {CLIENT_FLAG(join_failure_drops_identity), RELEASE(2, 8, 0), RELEASE(2, 8, 1)},
    {CLIENT_FLAG(prepares_again_after_reset), RELEASE(2, 7, 2), RELEASE(2, 8, 0)},
    {CLIENT_FLAG(prepares_again_after_reset), FROM(2, 8, 1)},
    {CLIENT_FLAG(keeps_id_on_illegal_generation), FROM(3, 2, 0)},
    {CLIENT_FLAG(sync_rejection_drops_generation), RELEASE(3, 3, 0), RELEASE(3, 3, 2)},
    {CLIENT_FLAG(join_commit_is_never_awaited), RELEASE(3, 2, 0), RELEASE(3, 2, 1)},
    {CLIENT_FLAG(join_commit_leaves_poll_free), FROM(3, 2, 0)},
    {CLIENT_FLAG(join_commit_stops_fetching), FROM(3, 2, 3)},
    {CLIENT_FLAG(sorts_owned_partitions), FROM(2, 8, 1)},
    {CLIENT_FLAG(sticky_claims_carry_generation), FROM(2, 3, 0)},
    {CLIENT_FLAG(cooperative_claims_carry_generation), FROM(2, 8, 1)},
    {CLIENT_FLAG(subscription_carries_generation), FROM(3, 4, 0)},
    {CLIENT_FLAG(can_skip_assignment), FROM(3, 2, 0)},
    {CLIENT_FLAG(skips_buffered_brokers), FROM(4, 0, 0)},
    {CLIENT_FLAG(has_consumer_protocol), FROM(4, 0, 0)},
    {CLIENT_FLAG(loss_stops_fetching), FROM(4, 3, 0)},
    {CLIENT_FLAG(auto_commits_before_loss), RELEASE(4, 0, 0), RELEASE(4, 2, 0)},
    {CLIENT_FLAG(assignor.orders_by_instance_id), FROM(2, 4, 0)},
    {CLIENT_FLAG(assignor.compares_claims), FROM(2, 3, 0)},
    {CLIENT_FLAG(assignor.moves_unclaimed_first), FROM(2, 4, 0)},
    {CLIENT_FLAG(assignor.has_equal_subscription_path), FROM(2, 5, 1)},
    {CLIENT_FLAG(assignor.ignores_older_generations), RELEASE(2, 5, 1), RELEASE(3, 4, 1)},
    {CLIENT_FLAG(assignor.voids_double_claims), FROM(2, 8, 1)},
    {CLIENT_FLAG(assignor.spends_user_data), RELEASE(2, 5, 1), RELEASE(3, 0, 0)},
    {CLIENT_FLAG(assignor.paths_share_claims), FROM(3, 0, 0)},
    {CLIENT_FLAG(assignor.reads_subscription_generation), FROM(3, 4, 0)},
    {CLIENT_FLAG(assignor.loser_of_claim_stays_rival), RELEASE(3, 4, 1), RELEASE(3, 5, 2)},
    {CLIENT_FLAG(assignor.gap_of_one_is_balanced), FROM(3, 5, 2)},
    {CLIENT_FLAG(assignor.counts_upper_quota_places), FROM(3, 0, 0)},
    {CLIENT_FLAG(assignor.trims_by_partition_number), FROM(3, 7, 1)},
    {CLIENT_FLAG(assignor.checks_cooperative_result), RELEASE(2, 4, 0), RELEASE(2, 8, 2)},
    {CLIENT_FLAG(assignor.checks_cooperative_result), RELEASE(3, 0, 0), RELEASE(3, 0, 1)},
};

#define RDKAFKA_FROM(major, minor) RDKAFKA(major, minor, 0), RELEASE_UNENDING

static const Span RDKAFKA_SPANS[] = {
    {CLIENT_FLAG(has_heartbeat_thread), RDKAFKA_FROM(1, 0)},
    {CLIENT_FLAG(has_main_thread), RDKAFKA_FROM(1, 0)},
    {CLIENT_FLAG(auto_commits_outside_poll), RDKAFKA_FROM(1, 0)},
    {CLIENT_FLAG(has_topic_refresh_interval), RDKAFKA_FROM(1, 0)},
    {CLIENT_FLAG(fetches_in_background), RDKAFKA_FROM(1, 0)},
    {CLIENT_FLAG(joins_in_two_steps), RDKAFKA_FROM(1, 3)},
    {CLIENT_FLAG(paces_second_join_step), RDKAFKA(1, 3, 0), RDKAFKA(1, 4, 0)},
    {CLIENT_FLAG(expires_own_session), RDKAFKA_FROM(1, 4)},
    {CLIENT_FLAG(renews_session_in_rebalance), RDKAFKA_FROM(1, 8)},
    {CLIENT_FLAG(auto_commits_in_rebalance), 0, RDKAFKA(1, 7, 0)},
    {CLIENT_FLAG(subscription_carries_generation), RDKAFKA_FROM(2, 2)},
    {CLIENT_FLAG(ignores_outdated_errors), RDKAFKA_FROM(2, 10)},
    {CLIENT_FLAG(has_consumer_protocol), RDKAFKA_FROM(2, 12)},
    {CLIENT_FLAG(revokes_before_leaving), RDKAFKA_FROM(2, 15)},
    {CLIENT_FLAG(assignor.orders_by_instance_id), RDKAFKA_FROM(1, 3)},
    {CLIENT_FLAG(assignor.orders_mixed_pairs_by_member_id), RDKAFKA_FROM(1, 3)},
    {CLIENT_FLAG(assignor.compares_claims), RDKAFKA_FROM(1, 6)},
    {CLIENT_FLAG(assignor.moves_unclaimed_first), RDKAFKA_FROM(1, 6)},
    {CLIENT_FLAG(assignor.sorts_partitions), RDKAFKA_FROM(1, 6)},
    {CLIENT_FLAG(assignor.hears_no_claims), RDKAFKA(1, 6, 0), RDKAFKA(1, 7, 0)},
    {CLIENT_FLAG(assignor.reads_subscription_generation), RDKAFKA_FROM(2, 2)},
};

/* What a binding adds to the librdkafka that it bundles. */
static const struct {
    Binding binding;
    Span span;
} BINDING_SPANS[] = {
    {BINDING_PYTHON, {CLIENT_FLAG(always_has_callback), RDKAFKA_FROM(1, 0)}},
    {BINDING_GO, {CLIENT_FLAG(always_has_callback), RDKAFKA_FROM(1, 0)}},
    {BINDING_GO, {CLIENT_FLAG(unsubscribes_on_close), RDKAFKA(1, 6, 0), RDKAFKA(1, 9, 0)}},
    {BINDING_DOTNET, {CLIENT_FLAG(has_callback_on_request), 0, RDKAFKA(2, 0, 0)}},
    {BINDING_DOTNET, {CLIENT_FLAG(always_has_callback), RDKAFKA_FROM(2, 0)}},
};

static const Span BROKER_SPANS[] = {
    {BROKER_FLAG(has_rebalance_timeout), FROM(0, 10, 1)},
    {BROKER_FLAG(keeps_empty_groups), FROM(0, 10, 1)},
    {BROKER_FLAG(fetch_limit_is_hard), BEFORE(0, 10, 1)},
    {BROKER_FLAG(limits_first_join), FROM(2, 1, 1)},
    {BROKER_FLAG(requires_member_id), FROM(2, 2, 0)},
    {BROKER_FLAG(has_static_members), FROM(2, 3, 0)},
    {BROKER_FLAG(static_swap_restarts_sync), FROM(2, 5, 0)},
    {BROKER_FLAG(size_counts_parked_joins), FROM(2, 6, 0)},
    {BROKER_FLAG(accepts_heartbeat_before_sync), FROM(2, 6, 1)},
    {BROKER_FLAG(stores_static_swap), FROM(2, 6, 1)},
    {BROKER_FLAG(expires_sync), FROM(2, 8, 1)},
    {BROKER_FLAG(can_skip_assignment), FROM(3, 2, 0)},
    {BROKER_FLAG(has_consumer_protocol), FROM(4, 0, 0)},
    {BROKER_FLAG(classic_members_await_target), FROM(4, 3, 0)},
    {BROKER_FLAG(can_bar_classic_members), RELEASE(4, 2, 2), RELEASE(4, 3, 0)},
    {BROKER_FLAG(can_bar_classic_members), FROM(4, 3, 1)},
    {BROKER_FLAG(lets_known_member_rejoin), FROM(4, 2, 0)},
    {BROKER_FLAG(accepts_older_epochs), FROM(4, 3, 0)},
    {BROKER_FLAG(assignor.orders_by_instance_id), FROM(4, 0, 0)},
    {BROKER_FLAG(assignor.extras_go_to_first_members), RELEASE(4, 0, 0), RELEASE(4, 0, 1)},
};

static void raise_flags(void *behaviour, const Span *spans, size_t count, Release release)
{
    for (size_t i = 0; i < count; i++)
        if (spans[i].from <= release && release < spans[i].until)
            G_STRUCT_MEMBER(bool, behaviour, spans[i].flag) = true;
}

ClientBehaviour behaviour_of_client(Release release)
{
    ClientBehaviour behaviour = {0};
    if (release_is_rdkafka(release))
        raise_flags(&behaviour, RDKAFKA_SPANS, G_N_ELEMENTS(RDKAFKA_SPANS), release);
    else
        raise_flags(&behaviour, CLIENT_SPANS, G_N_ELEMENTS(CLIENT_SPANS), release);
    for (size_t i = 0; i < G_N_ELEMENTS(BINDING_SPANS); i++)
        if (BINDING_SPANS[i].binding == release_binding(release))
            raise_flags(&behaviour, &BINDING_SPANS[i].span, 1, release);
    return behaviour;
}

Release behaviour_first_with_consumer_protocol(Release client)
{
    const Span *span = release_is_rdkafka(client) ? RDKAFKA_SPANS : CLIENT_SPANS;
    while (span->flag != CLIENT_FLAG(has_consumer_protocol))
        span++;
    return span->from | release_binding(client);
}

BrokerBehaviour behaviour_of_broker(Release release)
{
    BrokerBehaviour behaviour = {0};
    raise_flags(&behaviour, BROKER_SPANS, G_N_ELEMENTS(BROKER_SPANS), release);
    return behaviour;
}
