#include "model/broker/classic/session.h"

#include "model/broker/classic/members.h"
#include "model/broker/classic/rebalance.h"

/* A pending id is no member, but it holds up a join phase. */
static void forget_pending(ClassicMember *member, TraceCause cause)
{
    ClassicGroup *group = member->group;
    const RebalanceTrigger trigger = {.cause = cause, .consumer = member->facts.consumer};
    classic_member_free(member);
    if (group->state == GROUP_PREPARING)
        classic_rebalance(group, trigger);
}

static void remove_and_rebalance(ClassicMember *member, TraceCause cause, Micros timeout)
{
    ClassicGroup *group = member->group;
    const RebalanceTrigger trigger = {.cause = cause, .consumer = member->facts.consumer};
    classic_member_remove(member, cause, timeout);
    classic_rebalance(group, trigger);
}

/* A session does not end while a request is parked; the reply starts it again. A new member's first join
 * has a limit of its own (MemberMetadata.hasSatisfiedHeartbeat). */
void classic_expire_session(void *owner)
{
    ClassicMember *member = owner;
    const ClassicGroup *group = member->group;
    if (group_defers(group->group, &member->session))
        return;
    if (member->is_pending)
        forget_pending(member, CAUSE_PENDING_EXPIRED);
    else if (member->is_new)
        remove_and_rebalance(member, CAUSE_FIRST_JOIN_TIMED_OUT, FIRST_JOIN_LIMIT);
    else if (member->parked_join == NULL && member->parked_sync == NULL)
        remove_and_rebalance(member, CAUSE_SESSION_EXPIRED, member->facts.session_timeout);
    classic_check(group);
}

/* REBALANCE_IN_PROGRESS is how a member learns that it must join. Older brokers also give that answer
 * between the join and the sync, and renew no session then (KAFKA-10134). */
void classic_heartbeat(ClassicGroup *group, Exchange *exchange)
{
    ClassicMember *member = NULL;
    KafkaError error = classic_find_current_member(group, exchange->request.identity, &member);
    if (error == ERROR_NONE && group->state == GROUP_COMPLETING &&
        !group->spec->behaviour.accepts_heartbeat_before_sync) {
        error = ERROR_REBALANCE_IN_PROGRESS;
    } else if (error == ERROR_NONE) {
        classic_reset_session(member);
        error = group->state == GROUP_PREPARING ? ERROR_REBALANCE_IN_PROGRESS : ERROR_NONE;
    }
    exchange_reply(exchange, error);
}

void classic_leave(ClassicGroup *group, Exchange *exchange)
{
    ClassicMember *member = NULL;
    KafkaError error = classic_find_member(group, exchange->request.identity, &member);
    if (member != NULL && member->is_pending) {
        forget_pending(member, CAUSE_LEFT);
        error = ERROR_NONE;
    } else if (member != NULL && error == ERROR_NONE) {
        remove_and_rebalance(member, CAUSE_LEFT, 0);
    }
    exchange_reply(exchange, error);
}

/* A commit is accepted during the join phase, so that a member can commit before it joins, but not between
 * the join and the sync. An empty group takes a commit that names no generation
 * (GroupCoordinator.doCommitOffsets). */
KafkaError classic_admit_commit(ClassicGroup *group, Identity identity)
{
    if (identity.generation == NO_GENERATION && group->state == GROUP_EMPTY)
        return ERROR_NONE;
    ClassicMember *member = NULL;
    KafkaError error = classic_find_current_member(group, identity, &member);
    if (error == ERROR_NONE && group->state == GROUP_COMPLETING)
        return ERROR_REBALANCE_IN_PROGRESS;
    if (error == ERROR_NONE)
        classic_reset_session(member);
    return error;
}

bool classic_accepts_commits(const ClassicGroup *group, Identity identity)
{
    ClassicMember *member = NULL;
    return (group->state == GROUP_STABLE || group->state == GROUP_PREPARING) &&
           classic_find_current_member(group, identity, &member) == ERROR_NONE;
}

bool classic_is_stable_member(const ClassicGroup *group, Identity identity)
{
    ClassicMember *member = NULL;
    return group->state == GROUP_STABLE &&
           classic_find_current_member(group, identity, &member) == ERROR_NONE;
}
