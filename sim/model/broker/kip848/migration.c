/* A live group changing protocol, and classic members in a consumer-protocol group. They go on joining and
 * syncing, but each by itself, with its epoch for a generation. */
#include "model/broker/group.h"

static bool allows(const Kip848Group *group, MigrationPolicy direction)
{
    const int policy = group->spec->settings.migration_policy;
    return policy == MIGRATION_BIDIRECTIONAL || policy == (int)direction;
}

static void adopt(Kip848Group *group, const RosterEntry *entry)
{
    Kip848Member *member = kip848_member_new(group, entry->id, entry->instance_id);
    member->facts.consumer = entry->consumer;
    member->facts.session_timeout = entry->session_timeout;
    member->facts.rebalance_timeout = entry->rebalance_timeout;
    member->facts.subscription = subscription_ref(entry->subscription);
    member->is_classic = true;
    member->target = partition_list_as_set(entry->assignment);
    member->epoch = group->epoch;
    group->classic_members++;
    kip848_set_assignment(member, partition_list_ref(member->target), NULL, group->epoch);
    kip848_reset_session(member);
}

KafkaError migration_upgrade(Kip848Group *group)
{
    ClassicGroup *classic = &group->group->classic;
    const int64_t room = group->spec->settings.consumer_max_size - classic->members.length;
    if (classic->members.length > 0 && (!allows(group, MIGRATION_UPGRADE) || room < 0))
        return ERROR_GROUP_ID_NOT_FOUND;
    if (room == 0)
        return ERROR_GROUP_MAX_SIZE_REACHED;
    offsets_interrupt_deferred(group->group);
    g_autoptr(GArray) roster = classic_roster(classic);
    classic_unload(classic, ERROR_REBALANCE_IN_PROGRESS);
    if (group->holds == NULL)
        group->holds =
            g_new0(GroupPartitionHold,
                   (size_t)group->group->world->scenario->groups[group->group->number].group_partition_count);
    group->active = true;
    group->epoch = group->target_epoch = roster->len > 0 ? classic->generation : 0;
    group->next_target_at = group->next_growth_at = 0;
    for (guint i = 0; i < roster->len; i++)
        adopt(group, &g_array_index(roster, RosterEntry, i));
    return ERROR_NONE;
}

static void downgrade(Kip848Group *group)
{
    ClassicGroup *classic = &group->group->classic;
    offsets_interrupt_deferred(group->group);
    classic->generation = group->members.length > 0 ? group->epoch : 0;
    classic->state = group->members.length > 0 ? GROUP_STABLE : GROUP_EMPTY;
    while (group->members.head != NULL) {
        Kip848Member *member = group->members.head->data;
        classic_member_restore(classic, &member->facts, member->facts.subscription);
        kip848_member_free(member);
    }
    group->active = false;
    if (classic->state == GROUP_STABLE)
        classic->assignor = classic_vote(classic);
    classic_store(classic);
}

bool migration_downgrade_if_due(Kip848Group *group, const Trigger *rebalance)
{
    if (group->classic_members == 0 || group->classic_members < (int)group->members.length ||
        !allows(group, MIGRATION_DOWNGRADE) || group->classic_members > group->spec->settings.group_max_size)
        return false;
    downgrade(group);
    if (rebalance != NULL)
        classic_rebalance(&group->group->classic, *rebalance);
    return true;
}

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
    const Trigger trigger = {.cause = CAUSE_REPLACED, .consumer = request->consumer};
    if (replaces)
        migration_downgrade_if_due(group, group->epoch > group->target_epoch ? &trigger : NULL);
    kip848_reply_after_write(group, exchange);
}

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

void migration_serve_classic(Kip848Group *group, Exchange *exchange)
{
    const Request *request = &exchange->request;
    if (request->api == API_JOIN_GROUP && group->members.length == 0) {
        downgrade(group);
        classic_join(&group->group->classic, exchange);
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
