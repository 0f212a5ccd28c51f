/* librdkafka as a driver: the application's calls, and the news that the shared parts bring. */
#include "model/client/rdkafka/rdkafka.h"

static void start(Client *client)
{
    const ClientSettings *settings = client->settings;
    const Micros now = client_now(client);
    const bool is_kip848 = settings->group_protocol == PROTOCOL_CONSUMER;
    const bool commits_by_clock = settings->auto_commit && settings->auto_commit_interval > 0;
    Rdkafka *rdkafka = rdkafka_of(client);
    rdkafka->behaviour = rdkafka_behaviour(client->spec->release);
    rdkafka->rules = is_kip848 ? &RDKAFKA_KIP848_RULES : &RDKAFKA_CLASSIC_RULES;
    rdkafka->created_at = rdkafka->last_poll = now;
    rdkafka->watched_since = rdkafka->status.session_ends = NEVER;
    rdkafka->refresh_due =
        settings->topic_refresh_interval > 0 ? now + settings->topic_refresh_interval : NEVER;
    rdkafka->handover.incremental = is_kip848 || assignor_list_is_cooperative(&settings->assignors);
    rdkafka->route.broker = NO_BROKER;
    rdkafka->outbox.auto_due = commits_by_clock ? now + settings->auto_commit_interval : NEVER;
    link_timer_init(client->link, &rdkafka->thread, thread_run, client, "background");
    queue_init(client);
    thread_wake(client);
}

static void clear(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    timer_cancel(client->world->engine, &rdkafka->thread);
    partition_list_unref(rdkafka->handover.in_call);
    partition_list_unref(rdkafka->handover.then_assign);
    outbox_clear(client);
    queue_clear(client);
}

/* A real reply comes in an event of its own; a stand-in for a lost one may come in the midst of anything. */
static void receive(void *context, Exchange *exchange)
{
    Client *client = context;
    exchange_queue_push(&client->inbox, exchange);
    if (exchange->connection != NULL)
        thread_run(client);
    else
        thread_wake(client);
}

static void handle_reply(Client *client, Exchange *exchange)
{
    if (exchange->request.api == API_OFFSET_COMMIT) {
        outbox_received(client, exchange);
    } else if (exchange->request.api == API_OFFSET_FETCH) {
        positions_received(client, exchange);
        queue_fetch_soon(client);
    } else {
        rdkafka_of(client)->rules->received(client, exchange);
    }
}

static void metadata_updated(Client *client)
{
    rdkafka_of(client)->rules->metadata_updated(client);
    rdkafka_of(client)->refreshing = false;
    queue_fetch_soon(client);
}

static void leave_poll(Client *client)
{
    client->call = CALL_NONE;
    rdkafka_of(client)->last_poll = client_now(client);
    rdkafka_of(client)->waits_for_deadline = false;
    if (rdkafka_of(client)->status.poll_overdue && client->settings->group_protocol == PROTOCOL_CONSUMER)
        thread_wake(client);
}

/* Polls that find nothing are not played, so the deadline is first brought up to the poll of this moment. */
static bool has_timed_out(Client *client)
{
    const Micros now = client_now(client);
    if (now > client->poll_deadline && !rdkafka_of(client)->waits_for_deadline)
        client->poll_deadline = call_poll_deadline_from(client, now);
    return now >= client->poll_deadline;
}

/* A poll for several records waits for all of them until its timeout (rd_kafka_consume_batch_queue). */
static void continue_poll(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    if (rdkafka->handover.in_call != NULL && !handover_call_back(client))
        return;
    if (client_poll_must_fail(client)) {
        leave_poll(client);
        client->listener.failed(client->listener.context, client->fatal);
        return;
    }
    const int64_t queued = rdkafka->queue.records;
    const bool has_reason_to_return = queued > 0 || client->return_when_empty;
    if (queued >= client->settings->max_poll_records || (has_reason_to_return && has_timed_out(client))) {
        const Batch *batch = queued > 0 ? queue_take_batch(client) : &(Batch){0};
        leave_poll(client);
        client->listener.polled(client->listener.context, batch);
        return;
    }
    queue_gather(client);
    rdkafka->waits_for_deadline = has_reason_to_return;
    if (has_reason_to_return)
        call_wake_at(client, client->poll_deadline);
    if (rdkafka->status.poll_overdue && client->settings->group_protocol == PROTOCOL_CONSUMER)
        thread_wake(client);
}

/* Close waits for the last commits, for up to a session if the coordinator is away, and for its LeaveGroup.
 */
static void continue_close(Client *client)
{
    Rdkafka *rdkafka = rdkafka_of(client);
    if (!rdkafka->close_begun) {
        rdkafka->close_begun = true;
        handover_close(client);
        thread_run(client);
    }
    if (!handover_call_back(client) || rdkafka->handover.stage != STAGE_OUTSIDE ||
        rdkafka->status.leave_in_flight)
        return;
    client->call = CALL_NONE;
    client->listener.closed(client->listener.context);
}

static void continue_call(Client *client)
{
    if (client->call == CALL_POLL) {
        continue_poll(client);
    } else if (client->call == CALL_CLOSE) {
        continue_close(client);
    } else if (client->call == CALL_COMMIT && !rdkafka_of(client)->outbox.awaited) {
        client->call = CALL_NONE;
        client->listener.committed(client->listener.context, client->commit_error);
    }
}

static void begin_commit(Client *client, OffsetList offsets)
{
    outbox_commit_for_application(client, offsets, true);
    thread_run(client);
}

