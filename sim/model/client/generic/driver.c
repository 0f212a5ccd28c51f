/* The generic driver: the background's round, the application's calls, and the news from the shared parts. */
#include "model/client/generic/generic.h"

static void start(Client *client)
{
    const Library *library = client->spec->release.family->driver_rules;
    const ClientSettings *settings = client->settings;
    const Micros now = client_now(client);
    Generic *generic = generic_of(client);
    generic->traits = library->traits(client->spec);
    generic->left_poll_at = now;
    generic->standing.busy_since = NEVER;
    generic->standing.is_cooperative =
        generic_is_kip848(client) || assignor_list_is_cooperative(&settings->assignors);
    generic->join.last_generation = NO_GENERATION;
    generic->pulse =
        (Pulse){.interval = settings->heartbeat_interval, .unanswered_since = NEVER, .idle_loops_due = NEVER};
    generic->path.broker = NO_BROKER;
    generic->desk.named = g_array_new(FALSE, FALSE, sizeof(PartitionOffset));
    generic->desk.clock_due = settings->auto_commit ? now + settings->auto_commit_interval : NEVER;
    generic->delivery.ranges = g_array_new(FALSE, FALSE, sizeof(BatchRange));
    watch_start(client);
    generic_wake_at(client, now);
}

static void holding_added(Holding *holding)
{
    ((GenericHolding *)holding)->fetchable_at = NEVER;
}

static void forget_own_source(Holding *holding)
{
    g_clear_pointer(&((GenericHolding *)holding)->own_source.holdings, g_ptr_array_unref);
}

/* The queues point at the holdings that they have, so a release must have taken these out. */
static void holding_dropped(Client *client, Holding *holding)
{
    SIM_ASSERT(client->world->engine,
               !holding_is_buffered(holding) && ((GenericHolding *)holding)->handler == HANDLER_IDLE);
    forget_own_source(holding);
}

static void clear(Client *client)
{
    Generic *generic = generic_of(client);
    delivery_drop(client, NULL);
    for (guint i = 0; i < client->fetcher.holdings->len; i++)
        forget_own_source(fetcher_holding(&client->fetcher, i));
    partition_list_unref(generic->standing.owned);
    partition_list_unref(generic->standing.leaving);
    partition_list_unref(generic->standing.target);
    partition_list_unref(generic->join.last_assignment);
    partition_list_unref(generic->watch.topics);
    exchange_queue_release(&generic->path.behind_fetch);
    g_clear_pointer(&generic->desk.put_off, exchange_release);
    g_array_unref(generic->desk.named);
    g_array_unref(generic->delivery.ranges);
}

/* A real reply comes in an event of its own; a stand-in for a lost one may come in the midst of anything. */
static void receive(void *context, Exchange *exchange)
{
    Client *client = context;
    client_end_rest(client, ASSUMED_NOTHING);
    exchange_queue_push(&client->inbox, exchange);
    if (exchange->connection != NULL)
        call_resume(client);
    else
        generic_wake_at(client, client_now(client));
}

static void handle_reply(Client *client, Exchange *exchange)
{
    const Request *request = &exchange->request;
    const KafkaError error = exchange->reply.error;
    const bool is_kip848 = request->api == API_CONSUMER_GROUP_HEARTBEAT;
    if (!error_is_retriable(error))
        client->directory.find_backoff.failures = 0;
    if (request->api == API_OFFSET_COMMIT) {
        commits_received(client, exchange);
    } else if (request->api == API_OFFSET_FETCH) {
        positions_received(client, exchange);
        fetching_note_positions(client);
    } else if (request->api == API_LEAVE_GROUP ||
               (is_kip848 && request->identity.generation < EPOCH_JOINING)) {
        if (phase_of(client) == PHASE_LEAVING)
            standing_set_phase(client, PHASE_GONE);
    } else if (is_kip848) {
        member848_received(client, exchange);
    } else if (request->api != API_HEARTBEAT) {
        joiner_received(client, exchange);
    } else if (pulse_received(client, error) && error != ERROR_NONE) {
        standing_refused(client, API_HEARTBEAT, error);
    }
}

static void look_up_positions(Client *client)
{
    const MemberPhase phase = phase_of(client);
    const bool may_read =
        phase == PHASE_STEADY || (phase == PHASE_ASSIGNING && traits_of(client)->release.reads_in_assigned);
    if (client->fetcher.unpositioned == 0 || !may_read || client->fatal != ERROR_NONE)
        return;
    if (client->directory.coordinator == NULL && traits_of(client)->heartbeat.rejoins_at_any_error)
        standing_lose_patience(client);
    else if (client->directory.coordinator != NULL &&
             generic_has_reached(client, client->fetcher.offsets_backoff.until))
        positions_look_up(client);
}

