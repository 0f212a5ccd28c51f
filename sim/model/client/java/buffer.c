/* The Java client fetches only inside poll, into a buffer that polls drain a partition at a time. */
#include "model/client/java/java.h"

static JavaHolding *java_holding(Holding *holding)
{
    return (JavaHolding *)holding;
}

void buffer_init(Client *client)
{
    java_of(client)->buffer.count_by_broker = g_new0(int, (size_t)client->cluster->spec->brokers);
}

void buffer_clear(Client *client)
{
    g_free(java_of(client)->buffer.count_by_broker);
    g_free(java_of(client)->buffer.batch.ranges);
}

/* A partition with buffered records is left out; from 4.0 so is its whole broker. */
static void send_to(Client *client, FetchSource *source, int broker)
{
    bool any = false;
    if (java_of(client)->buffer.count_by_broker[broker] > 0 &&
        java_of(client)->behaviour.skips_buffered_brokers)
        return;
    for (guint i = 0; i < source->holdings->len; i++) {
        Holding *holding = source_holding(source, i);
        holding->requested = holding->position != NO_OFFSET && !holding_is_buffered(holding) &&
                             !java_holding(holding)->is_leaving;
        any |= holding->requested;
    }
    if (any)
        fetches_request(client, broker);
}

void buffer_fetch(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    if (fetcher->paused || fetcher->stopped)
        return;
    int still_idle = 0;
    for (int i = 0; i < fetcher->idle_count; i++) {
        const int broker = fetcher->idle_brokers[i];
        FetchSource *source = &fetcher->sources[broker];
        if (client_now(client) >= source->backoff.until)
            send_to(client, source, broker);
        fetcher->idle_brokers[still_idle] = broker;
        still_idle += !source->in_flight;
    }
    fetcher->idle_count = still_idle;
}

static void note_idle(Fetcher *fetcher, int broker)
{
    int place = fetcher->idle_count++;
    for (; place > 0 && fetcher->idle_brokers[place - 1] > broker; place--)
        fetcher->idle_brokers[place] = fetcher->idle_brokers[place - 1];
    fetcher->idle_brokers[place] = broker;
}

void buffer_hold_fetches_until(Client *client, Micros time)
{
    Fetcher *fetcher = &client->fetcher;
    for (int i = 0; i < fetcher->busy_count; i++) {
        Backoff *backoff = &fetcher->sources[fetcher->busy_brokers[i]].backoff;
        backoff->until = MAX(backoff->until, time);
    }
}

static void add_to_buffer(Client *client, Holding *holding, int64_t records)
{
    FetchBuffer *buffer = &java_of(client)->buffer;
    GList *place = &java_holding(holding)->place;
    SIM_ASSERT_COSTLY(client->world->engine, !holding_is_buffered(holding));
    holding->buffered_end += records;
    buffer->count_by_broker[holding->broker]++;
    place->data = holding;
    g_queue_push_tail_link(&buffer->holdings, place);
}

void buffer_end_skip_with_batch(Client *client)
{
    const Micros fetched_at = client_now(client) - client->link->latency;
    Micros latest = 0;
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        Arrivals *log = &client->world->logs[fetcher_holding(&client->fetcher, i)->partition];
        const int64_t count = arrivals_count(log, fetched_at);
        const Micros last = count > 0 ? arrivals_time(log, count - 1) : 0;
        latest = MAX(latest, last);
    }
    client_set_skip_wait(client, MAX(client->skip.terms.wait, client_now(client) - latest));
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        Holding *holding = fetcher_holding(&client->fetcher, i);
        const int64_t end = arrivals_count(&client->world->logs[holding->partition], fetched_at);
        if (end > holding->buffered_end)
            add_to_buffer(client, holding, end - holding->buffered_end);
    }
    java_of(client)->awaiting_records = true;
}

static void receive_from(Client *client, FetchSource *source, int broker)
{
    const ClientSettings *settings = client->settings;
    FetchBuffer *buffer = &java_of(client)->buffer;
    note_idle(&client->fetcher, broker);
    fetches_collect(client, broker, add_to_buffer);
    buffer->came_back_empty = buffer->holdings.head == NULL && source->error == ERROR_NONE &&
                              source->answered_at >= source->reaches_broker_at + settings->fetch_max_wait;
    if (source->error == ERROR_DISCONNECTED)
        backoff_fail(&source->backoff, client_now(client), settings->reconnect_backoff,
                     settings->reconnect_backoff_max, &client->jitter);
    else if (source->error != ERROR_NONE)
        client_retry_later(client, &source->backoff);
}

/* Which fetches are in flight cannot be predicted, so this has no branch. */
static inline Micros answer_due(const FetchSource *source)
{
    return source->received_at | (Micros)!source->in_flight * NEVER;
}

void buffer_receive(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    while (fetcher->no_answer_before <= client_now(client)) {
        int earliest = NO_BROKER;
        Micros first = NEVER;
        Micros second = NEVER;
        for (int i = 0; i < fetcher->busy_count; i++) {
            const int broker = fetcher->busy_brokers[i];
            const Micros due = answer_due(&fetcher->sources[broker]);
            const Micros later = MAX(first, due);
            second = MIN(second, later);
            earliest += (broker - earliest) & -(due < first);
            first = MIN(first, due);
        }
        if (first > client_now(client)) {
            fetcher->no_answer_before = first;
            return;
        }
        fetcher->no_answer_before = second;
        receive_from(client, &fetcher->sources[earliest], earliest);
    }
}

