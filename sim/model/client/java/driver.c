/* The Java client as a driver: commitSync and close, and the news that the shared parts bring. */
#include "model/client/java/java.h"

#define CLOSE_TIMEOUT (30 * SECOND)

bool java_await_coordinator(Client *client)
{
    if (coordinator_ensure(client))
        return true;
    call_wake_at(client, client->directory.find_backoff.until);
    return false;
}

void java_end_call(Client *client)
{
    client->call = CALL_NONE;
    if (client->inbox.head != NULL)
        heartbeat_schedule(client);
}

static bool continue_commit(Client *client)
{
    client_read_network(client);
    if (!client->behaviour->has_heartbeat_thread) {
        heartbeat_prompt(client);
        call_wake_at(client, java_of(client)->heartbeats.due);
    }
    return commit_continue(client);
}

/* This is KafkaConsumer.position, which gives up after default.api.timeout.ms. */
static bool continue_positioning(Client *client)
{
    const Micros deadline = client->callback.stage_began + client->settings->api_timeout;
    client_read_network(client);
    if (client->fetcher.unpositioned == 0 || client->fatal != ERROR_NONE || client_now(client) >= deadline)
        return true;
    if (java_await_coordinator(client))
        positions_look_up(client);
    call_wake_at(client, client->fetcher.offsets_backoff.until);
    call_wake_at(client, deadline);
    return false;
}

/* This follows ConsumerCoordinator.onLeavePrepare. */
static void revoke_on_close(Client *client)
{
    g_autoptr(PartitionList) held = holdings_list(client);
    if (java_of(client)->behaviour.has_lost_callback && held->count > 0)
        java_call_back(client, java_of(client)->join.state == MEMBER_STABLE ? TRACE_REVOKED : TRACE_LOST,
                       held);
    holdings_replace(client, NULL);
}

/* A LeaveGroup behind a parked JoinGroup is not read until that is answered, so close waits for it. */
static void continue_close(Client *client)
{
    JavaClient *java = java_of(client);
    client_read_network(client);
    if (java->close_step == CLOSE_COMMITTING) {
        if (!commit_continue(client))
            return;
        java->close_step = CLOSE_REVOKING;
        revoke_on_close(client);
        if (client->in_callback)
            return;
    }
    if (java->close_step == CLOSE_REVOKING) {
        java->close_step = CLOSE_LEAVING;
        java->rules->leave(client);
    }
    const Connection *coordinator = client->directory.coordinator;
    if (coordinator != NULL && !connection_is_idle(coordinator) &&
        client_now(client) < java->close_deadline) {
        call_wake_at(client, java->close_deadline);
        return;
    }
    const Micros sessions_end = MIN(connections_closed_at(client), java->close_deadline);
    if (client_now(client) < sessions_end) {
        call_wake_at(client, sessions_end);
        return;
    }
    java_end_call(client);
    client->listener.closed(client->listener.context);
}

static void continue_call(Client *client)
{
    if (client->call == CALL_POLL) {
        poll_continue(client);
    } else if (client->call == CALL_CLOSE) {
        continue_close(client);
    } else if (client->call == CALL_COMMIT && continue_commit(client)) {
        java_end_call(client);
        client->listener.committed(client->listener.context, client->commit_error);
    }
}

static void begin_commit(Client *client, OffsetList offsets)
{
    commit_begin(client, client_now(client) + MAX(client->settings->api_timeout, 1));
    java_of(client)->commits.offsets = offsets;
}

static void begin_close(Client *client)
{
    JavaClient *java = java_of(client);
    java->close_step = CLOSE_COMMITTING;
    java->close_deadline = client_now(client) + MIN(CLOSE_TIMEOUT, client->settings->request_timeout);
    java->commits.awaiting = false;
    if (client->settings->auto_commit && !client->has_unsubscribed)
        commit_begin(client, java->close_deadline);
}

void java_call_back(Client *client, TraceKind kind, const PartitionList *partitions)
{
    call_run_callback(client, kind, partitions);
    if (!client->in_callback)
        return;
    java_of(client)->heartbeats.poll_timer_held = false;
    heartbeat_schedule(client);
}

void java_stir(Client *client)
{
    if (call_is_waiting(client))
        timer_set_by(client->world->engine, &client->wake, client_now(client));
    else
        heartbeat_schedule(client);
}

/* A reply that comes during a batch is read by the commit that follows. If it is SyncGroup's, that commit is
 * sent, and so saves the work on partitions that the next poll revokes. Such a batch is therefore played. */
static void read_after_skipped_batch(Client *client, Api api)
{
    const Micros delay = skip_draw_poll_delay(client);
    const bool plays_batch = delay > 0 && api == API_SYNC_GROUP && client->skip.terms.fate == COMMITS_REFUSED;
    if (plays_batch)
        buffer_end_skip_with_batch(client);
    timer_set_by(client->world->engine, &client->wake, client_now(client) + (plays_batch ? 0 : delay));
}

static void receive(void *context, Exchange *exchange)
{
    Client *client = context;
    if (client->rest.is_on && resting_takes_reply(client, exchange))
        return;
    exchange_queue_push(&client->inbox, exchange);
    const Api api = exchange->request.api;
    if (client->skip.is_on && (api == API_JOIN_GROUP || api == API_SYNC_GROUP))
        read_after_skipped_batch(client, api);
    /* A real reply comes in an event of its own, so a blocked call can go on without another. */
    else if (exchange->connection != NULL && call_is_waiting(client))
        call_resume(client);
    else
        java_stir(client);
}

