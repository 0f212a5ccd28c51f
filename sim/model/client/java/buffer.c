/* The Java client fetches only inside poll, into a buffer that polls drain a partition at a time. */
#include "model/client/java/java.h"

/* A partition with buffered records is left out; from 4.0 so is its whole broker. */
static void send_to(Client *client, Source *source, int broker)
{
    bool any = false;
    if (source->buffered > 0 && client->behaviour->skips_buffered_brokers)
        return;
    for (guint i = 0; i < source->holdings->len; i++) {
        Holding *holding = source_holding(source, i);
        holding->requested = holding->position != NO_OFFSET && !holding_is_buffered(holding);
        any |= holding->requested;
    }
    if (any)
        fetches_request(client, broker);
}

void buffer_fetch(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (int i = 0; i < fetcher->busy_count && !fetcher->paused && !fetcher->stopped; i++) {
        Source *source = &fetcher->sources[fetcher->busy_brokers[i]];
        if (!source->in_flight && client_now(client) >= source->backoff.until)
            send_to(client, source, fetcher->busy_brokers[i]);
    }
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
    holding->buffered_end += records;
    client->fetcher.sources[holding->broker].buffered++;
    g_queue_push_tail_link(&client->fetcher.buffer, &holding->place);
}

static void receive_from(Client *client, Source *source, int broker)
{
    const ClientSettings *settings = client->settings;
    fetches_collect(client, broker, add_to_buffer);
    if (source->error == ERROR_DISCONNECTED)
        backoff_fail(&source->backoff, client_now(client), settings->reconnect_backoff,
                     settings->reconnect_backoff_max, &client->jitter);
    else if (source->error != ERROR_NONE)
        client_retry_later(client, &source->backoff);
}

void buffer_receive(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (;;) {
        int earliest = NO_BROKER;
        int arrived = 0;
        for (int i = 0; i < fetcher->busy_count; i++) {
            const Source *source = &fetcher->sources[fetcher->busy_brokers[i]];
            if (!source->in_flight || source->received_at > client_now(client))
                continue;
            if (arrived++ == 0 || source->received_at < fetcher->sources[earliest].received_at)
                earliest = fetcher->busy_brokers[i];
        }
        if (arrived > 0)
            receive_from(client, &fetcher->sources[earliest], earliest);
        if (arrived <= 1)
            return;
    }
}

Micros buffer_next_event(const Client *client)
{
    const Fetcher *fetcher = &client->fetcher;
    Micros next = NEVER;
    for (int i = 0; i < fetcher->busy_count; i++) {
        const Source *source = &fetcher->sources[fetcher->busy_brokers[i]];
        const Micros time = source->in_flight ? source->received_at : source->backoff.until;
        if (time > client_now(client))
            next = MIN(next, time);
    }
    return next;
}

bool buffer_take_batch(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    if (fetcher->buffer.head == NULL || fetcher->paused || fetcher->stopped)
        return false;
    Batch *batch = &fetcher->batch;
    const Holding *head = fetcher->buffer.head->data;
    const int64_t limit = fetches_batch_limit(client, head, head->buffered_end);
    batch->records = batch->range_count = 0;
    while (batch->records < limit && fetcher->buffer.head != NULL) {
        Holding *holding = fetcher->buffer.head->data;
        const int64_t end = MIN(holding->buffered_end, holding->position + limit - batch->records);
        batch->ranges[batch->range_count++] = (BatchRange){holding->partition, {holding->position, end}};
        batch->records += end - holding->position;
        holding->position = end;
        if (holding_is_buffered(holding))
            break;
        g_queue_pop_head_link(&fetcher->buffer);
        holding->last_drained = ++fetcher->drains;
        if (holding->broker != NO_BROKER)
            fetcher->sources[holding->broker].buffered--;
    }
    return true;
}

void buffer_drop(Client *client)
{
    Fetcher *fetcher = &client->fetcher;
    for (const GList *place; (place = g_queue_pop_head_link(&fetcher->buffer)) != NULL;) {
        Holding *holding = place->data;
        holding->buffered_end = holding->position;
        if (holding->broker != NO_BROKER)
            fetcher->sources[holding->broker].buffered--;
    }
}