Micros buffer_next_event(const Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    const Micros now = client_now(client);
    Micros next = NEVER;
    for (int i = 0; i < fetcher->busy_count; i++) {
        const FetchSource *source = &fetcher->sources[fetcher->busy_brokers[i]];
        const Micros time =
            source->backoff.until + (source->received_at - source->backoff.until) * source->in_flight;
        const Micros ahead = time | (Micros)(time <= now) * NEVER;
        next = MIN(next, ahead);
    }
    return next;
}

Micros buffer_next_fetch(const Client *client)
{
    const JavaClient *java = java_of(client);
    Micros next = NEVER;
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const Holding *holding = fetcher_holding(&client->fetcher, i);
        if (holding_is_buffered(holding) || holding->broker == NO_BROKER)
            continue;
        const FetchSource *source = &client->fetcher.sources[holding->broker];
        if (source->in_flight)
            next = MIN(next, source->received_at);
        else if (java->buffer.count_by_broker[holding->broker] == 0 ||
                 !java->behaviour.skips_buffered_brokers)
            next = MIN(next, source->backoff.until);
    }
    return next;
}

static void pop_holding(FetchBuffer *buffer)
{
    const Holding *holding = g_queue_pop_head_link(&buffer->holdings)->data;
    if (holding->broker != NO_BROKER)
        buffer->count_by_broker[holding->broker]--;
}

bool buffer_take_batch(Client *client)
{
    FetchBuffer *buffer = &java_of(client)->buffer;
    if (buffer->holdings.head == NULL || client->fetcher.paused || client->fetcher.stopped)
        return false;
    Batch *batch = &buffer->batch;
    if (buffer->batch_capacity < buffer->holdings.length) {
        buffer->batch_capacity = client->fetcher.holdings->len;
        batch->ranges = g_renew(BatchRange, batch->ranges, buffer->batch_capacity);
    }
    const Holding *head = buffer->holdings.head->data;
    const int64_t limit = fetches_batch_limit(client, head, head->buffered_end);
    batch->records = batch->range_count = 0;
    while (batch->records < limit && buffer->holdings.head != NULL) {
        Holding *holding = buffer->holdings.head->data;
        SIM_ASSERT_COSTLY(client->world->engine, holding_is_buffered(holding));
        const int64_t end = MIN(holding->buffered_end, holding->position + limit - batch->records);
        batch->ranges[batch->range_count++] = (BatchRange){holding->partition, {holding->position, end}};
        batch->records += end - holding->position;
        holding->position = end;
        if (holding_is_buffered(holding))
            break;
        pop_holding(buffer);
        java_holding(holding)->last_drained = ++buffer->drains;
    }
    return true;
}

void buffer_drop(Client *client)
{
    FetchBuffer *buffer = &java_of(client)->buffer;
    while (buffer->holdings.head != NULL) {
        Holding *holding = buffer->holdings.head->data;
        holding->buffered_end = holding->position;
        pop_holding(buffer);
    }
}

void buffer_forget(Client *client, Holding *holding)
{
    if (holding_is_buffered(holding))
        g_queue_unlink(&java_of(client)->buffer.holdings, &java_holding(holding)->place);
}

void buffer_drop_holding(Client *client, Holding *holding)
{
    if (holding_is_buffered(holding) && holding->broker != NO_BROKER)
        java_of(client)->buffer.count_by_broker[holding->broker]--;
    buffer_forget(client, holding);
    holding->buffered_end = holding->position;
}

void buffer_stop_reading(Client *client, Holding *holding)
{
    buffer_drop_holding(client, holding);
    holding->requested = false;
    java_holding(holding)->is_leaving = true;
}

void buffer_recount(Client *client)
{
    FetchBuffer *buffer = &java_of(client)->buffer;
    for (int broker = 0; broker < client->cluster->spec->brokers; broker++)
        buffer->count_by_broker[broker] = 0;
    for (const GList *place = buffer->holdings.head; place != NULL; place = place->next) {
        const Holding *holding = place->data;
        if (holding->broker != NO_BROKER)
            buffer->count_by_broker[holding->broker]++;
    }
}

static int compare_last_drained(const void *a, const void *b)
{
    uint64_t left = (*(JavaHolding *const *)a)->last_drained;
    uint64_t right = (*(JavaHolding *const *)b)->last_drained;
    return (left > right) - (left < right);
}

/* A partition moves to the end each time its fetched records run out (SubscriptionState.movePartitionToEnd).
 */
PartitionList *buffer_holdings_as_drained(const Client *client)
{
    g_autoptr(GPtrArray) holdings = g_ptr_array_copy(client->fetcher.holdings, NULL, NULL);
    g_ptr_array_sort(holdings, compare_last_drained);
    PartitionList *list = partition_list_new((int)holdings->len);
    for (guint i = 0; i < holdings->len; i++)
        list->ids[list->count++] = ((const Holding *)holdings->pdata[i])->partition;
    return list;
}
