/* The application thread's part in a rebalance, which it plays only inside poll
 * (AbstractCoordinator.joinGroupIfNeeded, ConsumerCoordinator.onJoinPrepare and onJoinComplete). */
#include "model/client/java/java.h"

static bool is_cooperative(const Client *client)
{
    return assignor_list_is_cooperative(&client->settings->assignors);
}

static bool was_reset(const Client *client)
{
    return client->membership.identity.generation == NO_GENERATION;
}

static StepResult while_joining(const Client *client)
{
    return java_of(client)->behaviour.join_leaves_poll_free ? RESULT_PENDING : RESULT_BLOCKED;
}

/* An expelled member gets the revoked callback before 2.4, and from then on the lost one. */
static void give_up_partitions(Client *client)
{
    JoinState *join = &java_of(client)->join;
    g_autoptr(PartitionList) held = holdings_list(client);
    const bool lost = was_reset(client) && java_of(client)->behaviour.has_lost_callback;
    join->prepared = true;
    join->step = STEP_IDLE;
    client->fetcher.stopped = false;
    if (lost ? held->count == 0 : is_cooperative(client))
        return;
    java_call_back(client, lost ? TRACE_LOST : TRACE_REVOKED, held);
    holdings_replace(client, NULL);
}

static StepResult begin_join(Client *client)
{
    JoinState *join = &java_of(client)->join;
    if (client_now(client) < join->retry_at) {
        call_wake_at(client, join->retry_at);
        return while_joining(client);
    }
    if (!join->prepared && !metadata_is_fresh_for_join(client))
        return RESULT_BLOCKED;
    if (join->prepared) {
        membership_send_join(client);
    } else if (client->settings->auto_commit) {
        join->step = STEP_COMMITTING;
        client->fetcher.stopped =
            java_of(client)->behaviour.join_commit_stops_fetching && !is_cooperative(client);
        commit_begin(client, client_now(client) + client->settings->max_poll_interval);
    } else {
        give_up_partitions(client);
    }
    return RESULT_DONE;
}

static StepResult commit_before_join(Client *client)
{
    JoinState *join = &java_of(client)->join;
    if (!commit_continue(client))
        return java_of(client)->behaviour.join_commit_leaves_poll_free ? RESULT_PENDING : RESULT_BLOCKED;
    if (java_of(client)->behaviour.join_commit_is_never_awaited && java_of(client)->commits.sent) {
        /* KAFKA-14024: only a commit that ends before it is sent lets the join begin. */
        join->step = STEP_IDLE;
        join->retry_at = client_now(client) + POLL_TIMEOUT;
    } else {
        give_up_partitions(client);
    }
    return RESULT_DONE;
}

static StepResult handle_failure(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    const KafkaError error = join->failure;
    join->step = STEP_IDLE;
    if (!java_of(client)->behaviour.heartbeats_before_sync && error != ERROR_MEMBER_ID_REQUIRED)
        join->state = MEMBER_UNJOINED;
    if (error_is_retriable(error)) {
        if (java_of(client)->behaviour.join_failure_drops_identity)
            membership_drop_identity(client, error);
        join->retry_at = client_now(client) + MAX(client->settings->retry_backoff, MILLISECOND);
        membership->reason = JOIN_RETRY;
    } else if (error != ERROR_MEMBER_ID_REQUIRED && error != ERROR_REBALANCE_IN_PROGRESS &&
               error != ERROR_UNKNOWN_MEMBER_ID && error != ERROR_ILLEGAL_GENERATION) {
        client->fatal = error;
        return RESULT_BLOCKED;
    }
    return RESULT_DONE;
}

static int compare_topics(const void *a, const void *b, void *context)
{
    const int *topic_of = context;
    return topic_of[*(const int *)a] - topic_of[*(const int *)b];
}

/* Only the assignor that was chosen hears of the result. Sticky's memory keeps a partition that it got twice.
 */
