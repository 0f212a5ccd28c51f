#include "model/broker/kip848/requests.h"

#include "model/broker/kip848/members.h"
#include "model/broker/kip848/migration.h"
#include "model/broker/kip848/patterns.h"
#include "model/broker/kip848/targets.h"

void kip848_reply_after_write(const Kip848Group *group, Exchange *exchange)
{
    const WritePlan write = group_plan_write(group->group);
    exchange->reply.error = write.times_out ? ERROR_COORDINATOR_NOT_AVAILABLE : ERROR_NONE;
    exchange_delay(exchange, write.delay, exchange_send_reply);
}

/* Before 4.2 the epoch 0 of a join is checked like any other epoch. A member that the coordinator still knows
 * is then fenced at every try until its session ends, unless 0 was its epoch before. */
static bool is_fenced_on_rejoining(const Kip848Member *member)
{
    return !member->group->spec->behaviour.lets_known_member_rejoin && member->facts.instance_id == NULL &&
           member->epoch != EPOCH_JOINING && member->previous_epoch != EPOCH_JOINING;
}

/* Until a static member has left, any join under its instance id is refused, even its own. The classic
 * protocol does the reverse, and fences the old process. */
static KafkaError admit(Kip848Group *group, const Request *request, Kip848Member **member)
{
    const Identity identity = request->identity;
    if (!kip848_has_room(group, identity.member_id))
        return ERROR_GROUP_MAX_SIZE_REACHED;
    const KafkaError error = kip848_find_member(group, identity, member);
    if (*member == NULL) {
        *member = kip848_member_new(group, identity.member_id, identity.instance_id);
    } else if (identity.instance_id != NULL && !(*member)->is_away && !(*member)->is_classic) {
        return ERROR_UNRELEASED_INSTANCE_ID;
    } else if (is_fenced_on_rejoining(*member)) {
        return ERROR_FENCED_MEMBER_EPOCH;
    } else if (error == ERROR_FENCED_INSTANCE_ID) {
        group_note_replacement(group->group, request->consumer);
        kip848_member_rename(*member, identity.member_id);
    }
    kip848_member_update(*member, request, false);
    return ERROR_NONE;
}

/* A heartbeat with the member's previous epoch is taken to mean that a reply was lost, provided that the
 * member owns nothing outside its assignment (throwIfConsumerGroupMemberEpochIsInvalid). */
static KafkaError recognise(const Kip848Group *group, const Request *request, Kip848Member **member)
{
    const KafkaError error = kip848_find_member(group, request->identity, member);
    const int epoch = request->identity.generation;
    if (error != ERROR_NONE || epoch < 0 || (epoch == (*member)->epoch && !(*member)->is_away))
        return error;
    g_autoptr(PartitionList) foreign = partition_list_minus(request->partitions, (*member)->facts.assignment);
    return epoch == (*member)->previous_epoch && foreign->count == 0 && !(*member)->is_away
               ? ERROR_NONE
               : ERROR_FENCED_MEMBER_EPOCH;
}

/* A static member's assignment is held for its successor until its session ends. Leaving ends its epoch, and
 * with it the time limit on revoking (scheduleConsumerGroupRebalanceTimeout). */
static void leave(Kip848Member *member, int epoch)
{
    if (epoch == EPOCH_LEAVING_FOR_NOW) {
        member->is_away = true;
        timer_cancel(member->group->engine, &member->deadline);
        kip848_set_assignment(member, partition_list_ref(member->facts.assignment), NULL, member->epoch);
    } else {
        kip848_member_fence(member, CAUSE_LEFT, 0);
    }
}

void kip848_heartbeat(Kip848Group *group, Exchange *exchange)
{
    const Request *request = &exchange->request;
    const int epoch = request->identity.generation;
    Kip848Member *member = NULL;
    /* A member whose group has turned classic is not told that it is unknown, and so does not join again. */
    KafkaError error = group->active            ? ERROR_NONE
                       : epoch == EPOCH_JOINING ? migration_upgrade(group)
                                                : ERROR_GROUP_ID_NOT_FOUND;
    if (error == ERROR_NONE)
        error = epoch == EPOCH_JOINING ? admit(group, request, &member) : recognise(group, request, &member);
    if (error == ERROR_FENCED_MEMBER_EPOCH && epoch == EPOCH_JOINING) {
        /* The Java client joins again at once, so this answer takes a millisecond for time to advance. */
        exchange->reply.error = error;
        exchange_delay(exchange, MILLISECOND, exchange_send_reply);
        return;
    }
    if (error != ERROR_NONE || member == NULL) {
        exchange_reply(exchange, error);
        return;
    }
    if (epoch < 0) {
        leave(member, epoch);
        kip848_reply_after_write(group, exchange);
        return;
    }
    if (epoch != EPOCH_JOINING && request->subscription != NULL)
        kip848_member_resubscribe(member, request->subscription);
    const int epoch_before = member->epoch;
    g_autoptr(PartitionList) before = partition_list_ref(member->facts.assignment);
    kip848_reconcile(member, request->partitions);
    kip848_reset_session(member);
    exchange->reply.generation = member->epoch;
    exchange->reply.assignment = partition_list_ref(member->facts.assignment);
    exchange->reply.heartbeat_interval = group->spec->settings.consumer_heartbeat_interval;
    if (epoch == EPOCH_JOINING || member->epoch != epoch_before ||
        !partition_list_equal(before, member->facts.assignment))
        kip848_reply_after_write(group, exchange);
    else
        exchange_reply(exchange, ERROR_NONE);
    patterns_match_if_due(group);
}

/* A commit with an older epoch is accepted for partitions that the member has held since that epoch
 * (KIP-1251). */
static bool has_held_since(const Kip848Member *member, const Exchange *commit)
{
    const PartitionList *listed = commit->request.partitions;
    for (int i = 0; i < (listed != NULL ? listed->count : commit->offset_count); i++) {
        const PartitionHolder *holder =
            kip848_holder(member->group, listed != NULL ? listed->ids[i] : commit->offsets[i].partition);
        if (holder->member != member || holder->since_epoch > commit->request.identity.generation)
            return false;
    }
    return true;
}

/* An empty group takes a commit that names no epoch, as from a member that has just left it
 * (ConsumerGroup.validateOffsetCommit). */
KafkaError kip848_admit_commit(const Kip848Group *group, const Exchange *commit)
{
    const Identity identity = commit->request.identity;
    if (identity.generation == NO_GENERATION && group->members.length == 0)
        return ERROR_NONE;
    const Kip848Member *member = g_hash_table_lookup(group->by_id, GUINT_TO_POINTER(identity.member_id));
    if (member == NULL)
        return ERROR_UNKNOWN_MEMBER_ID;
    if (identity.generation == member->epoch ||
        (identity.generation < member->epoch && group->spec->behaviour.accepts_older_epochs &&
         has_held_since(member, commit)))
        return ERROR_NONE;
    return member->is_classic ? ERROR_ILLEGAL_GENERATION : ERROR_STALE_MEMBER_EPOCH;
}

bool kip848_is_stable_member(const Kip848Group *group, Identity identity)
{
    Kip848Member *member = NULL;
    return group->epoch == group->target_epoch &&
           kip848_find_member(group, identity, &member) == ERROR_NONE && kip848_is_reconciled(member) &&
           member->epoch == identity.generation;
}
