#include "model/broker/classic/join.h"

#include "model/broker/classic/members.h"
#include "model/broker/classic/rebalance.h"

static RebalanceTrigger trigger_of(TraceCause cause, const Request *request)
{
    return (RebalanceTrigger){cause, request->consumer, request->reason};
}

/* Before KIP-62 a join has no rebalance timeout, and the session timeout serves for both. */
static void update_and_park(ClassicMember *member, Exchange *exchange)
{
    const Request *request = &exchange->request;
    const bool own_timeout = member->group->spec->behaviour.has_rebalance_timeout;
    member->facts.consumer = request->consumer;
    member->facts.session_timeout = request->session_timeout;
    member->facts.rebalance_timeout = own_timeout ? request->rebalance_timeout : request->session_timeout;
    classic_member_resubscribe(member, request->subscription);
    classic_member_park_join(member, exchange);
}

/* GroupCoordinator.addMemberAndRebalance */
static void add_member(ClassicMember *member, Exchange *exchange)
{
    ClassicGroup *group = member->group;
    const RebalanceTrigger trigger = trigger_of(CAUSE_JOINED, &exchange->request);
    classic_member_admit(member, exchange->request.subscription);
    update_and_park(member, exchange);
    member->is_new = group->spec->behaviour.limits_first_join;
    timer_set(group->engine, &member->session, group->engine->now + FIRST_JOIN_LIMIT);
    group->grew_in_window |= group->state == GROUP_PREPARING && group->generation == 0;
    classic_rebalance(group, trigger);
}

/* Before KIP-814 a returning leader is told that it follows, so that it does not assign. */
static void answer_static_swap(ClassicMember *member)
{
    ClassicGroup *group = member->group;
    const BrokerBehaviour *behaviour = &group->spec->behaviour;
    Exchange *exchange = classic_member_unpark_join(member);
    exchange->reply.skip_assignment = group->leader == member && behaviour->can_skip_assignment &&
                                      exchange->request.accepts_skip_assignment;
    classic_fill_join_reply(member, exchange, exchange->reply.skip_assignment);
    if (behaviour->stores_static_swap)
        classic_store(group);
    exchange_delay(exchange, behaviour->stores_static_swap ? group_plan_write(group->group).delay : 0,
                   exchange_send_reply);
}

static void answer_at_once(ClassicMember *member, Exchange *exchange)
{
    classic_fill_join_reply(member, exchange, member->group->leader == member);
    exchange_reply(exchange, ERROR_NONE);
}

/* The new process takes over the old one's assignment, and its lead. A stable group rebalances only if the
 * vote would choose another assignor, and not for a changed subscription (KIP-345, KAFKA-10284). */
static void replace_static_member(ClassicMember *member, Exchange *exchange)
{
    ClassicGroup *group = member->group;
    const BrokerBehaviour *behaviour = &group->spec->behaviour;
    const RebalanceTrigger trigger = trigger_of(CAUSE_REPLACED, &exchange->request);
    group_note_replacement(group->group, trigger.consumer);
    classic_member_turn_away(member, ERROR_FENCED_INSTANCE_ID);
    classic_member_issue_id(member, member->facts.instance_id);
    update_and_park(member, exchange);
    if (!member->is_new)
        classic_reset_session(member);
    if (group->state == GROUP_STABLE &&
        (!behaviour->stores_static_swap || classic_vote(group) == group->assignor))
        answer_static_swap(member);
    else if (group->state == GROUP_COMPLETING && !behaviour->static_swap_restarts_sync)
        answer_at_once(member, classic_member_unpark_join(member));
    else
        classic_rebalance(group, trigger);
}

/* A dynamic member is first sent away with an id, so that a join which times out leaves no member behind
 * (KIP-394). A static member is let in at once. */
static void join_without_id(ClassicGroup *group, Exchange *exchange)
{
    const Request *request = &exchange->request;
    const char *instance_id = request->identity.instance_id;
    ClassicMember *member = g_hash_table_lookup(group->by_instance, instance_id);
    if (member != NULL) {
        replace_static_member(member, exchange);
        return;
    }
    member = classic_member_new(group, (RosterEntry){.instance_id = instance_id,
                                                     .consumer = request->consumer,
                                                     .session_timeout = request->session_timeout});
    classic_member_issue_id(member, instance_id != NULL ? instance_id : request->client_id);
    if (instance_id == NULL && request->accepts_member_id_required &&
        group->spec->behaviour.requires_member_id) {
        classic_reset_session(member);
        exchange->reply.member_id = member->facts.id;
        exchange_reply(exchange, ERROR_MEMBER_ID_REQUIRED);
    } else {
        add_member(member, exchange);
    }
}

/* A join that changes nothing is taken to mean that a reply was lost, and is answered at once. The
 * leader's join in a stable group does start a rebalance, since that is how it asks for one
 * (GroupCoordinator.doCurrentMemberJoinGroup). */
static void join_with_id(ClassicGroup *group, Exchange *exchange)
{
    const Request *request = &exchange->request;
    ClassicMember *member = NULL;
    KafkaError error = classic_find_member(group, request->identity, &member);
    if (member != NULL && member->is_pending) {
        add_member(member, exchange);
    } else if (error != ERROR_NONE || member == NULL) {
        exchange_reply(exchange, error);
    } else if (group->state != GROUP_PREPARING &&
               subscription_equal(member->facts.subscription, request->subscription) &&
               (group->state == GROUP_COMPLETING || group->leader != member)) {
        answer_at_once(member, exchange);
    } else {
        update_and_park(member, exchange);
        classic_rebalance(group, trigger_of(CAUSE_REJOINED, request));
    }
}

/* During a join phase only parked joins count, so a slow member can lose its place (acceptJoiningMember). */
static bool has_room(const ClassicGroup *group, const ClassicMember *member)
{
    const int64_t limit = group->spec->settings.group_max_size;
    const bool is_member = member != NULL && !member->is_pending;
    if (group->state == GROUP_PREPARING && group->spec->behaviour.size_counts_parked_joins)
        return (is_member && member->parked_join != NULL) || group->parked_joins < limit;
    return is_member || group->members.length < limit;
}

void classic_join(ClassicGroup *group, Exchange *exchange)
{
    const Request *request = &exchange->request;
    ClassicMember *known = g_hash_table_lookup(group->by_id, GUINT_TO_POINTER(request->identity.member_id));
    if (!group_allows_session(group->group, request->session_timeout)) {
        exchange_reply(exchange, ERROR_INVALID_SESSION_TIMEOUT);
    } else if (!has_room(group, known)) {
        if (known != NULL && !known->is_pending) {
            classic_member_remove(known, CAUSE_GROUP_FULL, 0);
            classic_rebalance(group, trigger_of(CAUSE_GROUP_FULL, request));
        }
        exchange_reply(exchange, ERROR_GROUP_MAX_SIZE_REACHED);
    } else if (!classic_shares_an_assignor(group, &request->subscription->assignors)) {
        exchange_reply(exchange, ERROR_INCONSISTENT_GROUP_PROTOCOL);
    } else if (request->identity.member_id == NO_MEMBER_ID) {
        join_without_id(group, exchange);
    } else {
        join_with_id(group, exchange);
    }
}
