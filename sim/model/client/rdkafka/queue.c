/* The broker threads fetch without waiting for polls, until the queue that all partitions share is full
 * (rd_kafka_toppar_fetch_decide). Polls take records from it in the order in which they came. */
#include "model/client/rdkafka/rdkafka.h"

enum { KILOBYTE = 1000, FEWEST_QUEUED_FOR_HOLD = 32 };

#define ASK_AGAIN_FOR_HOLD (20 * MILLISECOND)

static void count_records(RecordQueue *queue, const Holding *holding, int64_t records)
{
    queue->records += records;
    queue->bytes += records * holding->record_bytes;
}

/* An answer that a limit may have cut short is followed by the next fetch at once. */
static bool may_be_cut_short(const Client *client, const Holding *holding, int64_t records)
{
    const ClientSettings *settings = client->settings;
    const int64_t bytes = (records + 1) * holding->record_bytes;
    return bytes > settings->partition_fetch_bytes ||
           bytes * client->fetcher.holdings->len > settings->fetch_max_bytes;
}

static void enqueue(Client *client, Holding *holding, int64_t records)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    if (G_UNLIKELY(queue->held_until > 0) && may_be_cut_short(client, holding, records))
        queue->held_until = 0;
    holding->buffered_end += records;
    count_records(queue, holding, records);
    if (!run_list_is_empty(&queue->runs) && run_list_last(&queue->runs)->holding == holding)
        run_list_last(&queue->runs)->end = holding->buffered_end;
    else
        run_list_append(&queue->runs, (QueuedRun){holding, holding->buffered_end});
}

static bool would_be_full(const Client *client, int64_t more_records)
{
    const RecordQueue *queue = &rdkafka_of(client)->queue;
    const int64_t more_bytes =
        more_records > 0
            ? more_records *
                  scenario_topic_of(client->world->scenario, queue->batch.ranges[0].partition)->record_bytes
            : 0;
    return queue->records - queue->gathered + more_records >= client->settings->queued_records ||
           queue->bytes - queue->gathered_bytes + more_bytes >= client->settings->queued_kbytes * KILOBYTE;
}

/* A batch may stand for several polls, and then the records of the later ones are in truth still queued. */
static bool is_full(Client *client)
{
    const int64_t taken = rdkafka_of(client)->queue.batch.records;
    if (taken > client->settings->max_poll_records && !would_be_full(client, 0) &&
        would_be_full(client, taken))
        client->listener.catch_up(client->listener.context);
    return would_be_full(client, 0);
}

static void receive_from(Client *client, FetchSource *source, int broker)
{
    const Micros rest_ends =
        client_now(client) + MAX(client->settings->own[OWN_FETCH_ERROR_BACKOFF].length, MILLISECOND);
    fetches_collect(client, broker, enqueue);
    if (source->error == ERROR_DISCONNECTED)
        route_reconnect_later(client, &source->backoff);
    if (source->error != ERROR_NONE)
        source->backoff.until = MAX(source->backoff.until, rest_ends);
}

static void send_to(Client *client, FetchSource *source, int broker)
{
    bool any = false;
    if (is_full(client)) {
        source->backoff.until =
            client_now(client) + MAX(client->settings->own[OWN_FETCH_QUEUE_BACKOFF].length, MILLISECOND);
        return;
    }
    for (guint i = 0; i < source->holdings->len; i++) {
        Holding *holding = source_holding(source, i);
        holding->requested = holding->position != NO_OFFSET;
        any |= holding->requested;
    }
    if (any)
        fetches_request(client, broker);
}

/* Behind a long queue each fetch would bring a record or two, and runs so short cannot be summed. */
static void consider_hold(Client *client)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    const Micros now = client_now(client);
    if (queue->records < FEWEST_QUEUED_FOR_HOLD || now < queue->next_hold || client->world->exact)
        return;
    const Micros leeway = client->listener.fetch_leeway(client->listener.context, queue->records);
    queue->held_until = leeway > 0 ? now + leeway : 0;
    queue->next_hold = now + (leeway > 0 ? leeway : ASK_AGAIN_FOR_HOLD);
}

