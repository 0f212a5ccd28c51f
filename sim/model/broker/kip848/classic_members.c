#include "model/broker/kip848/classic_members.h"

#include "model/broker/classic/classic.h"
#include "model/broker/kip848/members.h"
#include "model/broker/kip848/migration.h"
#include "model/broker/kip848/requests.h"
#include "model/broker/kip848/targets.h"

static bool shares_an_assignor(const Kip848Group *group, const AssignorList *assignors)
{
    for (int i = 0; i < assignors->count; i++) {
        int supporters = 0;
        for (const GList *place = group->members.head; place != NULL; place = place->next) {
            const Kip848Member *member = place->data;
            supporters += member->is_classic &&
                          assignor_list_has(&member->facts.subscription->assignors, assignors->items[i]);
        }
        if (supporters == group->classic_members)
            return true;
    }
    return false;
}

static KafkaError check_join(const Kip848Group *group, const Request *request, const Kip848Member *member)
{
    const BrokerSettings *settings = &group->spec->settings;
    if (!group_allows_session(group->group, request->session_timeout))
        return ERROR_INVALID_SESSION_TIMEOUT;
    if (settings->migration_policy == MIGRATION_DISABLED && group->spec->behaviour.can_bar_classic_members)
        return ERROR_INCONSISTENT_GROUP_PROTOCOL;
    if (!kip848_has_room(group, request->identity.member_id))
        return ERROR_GROUP_MAX_SIZE_REACHED;
    if (!shares_an_assignor(group, &request->subscription->assignors))
        return ERROR_INCONSISTENT_GROUP_PROTOCOL;
    if (request->identity.instance_id == NULL)
        return request->identity.member_id == NO_MEMBER_ID && request->accepts_member_id_required
                   ? ERROR_MEMBER_ID_REQUIRED
                   : ERROR_NONE;
    if (request->identity.member_id == NO_MEMBER_ID ||
        (member != NULL && member->facts.id == request->identity.member_id))
        return ERROR_NONE;
    return member != NULL ? ERROR_FENCED_INSTANCE_ID : ERROR_UNKNOWN_MEMBER_ID;
}

static void join(Kip848Group *group, Exchange *exchange)
{
    const Request *request = &exchange->request;
    Kip848Member *member = NULL;
    kip848_find_member(group, request->identity, &member);
    const KafkaError error = check_join(group, request, member);
    const MemberId id = request->identity.member_id != NO_MEMBER_ID ? request->identity.member_id
                                                                    : group_new_member_id(group->group);
    exchange->reply.member_id = id;
    if (error != ERROR_NONE) {
        exchange_reply(exchange, error);
        return;
    }
    const bool replaces = member != NULL && member->facts.id != id;
    if (replaces) {
        group_note_replacement(group->group, request->consumer);
        kip848_member_rename(member, id);
    }
    member = member != NULL ? member : kip848_member_new(group, id, request->identity.instance_id);
    kip848_member_update(member, request, true);
    kip848_reconcile(member, request->subscription->owned);
    kip848_reset_session(member);
    timer_set(group->engine, &member->deadline, group->engine->now + member->facts.rebalance_timeout);
    exchange->reply.generation = member->epoch;
    exchange->reply.assignor = request->subscription->assignors.items[0];
    const RebalanceTrigger trigger = {.cause = CAUSE_REPLACED, .consumer = request->consumer};
    if (replaces)
        migration_downgrade_if_due(group, group->epoch > group->target_epoch ? &trigger : NULL);
    kip848_reply_after_write(group, exchange);
}

/* A member that does not join within its rebalance timeout from the first such answer is fenced. */
static KafkaError ask_to_rejoin(Kip848Member *member)
{
    timer_set_by(member->group->engine, &member->deadline,
                 member->group->engine->now + member->facts.rebalance_timeout);
    return ERROR_REBALANCE_IN_PROGRESS;
}

static KafkaError sync_member(Kip848Member *member, Exchange *exchange)
{
    if (member->epoch < member->group->target_epoch && member->state != MEMBER_UNREVOKED)
        return ask_to_rejoin(member);
    timer_cancel(member->group->engine, &member->deadline);
    kip848_reset_session(member);
    exchange->reply.assignment = partition_list_ref(member->facts.assignment);
    return ERROR_NONE;
}

/* A classic member can take a step only in a join, so it is asked to join whenever it has one to take
 * (GroupMetadataManager.classicGroupHeartbeatToConsumerGroup). */
static KafkaError heartbeat(Kip848Member *member)
{
    const bool can_gain = member->state == MEMBER_UNRELEASED && !kip848_waits_for_others(member);
    kip848_reset_session(member);
    const Kip848Group *group = member->group;
    const int current =
        group->spec->behaviour.classic_members_await_target ? group->target_epoch : group->epoch;
    return member->epoch < current || member->state == MEMBER_UNREVOKED || can_gain ? ask_to_rejoin(member)
                                                                                    : ERROR_NONE;
}

void kip848_serve_classic(Kip848Group *group, Exchange *exchange)
{
    const Request *request = &exchange->request;
    if (request->api == API_JOIN_GROUP && group->members.length == 0) {
        migration_downgrade(group);
        classic_serve(group->group->classic, exchange);
        return;
    }
    if (request->api == API_JOIN_GROUP) {
        join(group, exchange);
        return;
    }
    Kip848Member *member = NULL;
    KafkaError error = kip848_find_member(group, request->identity, &member);
    if (error == ERROR_NONE && request->api == API_LEAVE_GROUP)
        kip848_member_fence(member, CAUSE_LEFT, 0);
    else if (error == ERROR_NONE && request->identity.generation != member->epoch)
        error = ERROR_ILLEGAL_GENERATION;
    else if (error == ERROR_NONE)
        error = request->api == API_SYNC_GROUP ? sync_member(member, exchange) : heartbeat(member);
    exchange_reply(exchange, error);
}