/* A commit that has waited for a join goes out after the look-up of the new positions, which so miss it. */
static void background_run(Client *client)
{
    client_read_network(client);
    fetching_collect(client);
    watch_serve(client);
    standing_serve(client);
    handlers_serve(client);
    pulse_serve(client);
    look_up_positions(client);
    commits_serve(client);
    retrier_serve(client);
    /* Any of those may have ended what a change of partitions waited for. */
    standing_serve(client);
    path_serve(client);
    fetching_send(client);
}

bool generic_starves_loop(const Client *client)
{
    return client->spec->handler_blocks && traits_of(client)->heartbeats == HEARTBEATS_ON_TIMER;
}

static void leave_poll(Client *client)
{
    client->call = CALL_NONE;
    generic_of(client)->is_polling = false;
    generic_of(client)->left_poll_at = client_now(client);
    standing_poll_is_overdue(client);
}

/* A read that has no timeout is cancelled when the application wants it back. Only a loop that feeds workers
 * gives it one, and a library whose poll does its joins always has one. */
static bool returns_empty(Client *client)
{
    const bool has_timeout = client->spec->workers > 0 || traits_of(client)->rejoin == REJOINS_INSIDE_POLL;
    return client->return_when_empty && (!has_timeout || generic_has_reached(client, client->poll_deadline));
}

static void continue_poll(Client *client)
{
    Generic *generic = generic_of(client);
    const bool is_new = !generic->is_polling;
    if (is_new) {
        generic->is_polling = true;
        generic->poll_began = client_now(client);
        delivery_note_return(client);
    }
    const bool keeps_loop =
        is_new && generic_starves_loop(client) && generic->delivery.queued > 0 && !client->fetcher.paused;
    if (!keeps_loop)
        background_run(client);
    if (client_poll_must_fail(client)) {
        leave_poll(client);
        client->listener.failed(client->listener.context, client->fatal);
        return;
    }
    const Batch *batch = delivery_take(client);
    if (batch == NULL && !returns_empty(client)) {
        resting_try_in_poll(client);
        return;
    }
    /* A poll that fetches for itself does so only as it begins. */
    if (!client->spec->handler_blocks && (is_new || generic->traits.fetch.refetch != REFETCH_IN_DRAINED_POLL))
        fetching_send(client);
    leave_poll(client);
    client->listener.polled(client->listener.context, batch != NULL ? batch : &(Batch){0});
}

/* The wake timer comes here outside any call too. */
static void continue_call(Client *client)
{
    if (client->call == CALL_POLL) {
        continue_poll(client);
        return;
    }
    if (client->call == CALL_NONE && client->spec->handler_blocks)
        return;
    background_run(client);
    if (client->call == CALL_COMMIT && !generic_of(client)->desk.errands[COMMITTER_APPLICATION].is_wanted) {
        client->call = CALL_NONE;
        client->listener.committed(client->listener.context, client->commit_error);
    } else if (client->call == CALL_CLOSE && phase_of(client) == PHASE_GONE) {
        client->call = CALL_NONE;
        client->listener.closed(client->listener.context);
    }
}

static void before_seek(Client *client, Holding *holding)
{
    delivery_drop(client, (GenericHolding *)holding);
    generic_wake_at(client, client_now(client));
}

static void stir(Client *client)
{
    fetching_replan(client);
    generic_wake_at(client, client_now(client));
}

/* A loop of fetches that has found nothing to ask for sleeps on, though its partitions are resumed. */
static void pause_fetching(Client *client, bool paused)
{
    const Micros rest_ends = pulse_idle_loops_rest_until(client);
    if (paused && client->spec->handlers > 0)
        delivery_drop(client, NULL);
    for (guint i = 0; i < client->fetcher.holdings->len && !paused; i++)
        generic_holding(client, i)->fetchable_at = MAX(generic_holding(client, i)->fetchable_at, rest_ends);
    generic_wake_at(client, client_now(client));
}

static void finish_handling(Client *client, PartitionOffset next)
{
    handlers_finish(client, next);
    generic_wake_at(client, client_now(client));
}

const Driver GENERIC_DRIVER = {.client_size = sizeof(Generic),
                               .holding_size = sizeof(GenericHolding),
                               .start = start,
                               .clear = clear,
                               .receive = receive,
                               .handle_reply = handle_reply,
                               .metadata_updated = watch_metadata_updated,
                               .coordinator_searched = path_searched,
                               .coordinator_lost = path_lost,
                               .begin_commit = commits_begin_for_application,
                               .commit_async = commits_without_waiting,
                               .before_seek = before_seek,
                               .begin_close = delivery_note_return,
                               .continue_call = continue_call,
                               .stir = stir,
                               .pause_fetching = pause_fetching,
                               .holding_added = holding_added,
                               .holding_dropped = holding_dropped,
                               .finish_handling = finish_handling,
                               .fast_forward = &GENERIC_FAST_FORWARD};
