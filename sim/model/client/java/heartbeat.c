/* The heartbeat thread (AbstractCoordinator.HeartbeatThread). It wakes every retry.backoff.ms; here only the
 * wakings at which it has something to do are played. */
#include "model/client/java/java.h"

bool heartbeat_is_active(const Client *client)
{
    JavaClient *java = java_of(client);
    const JoinState *join = &java->join;
    if (java->rules != &JAVA_CLASSIC_RULES)
        return false;
    if (client->call == CALL_CLOSE && java->close_step != CLOSE_COMMITTING)
        return false;
    if (!client->behaviour->has_heartbeat_thread)
        return join->state == MEMBER_STABLE && !join->rejoin_needed;
    return join->state == MEMBER_STABLE ||
           (join->state == MEMBER_SYNCING && java->behaviour.heartbeats_before_sync);
}

Micros heartbeat_poll_expires_at(const Client *client)
{
    const Heartbeats *heartbeats = &java_of(client)->heartbeats;
    return (heartbeats->poll_timer_held ? client_now(client) : heartbeats->last_poll) +
           client->settings->max_poll_interval;
}

static void schedule(Client *client)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    /* A skipping client is always in poll, which prompts the thread. */
    if (client->skip.is_on || !client->behaviour->has_heartbeat_thread || !heartbeat_is_active(client))
        return;
    const Directory *directory = &client->directory;
    const Micros now = client_now(client);
    Micros needed = heartbeat_poll_expires_at(client);
    needed = MIN(needed, MIN(heartbeats->due, heartbeats->session_lapses_at));
    if (directory->coordinator == NULL)
        needed = directory->finding ? NEVER : directory->find_backoff.until;
    if (client->inbox.head != NULL)
        needed = now;
    if (needed == NEVER)
        return;
    needed = MAX(needed, MAX(now, heartbeats->tick_anchor + 1));
    timer_set(
        client->world->engine, &heartbeats->thread,
        micros_align_up(needed, heartbeats->tick_anchor, MAX(client->settings->retry_backoff, MILLISECOND)));
}

/* Leaving does not interrupt the application, which finishes its batch while another member starts on it. */
static void leave_for_poll_timeout(Client *client)
{
    client_trace(client,
                 &(TraceEvent){.kind = TRACE_POLL_TIMEOUT, .timeout = client->settings->max_poll_interval});
    membership_leave(client);
}

static void send_classic_heartbeat(Client *client)
{
    java_of(client)->heartbeats.in_flight++;
    client_send(client, client->directory.coordinator, client_request(client, API_HEARTBEAT),
                client->settings->request_timeout);
}

static void do_first_duty(Client *client)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    const Micros now = client_now(client);
    heartbeats->tick_anchor = now;
    if (client->directory.coordinator != NULL && now >= heartbeats->session_lapses_at)
        coordinator_forget(client, API_HEARTBEAT, ERROR_SESSION_LAPSED);
    if (!coordinator_ensure(client))
        return;
    if (now >= heartbeat_poll_expires_at(client)) {
        leave_for_poll_timeout(client);
    } else if (now >= heartbeats->due) {
        heartbeats->due = now + client->settings->heartbeat_interval;
        send_classic_heartbeat(client);
    }
}

static void run_thread(void *owner)
{
    Client *client = owner;
    if (!heartbeat_is_active(client))
        return;
    const bool had_replies = client->inbox.head != NULL;
    client_read_network(client);
    if (heartbeat_is_active(client))
        do_first_duty(client);
    heartbeat_schedule(client);
    if (client->call != CALL_NONE &&
        (had_replies || !heartbeat_is_active(client) || client->directory.coordinator == NULL))
        java_stir(client);
}

void heartbeat_prompt(Client *client)
{
    if (client_now(client) < java_of(client)->heartbeats.due || !heartbeat_is_active(client))
        return;
    do_first_duty(client);
    heartbeat_schedule(client);
}

/* The search holds the coordinator's lock (ensureCoordinatorReady). A heartbeat thread that has woken
 * meanwhile waits for that lock, and so looks at the poll timer before the commit is answered. */
