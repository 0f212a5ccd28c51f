/* How a member of the consumer protocol reaches its target (AbstractMembershipManager.maybeReconcile).
 *
 * The background thread commits and acknowledges, but hands each callback to the application's thread. A poll
 * looks for such work only as it begins a turn of its wait, and nothing wakes it for that. So each step takes
 * a turn: until records come or the poll times out. Meanwhile the member reads the partitions that it keeps,
 * and a whole batch may lie between two steps. */
#include "model/client/java/java.h"

/* What follows a callback is the background thread's work, as is another try of the commit. */
bool reconcile_may_step(Client *client)
{
    const JoinStep step = java_of(client)->join.step;
    if (step == STEP_REVOKING_MOVED || step == STEP_SYNCED)
        return true;
    if (step == STEP_COMMITTING && client->settings->auto_commit)
        commit_continue(client);
    const Micros looks_at = java_of(client)->join.poll_looks_at;
    const bool is_ending = client->return_when_empty && client_now(client) >= client->poll_deadline;
    call_wake_at(client, looks_at);
    return looks_at == 0 || (client_now(client) >= looks_at && !is_ending);
}

void reconcile_await_turn(Client *client)
{
    JoinState *join = &java_of(client)->join;
    if (client->call == CALL_POLL && !client->in_callback &&
        (join->poll_looks_at == 0 || join->poll_looks_at < client_now(client)))
        join->poll_looks_at = poll_turn_end(client);
}

static PartitionList *to_revoke(const Client *client, const PartitionList *target)
{
    g_autoptr(PartitionList) held = holdings_list(client);
    return partition_list_minus(held, target);
}

static void begin_reconciling(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    join->rejoin_needed = false;
    partition_list_unref(membership->reconciling);
    membership->reconciling = partition_list_as_set(join->assignment);
    g_autoptr(PartitionList) revoked = to_revoke(client, membership->reconciling);
    for (int i = 0; i < revoked->count; i++)
        buffer_stop_reading(client, holdings_find(client, revoked->ids[i]));
    join->step = STEP_COMMITTING;
    if (client->settings->auto_commit)
        commit_begin(client, client_now(client) + client->settings->max_poll_interval);
}

void reconcile_in_background(Client *client)
{
    const JavaClient *java = java_of(client);
    if (java->join.step != STEP_IDLE || !java->join.rejoin_needed || client->settings->auto_commit)
        return;
    g_autoptr(PartitionList) target = partition_list_as_set(java->join.assignment);
    g_autoptr(PartitionList) revoked = to_revoke(client, target);
    if (revoked->count == 0 || !java->behaviour.only_poll_begins_revocation)
        begin_reconciling(client);
}

static void end_turn_at(Client *client, Micros time)
{
    java_of(client)->join.poll_looks_at = time;
}

static void take_target(Client *client)
{
    const PartitionList *target = client->membership.reconciling;
    g_autoptr(PartitionList) held = holdings_list(client);
    g_autoptr(PartitionList) added = partition_list_minus(target, held);
    java_of(client)->join.step = STEP_SYNCED;
    holdings_replace(client, target);
    java_call_back(client, TRACE_ASSIGNED, added);
}

static StepResult revoke_after_commit(Client *client)
{
    if (client->settings->auto_commit && !commit_continue(client)) {
        end_turn_at(client, poll_turn_end(client));
        return RESULT_PENDING;
    }
    g_autoptr(PartitionList) revoked = to_revoke(client, client->membership.reconciling);
    if (revoked->count == 0) {
        take_target(client);
        return RESULT_DONE;
    }
    java_of(client)->join.step = STEP_REVOKING_MOVED;
    end_turn_at(client, poll_turn_end(client));
    java_call_back(client, TRACE_REVOKED, revoked);
    return RESULT_DONE;
}

/* The poll takes what records it has before it looks again, even if the callback has outlasted its turn. */
static void drop_revoked(Client *client)
{
    JoinState *join = &java_of(client)->join;
    g_autoptr(PartitionList) held = holdings_list(client);
    g_autoptr(PartitionList) revoked = partition_list_minus(held, client->membership.reconciling);
    g_autoptr(PartitionList) kept = partition_list_minus(held, revoked);
    holdings_replace(client, kept);
    join->step = STEP_AWAITING;
    end_turn_at(client, MAX(join->poll_looks_at, client_now(client) + 1));
}

static void acknowledge(Client *client)
{
    Membership *membership = &client->membership;
    g_autoptr(PartitionList) held = holdings_list(client);
    /* A member acknowledges only a target that it has reached. */
    SIM_ASSERT(client->world->engine, partition_list_equal(held, membership->reconciling));
    java_of(client)->join.step = STEP_IDLE;
    partition_list_unref(membership->acknowledged);
    membership->acknowledged = partition_list_ref(membership->reconciling);
    commit_restart_auto_timer(client);
    kip848_heartbeat_now(client);
    end_turn_at(client, poll_turn_end(client));
    reconcile_in_background(client);
}

/* From 4.2 a poll does not wait while the background thread begins, but is woken at once for another turn. */
StepResult reconcile_step(Client *client)
{
    const JavaClient *java = java_of(client);
    if (java->join.step == STEP_IDLE) {
        begin_reconciling(client);
        if (client->settings->auto_commit && !commit_continue(client))
            end_turn_at(client, poll_turn_end(client));
        else if (java->behaviour.any_answer_ends_turn)
            end_turn_at(client, client_now(client) + 1);
    } else if (java->join.step == STEP_COMMITTING) {
        return revoke_after_commit(client);
    } else if (java->join.step == STEP_REVOKING_MOVED) {
        drop_revoked(client);
    } else if (java->join.step == STEP_AWAITING) {
        take_target(client);
    } else {
        acknowledge(client);
    }
    return RESULT_DONE;
}
