/* A member of the consumer protocol (KIP-848). A background thread does all the networking, and has no
 * session timer of its own; the application thread runs the callbacks, inside poll. */
#include "model/client/java/java.h"

static bool sends_heartbeats(const Client *client)
{
    return java_of(client)->join.state != MEMBER_UNJOINED;
}

/* A thread whose heartbeat is due but must wait for an answer does not sleep, so it sees a poll timeout at
 * once (HeartbeatRequestState.timeToNextHeartbeatMs). */
static Micros next_waking(const Client *client)
{
    const Heartbeats *heartbeats = &java_of(client)->heartbeats;
    if (!sends_heartbeats(client))
        return NEVER;
    return heartbeats->in_flight > 0 ? MAX(heartbeats->due, heartbeat_poll_expires_at(client))
                                     : heartbeats->due;
}

static void schedule_background_thread(Client *client)
{
    JavaClient *java = java_of(client);
    const Directory *directory = &client->directory;
    Micros needed = next_waking(client);
    if (directory->coordinator == NULL)
        needed = directory->finding ? NEVER : directory->find_backoff.until;
    if (client->inbox.head != NULL)
        needed = 0;
    if (needed != NEVER)
        timer_set(client->world->engine, &java->heartbeats.thread, MAX(needed, client_now(client)));
}

static void send_heartbeat(Client *client, int epoch)
{
    JavaClient *java = java_of(client);
    Exchange *exchange = joining_kip848_heartbeat(client, epoch);
    exchange->request.partitions = partition_list_ref(client->membership.acknowledged);
    java->heartbeats.in_flight++;
    java->heartbeats.due = client_now(client) + java->heartbeats.interval;
    client_send(client, client->directory.coordinator, exchange, client->settings->request_timeout);
}

static void send_at_own_epoch(Client *client)
{
    send_heartbeat(client, MAX(client->membership.identity.generation, EPOCH_JOINING));
}

/* The thread sends a late heartbeat as soon as it runs. A fetch needs the application to ask for it too, so
 * after a pause the coordinator's answer comes first. It does not wake a waiting poll, so it keeps the
 * records from the application only if it stops the fetcher. */
static void heartbeat_if_due(Client *client)
{
    const JavaClient *java = java_of(client);
    const Micros now = client_now(client);
    if (java->heartbeats.in_flight > 0 || now < java->heartbeats.due)
        return;
    if (now > java->heartbeats.due && java->behaviour.loss_stops_fetching)
        buffer_hold_fetches_until(client, now + 1);
    send_at_own_epoch(client);
}

/* The member sends no heartbeat until a poll has run the lost callback. */
static void step_out(Client *client, JoinReason reason)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    join->state = MEMBER_UNJOINED;
    join->step = STEP_IDLE;
    membership->identity.generation = NO_GENERATION;
    join->rejoin_needed = true;
    membership->reason = reason;
    membership->resets++;
    client->fetcher.stopped = java_of(client)->behaviour.loss_stops_fetching;
    g_clear_pointer(&join->assignment, partition_list_unref);
    g_clear_pointer(&membership->acknowledged, partition_list_unref);
    if (client->fetcher.holdings->len > 0)
        reconcile_await_turn(client);
}

static void leave(Client *client)
{
    if (sends_heartbeats(client) && client->directory.coordinator != NULL &&
        joining_announces_leave(client, client_leave_cause(client)))
        send_heartbeat(client, joining_leave_epoch(client, client_leave_cause(client)));
    step_out(client, JOIN_AFTER_POLL_TIMEOUT);
}

/* The poll timer is looked at only when the thread wakes, which may be a heartbeat interval late. */
static void run_background_thread(void *owner)
{
    Client *client = owner;
    const bool had_replies = client->inbox.head != NULL;
    client_read_network(client);
    if (coordinator_ensure(client) && sends_heartbeats(client)) {
        if (client_now(client) >= heartbeat_poll_expires_at(client)) {
            client_trace(client, &(TraceEvent){.kind = TRACE_POLL_TIMEOUT,
                                               .timeout = client->settings->max_poll_interval});
            leave(client);
        } else {
            heartbeat_if_due(client);
        }
    }
    schedule_background_thread(client);
    if (client->call != CALL_NONE && (had_replies || !sends_heartbeats(client)))
        java_stir(client);
}

/* Before 4.2 a poll does not sleep until it knows the interval, so it is mostly awake for the first answer.
 */
