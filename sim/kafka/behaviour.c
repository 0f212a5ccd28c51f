#include "kafka/behaviour.h"

#include "kafka/family.h"

#define BROKER_FLAG(name) offsetof(BrokerBehaviour, name)

static const BehaviourSpan BROKER_BEHAVIOURS[] = {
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
    {BROKER_FLAG(fences_periodically), FROM(4, 0, 0)},
    {BROKER_FLAG(classic_members_await_target), FROM(4, 3, 0)},
    {BROKER_FLAG(can_bar_classic_members), .from = VERSION(4, 2, 2), .until = VERSION(4, 3, 0)},
    {BROKER_FLAG(can_bar_classic_members), FROM(4, 3, 1)},
    {BROKER_FLAG(lets_known_member_rejoin), FROM(4, 2, 0)},
    {BROKER_FLAG(accepts_older_epochs), FROM(4, 3, 0)},
    {BROKER_FLAG(assignor.orders_by_instance_id), FROM(4, 0, 0)},
    {BROKER_FLAG(assignor.extras_go_to_first_members), .from = VERSION(4, 0, 0), .until = VERSION(4, 0, 1)},
    {0},
};

static bool span_covers(const BehaviourSpan *span, Release release)
{
    return span->from <= release.version && release.version < span->until &&
           (span->binding == 0 || span->binding == release.binding);
}

void behaviour_raise_flags(const BehaviourSpan *spans, Release release, void *flags)
{
    for (const BehaviourSpan *span = spans; span->until != 0; span++)
        if (span_covers(span, release))
            G_STRUCT_MEMBER(bool, flags, span->flag) = true;
}

ClientBehaviour behaviour_of_client(Release release)
{
    ClientBehaviour behaviour = {0};
    if (release.family != NULL)
        behaviour_raise_flags(release.family->behaviours, release, &behaviour);
    return behaviour;
}

BrokerBehaviour behaviour_of_broker(Release release)
{
    BrokerBehaviour behaviour = {0};
    behaviour_raise_flags(BROKER_BEHAVIOURS, release, &behaviour);
    return behaviour;
}

static bool has_flag(const BehaviourSpan *spans, size_t flag, Release release)
{
    for (const BehaviourSpan *span = spans; span->until != 0; span++)
        if (span->flag == flag && span_covers(span, release))
            return true;
    return false;
}

static bool have_same_flags(const BehaviourSpan *spans, Release one, Release other)
{
    for (const BehaviourSpan *span = spans; span != NULL && span->until != 0; span++)
        if (has_flag(spans, span->flag, one) != has_flag(spans, span->flag, other))
            return false;
    return true;
}

bool behaviour_is_alike(Release one, Release other)
{
    const ClientFamily *family = one.family;
    g_assert(family == other.family);
    if (family == NULL)
        return have_same_flags(BROKER_BEHAVIOURS, one, other);
    return have_same_flags(family->behaviours, one, other) &&
           have_same_flags(family->own_behaviours, one, other);
}

Release behaviour_first_with_consumer_protocol(Release release)
{
    const ClientFamily *family = release.family;
    const size_t flag =
        family != NULL ? CLIENT_FLAG(has_consumer_protocol) : BROKER_FLAG(has_consumer_protocol);
    for (const BehaviourSpan *span = family != NULL ? family->behaviours : BROKER_BEHAVIOURS;
         span->until != 0; span++)
        if (span->flag == flag)
            return release_at(release, span->from);
    return (Release){0};
}