static void remember_assignment(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    if (membership->assignor == ASSIGNOR_COOPERATIVE_STICKY)
        membership->cooperative_generation = membership->identity.generation;
    if (membership->assignor != ASSIGNOR_STICKY)
        return;
    g_autoptr(GArray) by_topic = g_array_new(FALSE, FALSE, sizeof(int));
    if (join->assignment != NULL)
        g_array_append_vals(by_topic, join->assignment->ids, (guint)join->assignment->count);
    g_array_sort_with_data(by_topic, compare_topics, client->world->scenario->topic_of_partition);
    partition_list_unref(join->sticky_memory);
    join->sticky_memory = partition_list_copy((int *)(void *)by_topic->data, (int)by_topic->len);
    join->sticky_generation = membership->identity.generation;
}

static bool matches_subscription(const Client *client, const PartitionList *assigned)
{
    for (int i = 0; i < assigned->count; i++)
        if (!topic_set_has(&client->spec->topics,
                           client->world->scenario->topic_of_partition[assigned->ids[i]]))
            return false;
    return true;
}

/* A cooperative member revokes what moves, without a commit, and asks for a second round. */
static StepResult revoke_moved_partitions(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    join->step = STEP_IDLE;
    if (join->state != MEMBER_STABLE)
        return RESULT_DONE;
    g_autoptr(PartitionList) assigned = partition_list_as_set(join->assignment);
    join->prepared = false;
    if (!matches_subscription(client, assigned)) {
        membership_request_rejoin(client, JOIN_METADATA_CHANGED);
        return RESULT_DONE;
    }
    SIM_ASSERT(client->world->engine, membership->identity.generation != NO_GENERATION);
    remember_assignment(client);
    join->step = STEP_REVOKING_MOVED;
    g_autoptr(PartitionList) held = holdings_list(client);
    g_autoptr(PartitionList) revoked = partition_list_minus(held, assigned);
    if (revoked->count > 0) {
        java_call_back(client, TRACE_REVOKED, revoked);
        membership_request_rejoin(client, JOIN_PARTITIONS_REVOKED);
    }
    return RESULT_DONE;
}

static StepResult take_assignment(Client *client)
{
    JoinState *join = &java_of(client)->join;
    g_autoptr(PartitionList) assigned = partition_list_as_set(join->assignment);
    g_autoptr(PartitionList) held = holdings_list(client);
    g_autoptr(PartitionList) added = partition_list_minus(assigned, held);
    join->step = STEP_IDLE;
    commit_restart_auto_timer(client);
    if (!partition_list_equal(assigned, held))
        holdings_replace(client, assigned);
    leader_check_metadata(client);
    java_call_back(client, TRACE_ASSIGNED, added);
    return RESULT_DONE;
}

static StepResult take_step(Client *client)
{
    switch (java_of(client)->join.step) {
    case STEP_IDLE:
        return begin_join(client);
    case STEP_COMMITTING:
        return commit_before_join(client);
    case STEP_FAILED:
        return handle_failure(client);
    case STEP_SYNCED:
        return revoke_moved_partitions(client);
    case STEP_REVOKING_MOVED:
        return take_assignment(client);
    case STEP_AWAITING:
        /* Each pass of a poll that does not wait for the join asks for fresh metadata again. */
        if (client->spec->pattern != NULL && java_of(client)->behaviour.join_leaves_poll_free &&
            metadata_is_fresh_for_join(client))
            call_wake_at(client, client->directory.metadata_backoff.until);
        break;
    }
    return while_joining(client);
}

StepResult rebalance_continue(Client *client)
{
    StepResult result = RESULT_DONE;
    while (result == RESULT_DONE && !client->in_callback && rebalance_is_due(client))
        result = !rebalance_needs_coordinator(client) || java_await_coordinator(client) ? take_step(client)
                                                                                        : RESULT_BLOCKED;
    return client->in_callback ? RESULT_BLOCKED : result;
}