static void take_reply(Client *client, Reply *reply)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    const bool is_awake = heartbeats->interval == 0 && !java_of(client)->behaviour.any_answer_ends_turn;
    if (heartbeats->interval != reply->heartbeat_interval)
        heartbeats->due = client_now(client) + reply->heartbeat_interval;
    heartbeats->interval = reply->heartbeat_interval;
    heartbeats->backoff.failures = client->directory.find_backoff.failures = 0;
    SIM_ASSERT(client->world->engine, join->state != MEMBER_UNJOINED && reply->generation >= EPOCH_JOINING);
    membership->identity.generation = reply->generation;
    if (join->state == MEMBER_STABLE && partition_list_equal(join->assignment, reply->assignment))
        return;
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    join->state = MEMBER_STABLE;
    join->rejoin_needed = true;
    partition_list_unref(join->assignment);
    join->assignment = g_steal_pointer(&reply->assignment);
    reconcile_in_background(client);
    if (!is_awake)
        reconcile_await_turn(client);
}

static void kip848_received(Client *client, Exchange *exchange)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    const KafkaError error = exchange->reply.error;
    const bool is_current = exchange->serial == client->membership.resets;
    SIM_ASSERT(client->world->engine, heartbeats->in_flight > 0);
    heartbeats->in_flight--;
    if (is_current && error == ERROR_NONE) {
        take_reply(client, &exchange->reply);
    } else if (is_current && error_is_retriable(error)) {
        client_retry_later(client, &heartbeats->backoff);
        heartbeats->due = heartbeats->backoff.until;
    } else if (is_current) {
        client_trace_error(client, API_CONSUMER_GROUP_HEARTBEAT, error);
        step_out(client, JOIN_IDENTITY_LOST);
        if (error != ERROR_UNKNOWN_MEMBER_ID && error != ERROR_FENCED_MEMBER_EPOCH)
            client->fatal = error;
    }
    schedule_background_thread(client);
}

void kip848_heartbeat_now(Client *client)
{
    java_of(client)->heartbeats.due = client_now(client);
    schedule_background_thread(client);
}

static void start_over(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    g_autoptr(PartitionList) held = holdings_list(client);
    if (held->count > 0) {
        if (java_of(client)->behaviour.auto_commits_before_loss && client->directory.coordinator != NULL)
            commit_periodically(client);
        join->poll_looks_at = 0;
        java_call_back(client, TRACE_LOST, held);
        holdings_replace(client, NULL);
        return;
    }
    joining_ensure_member_id(client);
    client->fetcher.stopped = false;
    join->state = MEMBER_JOINING;
    join->rejoin_needed = false;
    client_trace(client, &(TraceEvent){.kind = TRACE_JOINING, .reason = membership->reason});
    kip848_heartbeat_now(client);
}

/* Nothing here blocks a poll but a callback: records flow even while the coordinator is unknown. */
static StepResult kip848_see_to_group(Client *client)
{
    StepResult result = RESULT_DONE;
    heartbeat_note_poll(client);
    metadata_match_pattern(client);
    if (sends_heartbeats(client) && client->directory.coordinator != NULL)
        heartbeat_if_due(client);
    while (client->fatal == ERROR_NONE && result == RESULT_DONE && !client->in_callback &&
           rebalance_is_due(client) && reconcile_may_step(client)) {
        if (java_of(client)->join.state == MEMBER_UNJOINED)
            start_over(client);
        else
            result = reconcile_step(client);
    }
    if (client->fatal != ERROR_NONE || client->in_callback)
        return RESULT_BLOCKED;
    return result == RESULT_DONE && client->directory.coordinator != NULL ? result : RESULT_PENDING;
}

/* A rejected commit does not change the membership; only the answer to a heartbeat does. */
static KafkaError commit_rejected(Client *client, const Exchange *exchange)
{
    client_trace_error(client, API_OFFSET_COMMIT, exchange->reply.error);
    return ERROR_COMMIT_FAILED;
}

const JavaRules JAVA_KIP848_RULES = {.run_thread = run_background_thread,
                                     .schedule_thread = schedule_background_thread,
                                     .send_heartbeat = send_at_own_epoch,
                                     .heartbeat_received = kip848_received,
                                     .see_to_group = kip848_see_to_group,
                                     .leave = leave,
                                     .commit_rejected = commit_rejected,
                                     .commits_from_outside = true};