static void commit_without_waiting(Client *client, OffsetList offsets)
{
    outbox_commit_for_application(client, offsets, false);
    thread_run(client);
}

/* A seek also forgets the stored offset, which may lie beyond it (rd_kafka_toppar_seek). */
static void before_seek(Client *client, Holding *holding)
{
    g_autoptr(PartitionList) partition = partition_list_copy(&holding->partition, 1);
    queue_purge(client, partition);
    ((RdkafkaHolding *)holding)->stored = NO_OFFSET;
    queue_fetch_soon(client);
}

static void begin_close(Client *client)
{
    rdkafka_of(client)->close_begun = false;
}

static void stir(Client *client)
{
    queue_fetch_soon(client);
    rdkafka_wake_application(client);
}

/* The queue points at the holdings whose records it has, so a revocation must have purged them. */
static void holding_dropped(Client *client, Holding *holding)
{
    SIM_ASSERT(client->world->engine, !holding_is_buffered(holding));
}

/* pause() drops what was fetched, and resume() fetches it again. */
static void pause_fetching(Client *client, bool paused)
{
    if (paused)
        queue_purge(client, NULL);
    else
        queue_fetch_soon(client);
}

/* A cooperative member that commits by the clock reads on as ever while it waits for the answer to its join.
 * That answer cannot be foreseen, so the round trip of SyncGroup must be enough to bring its polls back to
 * their cycle. */
static bool reads_on_in_join(const Client *client)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    const ConsumerSpec *spec = client->spec;
    const double poll_us =
        (double)client->settings->max_poll_records * spec->work.ordinary.mean_us + spec->batch_cost.mean_us;
    return rdkafka->handover.stage == STAGE_JOINING && rdkafka->handover.incremental &&
           client->settings->auto_commit && client->settings->group_protocol == PROTOCOL_CLASSIC &&
           poll_us <= 2 * (double)client->link->latency;
}

static bool can_go_on_skipping(const Client *client)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    return (rdkafka->handover.stage == STAGE_STEADY || reads_on_in_join(client)) &&
           !rdkafka->status.poll_overdue && !rdkafka->status.must_start_over;
}

static bool can_begin_skip(const Client *client)
{
    return can_go_on_skipping(client) && (!handover_is_under_way(client) || reads_on_in_join(client)) &&
           route_is_up(client) && rdkafka_of(client)->outbox.waiting.length == 0 &&
           client->membership.identity.member_id != NO_MEMBER_ID;
}

/* Each commit of the application wakes the main thread, and so brings a heartbeat forward to its time. */
static Micros quiet_until(const Client *client)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    if (!can_begin_skip(client) || rdkafka->handover.stage != STAGE_STEADY ||
        rdkafka->status.heartbeat_in_flight)
        return 0;
    return client->settings->auto_commit ? rdkafka->thread.due : rdkafka->status.heartbeat_due;
}

/* A member that has joined reads on until the answer comes, which cuts a sum short. Its asynchronous commits
 * are then refused, and so one of them must have been played. */
static Micros sums_until(const Client *client)
{
    const Rdkafka *rdkafka = rdkafka_of(client);
    const MemberStatus *status = &rdkafka->status;
    if (rdkafka->handover.stage == STAGE_JOINING && status->awaiting_reply && route_is_up(client) &&
        !status->poll_overdue)
        return client->settings->auto_commit ? rdkafka->thread.due
               : client_commit_backlog(client) > 0 && client->spec->commit == COMMIT_ASYNC ? NEVER
                                                                                           : 0;
    if (client->membership.identity.generation == NO_GENERATION)
        return 0;
    if (!status->heartbeat_in_flight || client->settings->auto_commit || !can_begin_skip(client))
        return quiet_until(client);
    const Micros answer = client_next_answer(client);
    return MIN(answer, status->session_ends);
}

static void skip_changed(Client *client)
{
    if (client->skip.is_on) {
        queue_purge(client, NULL);
        fetches_abandon(client);
    } else {
        queue_fetch_soon(client);
    }
    if (!client->settings->auto_commit)
        thread_wake(client);
}

static const DriverFastForward RDKAFKA_FAST_FORWARD = {.rests_as_a_rule = true,
                                                       .can_begin_skip = can_begin_skip,
                                                       .can_go_on_skipping = can_go_on_skipping,
                                                       .skip_changed = skip_changed,
                                                       .quiet_until = quiet_until,
                                                       .sums_until = sums_until,
                                                       .send_commits = outbox_send_bulk,
                                                       .give_back = queue_give_back};

const Driver RDKAFKA_DRIVER = {.client_size = sizeof(Rdkafka),
                               .holding_size = sizeof(RdkafkaHolding),
                               .start = start,
                               .clear = clear,
                               .receive = receive,
                               .handle_reply = handle_reply,
                               .metadata_updated = metadata_updated,
                               .coordinator_searched = route_searched,
                               .coordinator_lost = route_lost,
                               .begin_commit = begin_commit,
                               .commit_async = commit_without_waiting,
                               .before_seek = before_seek,
                               .begin_close = begin_close,
                               .continue_call = continue_call,
                               .stir = stir,
                               .pause_fetching = pause_fetching,
                               .holding_added = outbox_add_holding,
                               .holding_positioned = outbox_position_holding,
                               .holding_dropped = holding_dropped,
                               .fast_forward = &RDKAFKA_FAST_FORWARD};