static void handle_reply(Client *client, Exchange *exchange)
{
    const Api api = exchange->request.api;
    if (api == API_HEARTBEAT || api == API_CONSUMER_GROUP_HEARTBEAT)
        java_of(client)->rules->heartbeat_received(client, exchange);
    else if (api == API_OFFSET_COMMIT)
        commit_received(client, exchange);
    else if (api == API_JOIN_GROUP)
        membership_join_received(client, exchange);
    else if (api == API_SYNC_GROUP)
        membership_sync_received(client, exchange);
    else if (api == API_OFFSET_FETCH)
        positions_received(client, exchange);
}

static void metadata_updated(Client *client)
{
    leader_check_metadata(client);
    leader_assign_if_waiting(client);
}

static void coordinator_searched(Client *client, const Reply *reply)
{
    if (reply->error == ERROR_NONE)
        java_of(client)->heartbeats.session_lapses_at =
            client_now(client) + client->settings->session_timeout;
    else
        client_retry_later(client, &client->directory.find_backoff);
    commit_coordinator_searched(client, reply->error == ERROR_NONE);
    heartbeat_schedule(client);
}

/* A member that loses its coordinator keeps its id, its generation and its partitions. */
static void coordinator_lost(Client *client, KafkaError why)
{
    if (why != ERROR_SESSION_LAPSED)
        client_retry_later(client, &client->directory.find_backoff);
    heartbeat_schedule(client);
}

static void pause_fetching(Client *client, bool paused)
{
    if (paused || java_of(client)->behaviour.keeps_buffer_when_paused)
        return;
    buffer_receive(client);
    buffer_drop(client);
}

/* A rebalance changes nothing for a cooperative member that commits by the clock, unless its share changes.
 */
static bool can_skip(const Client *client)
{
    const bool reads_on = assignor_list_is_cooperative(&client->settings->assignors) &&
                          client->settings->auto_commit && java_of(client)->behaviour.join_leaves_poll_free;
    return reads_on || !rebalance_is_due(client) || commit_is_refused_in_join(client);
}

static Micros quiet_until(const Client *client)
{
    const JavaClient *java = java_of(client);
    if (rebalance_is_due(client) || java->heartbeats.in_flight > 0)
        return 0;
    return MIN(java->heartbeats.due, java->commits.auto_due);
}

/* Only a poll fetches, so a sum that went past an empty answer would hold up the next fetch. A heartbeat that
 * waits behind commits brings no news before its turn. */
static Micros sums_until(const Client *client)
{
    const JavaClient *java = java_of(client);
    const Heartbeats *heartbeats = &java->heartbeats;
    if (rebalance_is_due(client))
        return 0;
    const Micros answer = heartbeats->in_flight > 0 ? client_next_answer(client) : NEVER;
    const Micros fetch = buffer_next_fetch(client);
    return MIN(MIN(answer, fetch), MIN(heartbeats->due, java->commits.auto_due));
}

static void skip_changed(Client *client)
{
    if (client->skip.is_on) {
        buffer_drop(client);
        fetches_abandon(client);
    } else {
        connections_note_skip_end(client);
        heartbeat_schedule(client);
        java_stir(client);
    }
}

static const DriverFastForward JAVA_FAST_FORWARD = {.rests_as_a_rule = true,
                                                    .can_begin_skip = can_skip,
                                                    .can_go_on_skipping = can_skip,
                                                    .skip_changed = skip_changed,
                                                    .quiet_until = quiet_until,
                                                    .sums_until = sums_until,
                                                    .send_commits = commit_send_bulk,
                                                    .refuses_commits = commit_is_refused_in_join,
                                                    .sleeps_through_empty_fetch =
                                                        poll_sleeps_through_empty_fetch};

static void start(Client *client)
{
    JavaClient *java = java_of(client);
    java->rules =
        client->settings->group_protocol == PROTOCOL_CONSUMER ? &JAVA_KIP848_RULES : &JAVA_CLASSIC_RULES;
    java->join = (JoinState){.rejoin_needed = true, .sticky_generation = NO_GENERATION};
    java->behaviour = java_behaviour(client->spec->release);
    buffer_init(client);
    commit_restart_auto_timer(client);
    link_timer_init(client->link, &java->heartbeats.thread, java->rules->run_thread, client, "background");
    java->heartbeats.thread.prefetch = client_prefetch;
}

static void clear(Client *client)
{
    JavaClient *java = java_of(client);
    timer_cancel(client->world->engine, &java->heartbeats.thread);
    exchange_queue_release(&java->commits.async_waiting);
    partition_list_unref(java->join.assignment);
    partition_list_unref(java->join.watched_topics);
    partition_list_unref(java->join.sticky_memory);
    buffer_clear(client);
}

const Driver JAVA_DRIVER = {.client_size = sizeof(JavaClient),
                            .holding_size = sizeof(JavaHolding),
                            .start = start,
                            .clear = clear,
                            .receive = receive,
                            .handle_reply = handle_reply,
                            .metadata_updated = metadata_updated,
                            .coordinator_searched = coordinator_searched,
                            .coordinator_lost = coordinator_lost,
                            .begin_commit = begin_commit,
                            .commit_async = commit_async,
                            .before_seek = buffer_drop_holding,
                            .begin_close = begin_close,
                            .continue_call = continue_call,
                            .stir = java_stir,
                            .note_pause = heartbeat_note_pause,
                            .pause_fetching = pause_fetching,
                            .search_waits_until = connections_free_at,
                            .holding_dropped = buffer_forget,
                            .holdings_routed = buffer_recount,
                            .continue_commit = continue_commit,
                            .continue_positioning = continue_positioning,
                            .fast_forward = &JAVA_FAST_FORWARD};