void heartbeat_after_search(Client *client, Micros since)
{
    const Micros now = client_now(client);
    const Micros tick = MAX(client->settings->retry_backoff, MILLISECOND);
    if (now - since < tick || !heartbeat_is_active(client) || now < heartbeat_poll_expires_at(client))
        return;
    java_of(client)->heartbeats.tick_anchor = now - tick;
    schedule(client);
}

void heartbeat_note_poll(Client *client)
{
    java_of(client)->heartbeats.last_poll = client_now(client);
    java_of(client)->heartbeats.poll_timer_held = true;
}

/* This follows Heartbeat.resetTimeouts. */
void heartbeat_start(Client *client)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    const Micros now = client_now(client);
    heartbeats->tick_anchor = heartbeats->last_poll = now;
    heartbeats->due = now + client->settings->heartbeat_interval;
    heartbeats->session_lapses_at = now + client->settings->session_timeout;
    client->directory.find_backoff.failures = 0;
    heartbeat_schedule(client);
}

/* REBALANCE_IN_PROGRESS counts as a good reply. The rejoin itself waits for the next poll. */
static void received(Client *client, Exchange *exchange)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    const KafkaError error = exchange->reply.error;
    SIM_ASSERT(client->world->engine, heartbeats->in_flight > 0);
    heartbeats->in_flight--;
    if (error == ERROR_NONE || error == ERROR_REBALANCE_IN_PROGRESS) {
        heartbeats->session_lapses_at = client_now(client) + client->settings->session_timeout;
        heartbeats->backoff.failures = client->directory.find_backoff.failures = 0;
        if (error == ERROR_REBALANCE_IN_PROGRESS && java_of(client)->join.state == MEMBER_STABLE)
            membership_request_rejoin(client, JOIN_GROUP_REBALANCING);
    } else if (error_is_retriable(error)) {
        client_retry_later(client, &heartbeats->backoff);
        heartbeats->due = heartbeats->backoff.until;
        heartbeat_schedule(client);
    } else if (membership_error_applies(client, exchange)) {
        client_trace_error(client, API_HEARTBEAT, error);
        membership_drop_identity(client, error);
        if (error == ERROR_FENCED_INSTANCE_ID)
            client->fatal = error;
    }
}

void heartbeat_note_pause(Client *client)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    if (heartbeats->poll_timer_held)
        heartbeats->last_poll = client_now(client);
    heartbeats->poll_timer_held = false;
    heartbeat_schedule(client);
    java_stir(client);
}

/* AbstractCoordinator.pollHeartbeat resets the poll timer before it wakes the thread. So a late poll escapes
 * if the thread has woken since, and went to find the coordinator. If it has not woken yet, that is a race
 * which a member that is always this late loses in the end. Without jitter it therefore does at once. */
static void poll_heartbeat(Client *client)
{
    const Micros expiry = heartbeat_poll_expires_at(client);
    if (client->link->jitter == 0 && java_of(client)->heartbeats.tick_anchor < expiry &&
        expiry <= client_now(client) && heartbeat_is_active(client))
        do_first_duty(client);
    heartbeat_note_poll(client);
    heartbeat_prompt(client);
}

static StepResult see_to_group(Client *client)
{
    poll_heartbeat(client);
    if (client->fatal != ERROR_NONE ||
        (rebalance_needs_coordinator(client) && !java_await_coordinator(client)))
        return RESULT_BLOCKED;
    const StepResult result = rebalance_is_due(client) ? rebalance_continue(client) : RESULT_DONE;
    return result == RESULT_DONE && !java_await_coordinator(client) ? RESULT_BLOCKED : result;
}

const JavaRules JAVA_CLASSIC_RULES = {.run_thread = run_thread,
                                      .schedule_thread = schedule,
                                      .send_heartbeat = send_classic_heartbeat,
                                      .heartbeat_received = received,
                                      .see_to_group = see_to_group,
                                      .leave = membership_leave,
                                      .commit_rejected = commit_react_to_rejection};