static void fetch(void *owner)
{
    Client *client = owner;
    Fetcher *fetcher = &client->fetcher;
    RecordQueue *queue = &rdkafka_of(client)->queue;
    const Micros now = client_now(client);
    Micros next = NEVER;
    if (client->skip.is_on)
        return;
    const Micros held_until = queue->held_until;
    for (int i = 0; i < fetcher->busy_count; i++) {
        const int broker = fetcher->busy_brokers[i];
        FetchSource *source = &fetcher->sources[broker];
        if (source->in_flight && source->received_at <= now)
            receive_from(client, source, broker);
        if (!source->in_flight && now >= source->backoff.until && now >= held_until && !fetcher->paused &&
            !fetcher->stopped)
            send_to(client, source, broker);
        const Micros due = source->in_flight ? source->received_at : MAX(source->backoff.until, held_until);
        if (source->in_flight || due > now)
            next = MIN(next, due);
    }
    if (G_UNLIKELY(held_until > now && queue->held_until == 0))
        next = now;
    else
        consider_hold(client);
    if (next != NEVER)
        timer_set(client->world->engine, &queue->fetching, next);
    if (queue->records > 0 && client->call == CALL_POLL && !client->in_callback)
        call_resume(client);
}

void queue_fetch_soon(Client *client)
{
    rdkafka_of(client)->queue.held_until = 0;
    timer_set_by(client->world->engine, &rdkafka_of(client)->queue.fetching, client_now(client));
}

static bool is_listed(const PartitionList *partitions, const Holding *holding)
{
    return partitions == NULL || partition_list_has(partitions, holding->partition);
}

void queue_purge(Client *client, const PartitionList *partitions)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    RunList kept = {0};
    for (; !run_list_is_empty(&queue->runs); run_list_drop_first(&queue->runs))
        if (!is_listed(partitions, run_list_first(&queue->runs).holding))
            run_list_append(&kept, run_list_first(&queue->runs));
    run_list_clear(&queue->runs);
    queue->runs = kept;
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        Holding *holding = fetcher_holding(&client->fetcher, i);
        if (!is_listed(partitions, holding))
            continue;
        count_records(queue, holding, holding->position - holding->buffered_end);
        holding->buffered_end = holding->position;
        holding->requested = false;
    }
    SIM_ASSERT(client->world->engine,
               queue->records >= 0 && (queue->records == 0) == run_list_is_empty(&queue->runs));
    queue->gathered = MIN(queue->gathered, queue->records);
    queue->gathered_bytes = MIN(queue->gathered_bytes, queue->bytes);
}

void queue_gather(Client *client)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    queue->gathered = queue->records;
    queue->gathered_bytes = queue->bytes;
}

const Batch *queue_take_batch(Client *client)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    SIM_ASSERT_COSTLY(client->world->engine, queue->records > 0 && !run_list_is_empty(&queue->runs));
    const QueuedRun first = run_list_first(&queue->runs);
    const int64_t limit = fetches_batch_limit(client, first.holding, first.end);
    int64_t records = 0;
    queue->gathered = queue->gathered_bytes = 0;
    guint count = 0;
    while (records < limit && !run_list_is_empty(&queue->runs)) {
        const QueuedRun run = run_list_first(&queue->runs);
        Holding *holding = run.holding;
        const int64_t end = MIN(run.end, holding->position + limit - records);
        if (count == queue->ranges->len)
            g_array_set_size(queue->ranges, count + 1);
        g_array_index(queue->ranges, BatchRange, count++) =
            (BatchRange){holding->partition, {holding->position, end}};
        count_records(queue, holding, holding->position - end);
        records += end - holding->position;
        holding->position = end;
        if (end == run.end)
            run_list_drop_first(&queue->runs);
    }
    queue->batch = (Batch){records, (int)count, (BatchRange *)(void *)queue->ranges->data};
    return &queue->batch;
}

/* A batch that stands for several polls is of one run and never empties it, and nothing is purged before it
 * is given back. */
void queue_give_back(Client *client, int64_t offset)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    Holding *holding = run_list_first(&queue->runs).holding;
    BatchRange *range = &queue->batch.ranges[0];
    SIM_ASSERT(client->world->engine,
               holding->partition == range->partition && holding->position == range->offsets.end);
    count_records(queue, holding, holding->position - offset);
    queue->batch.records -= holding->position - offset;
    holding->position = range->offsets.end = offset;
}

void queue_init(Client *client)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    queue->ranges = g_array_new(FALSE, FALSE, sizeof(BatchRange));
    timer_init(&queue->fetching, fetch, client, &client->link->pause);
}

void queue_clear(Client *client)
{
    RecordQueue *queue = &rdkafka_of(client)->queue;
    timer_cancel(client->world->engine, &queue->fetching);
    queue_purge(client, NULL);
    run_list_clear(&queue->runs);
    g_array_unref(queue->ranges);
}
