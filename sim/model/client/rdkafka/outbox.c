/* Offset commits. They are of the stored offsets, and go out whatever state the member is in
 * (offsets_commit, op_handle_OffsetCommit). */
#include "model/client/rdkafka/rdkafka.h"

enum { MOST_RETRIES = 2 };

typedef enum Sender { SENDER_LIBRARY, SENDER_ASYNC, SENDER_AWAITED } Sender;

typedef struct Commit {
    GList place;
    Exchange *draft; /* each try sends a copy */
    uint64_t serial;
    Sender sender;
    Micros deadline; /* a session after it first had to wait */
    Backoff backoff;
    int retries;
} Commit;

/* A record's offset is stored as poll hands it over, unless the application holds that back. */
void outbox_store_offsets(Client *client)
{
    if (client->rdkafka->handover.call_begun)
        return;
    client->listener.catch_up(client->listener.context);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        Holding *holding = fetcher_holding(&client->fetcher, i);
        const int64_t offset = MIN(holding->position, holding->commit_ceiling);
        if (offset > holding->committed)
            holding->stored = offset;
    }
}

static void finish(Client *client, Commit *commit, KafkaError error)
{
    if (error != ERROR_NONE)
        client_trace(client, &(TraceEvent){.kind = TRACE_COMMIT_FAILED, .error = error});
    if (commit->sender == SENDER_AWAITED) {
        client->rdkafka->outbox.awaited = false;
        rdkafka_wake_application(client);
    }
    exchange_release(commit->draft);
    g_free(commit);
}

static void send_commit(Client *client, Commit *commit)
{
    const Exchange *draft = commit->draft;
    Exchange *exchange = client_request(client, API_OFFSET_COMMIT);
    exchange->serial = commit->serial;
    /* Outside the group its epoch is 0, which not even an empty group takes. */
    if (client->settings->group_protocol == PROTOCOL_CONSUMER)
        exchange->request.identity.generation = MAX(exchange->request.identity.generation, EPOCH_JOINING);
    exchange->request.partitions = partition_list_ref(draft->request.partitions);
    exchange->request.arrived_by = draft->request.arrived_by;
    for (int i = 0; i < draft->offset_count; i++)
        exchange_add_offset(exchange, draft->offsets[i].partition, draft->offsets[i].offset);
    g_queue_push_tail_link(&client->rdkafka->outbox.sent, &commit->place);
    client_send(client, client->directory.coordinator, exchange, client->settings->request_timeout);
}

static void put_off(Client *client, Commit *commit)
{
    commit->deadline = MIN(commit->deadline, client_now(client) + client->settings->session_timeout);
    g_queue_push_tail_link(&client->rdkafka->outbox.waiting, &commit->place);
}

static bool is_empty(const Exchange *draft)
{
    return draft->offset_count == 0 && draft->request.partitions == NULL;
}

/* Takes over `draft`. With nothing to commit there is no request, and no failure is counted. */
static void submit(Client *client, Exchange *draft, Sender sender)
{
    Outbox *outbox = &client->rdkafka->outbox;
    if (is_empty(draft) || client->fatal != ERROR_NONE) {
        exchange_release(draft);
        return;
    }
    Commit *commit = g_new(Commit, 1);
    *commit = (Commit){.place = {.data = commit},
                       .draft = draft,
                       .serial = ++outbox->serial,
                       .sender = sender,
                       .deadline = NEVER};
    outbox->awaited |= sender == SENDER_AWAITED;
    if (route_is_up(client))
        send_commit(client, commit);
    else
        put_off(client, commit);
}

/* Of the partitions that have got further since their last commit. */
static Exchange *draft_progress(Client *client)
{
    Exchange *draft = client_request(client, API_OFFSET_COMMIT);
    outbox_store_offsets(client);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const Holding *holding = fetcher_holding(&client->fetcher, i);
        if (holding->stored > holding->committed)
            exchange_add_offset(draft, holding->partition, holding->stored);
    }
    return draft;
}

void outbox_commit_for_application(Client *client, PartitionOffset only, bool awaited)
{
    const bool of_all = only.offset == NO_OFFSET;
    if (of_all && client->rdkafka->handover.lost) {
        client_trace(client, &(TraceEvent){.kind = TRACE_COMMIT_FAILED, .error = ERROR_ASSIGNMENT_LOST});
        return;
    }
    Exchange *draft = of_all ? draft_progress(client) : client_request(client, API_OFFSET_COMMIT);
    if (!of_all)
        exchange_add_offset(draft, only.partition, only.offset);
    submit(client, draft, awaited ? SENDER_AWAITED : SENDER_ASYNC);
}

/* rd_kafka_assignment_serve_removals */
void outbox_commit_revoked(Client *client, const PartitionList *partitions)
{
    if (!client->settings->auto_commit)
        return;
    Exchange *draft = client_request(client, API_OFFSET_COMMIT);
    for (int i = 0; i < partitions->count; i++) {
        const Holding *holding = holdings_find(client, partitions->ids[i]);
        if (holding->stored != NO_OFFSET)
            exchange_add_offset(draft, holding->partition, holding->stored);
    }
    submit(client, draft, SENDER_LIBRARY);
}

/* offset_commit_tmr_cb. A tick that falls in a rebalance is not made up for. */
static void commit_by_clock(Client *client)
{
    const Handover *handover = &client->rdkafka->handover;
    client->rdkafka->outbox.auto_due = client_now(client) + client->settings->auto_commit_interval;
    if (!handover->lost && (handover->stage == STAGE_STEADY || client->behaviour->auto_commits_in_rebalance))
        submit(client, client->coasting ? coast_commit_request(client) : draft_progress(client),
               SENDER_LIBRARY);
}

static Micros first_waiting_due(const Client *client)
{
    const GList *first = client->rdkafka->outbox.waiting.head;
    if (first == NULL)
        return NEVER;
    const Commit *commit = first->data;
    return route_is_up(client) ? commit->backoff.until : thread_next_tick(client, commit->deadline);
}

void outbox_serve(Client *client)
{
    Outbox *outbox = &client->rdkafka->outbox;
    while (client_now(client) >= first_waiting_due(client)) {
        Commit *commit = g_queue_pop_head_link(&outbox->waiting)->data;
        if (route_is_up(client))
            send_commit(client, commit);
        else
            finish(client, commit, ERROR_WAITING_FOR_COORDINATOR);
    }
    if (client_now(client) >= outbox->auto_due)
        commit_by_clock(client);
}

Micros outbox_next_duty(const Client *client)
{
    const Micros due = first_waiting_due(client);
    return MIN(due, client->rdkafka->outbox.auto_due);
}

static void note_committed(const Client *client, const Exchange *draft)
{
    for (int i = 0; i < draft->offset_count; i++) {
        Holding *holding = holdings_find(client, draft->offsets[i].partition);
        if (holding != NULL && holding->position != NO_OFFSET)
            holding->committed = draft->offsets[i].offset;
    }
}

/* A commit waits for a lost coordinator, but is tried only twice more on one that is loading. */
static bool deserves_another_try(Client *client, Commit *commit, KafkaError error)
{
    if (error_means_wrong_coordinator(error))
        return true;
    if (error_is_retriable(error))
        return commit->retries++ < MOST_RETRIES;
    client_trace_error(client, API_OFFSET_COMMIT, error);
    return client->rdkafka->rules->commit_rejected(client, error, commit->sender != SENDER_LIBRARY);
}

void outbox_received(Client *client, const Exchange *exchange)
{
    GQueue *sent = &client->rdkafka->outbox.sent;
    const KafkaError error = exchange->reply.error;
    GList *place = sent->head;
    while (((const Commit *)place->data)->serial != exchange->serial)
        place = place->next;
    Commit *commit = place->data;
    g_queue_unlink(sent, place);
    if (error == ERROR_NONE)
        note_committed(client, commit->draft);
    if (error != ERROR_NONE && deserves_another_try(client, commit, error) &&
        client_now(client) < commit->deadline) {
        client_retry_later(client, &commit->backoff);
        put_off(client, commit);
    } else {
        finish(client, commit, error);
    }
}

static void drop_commits(GQueue *queue)
{
    for (const GList *place; (place = g_queue_pop_head_link(queue)) != NULL;) {
        Commit *commit = place->data;
        exchange_release(commit->draft);
        g_free(commit);
    }
}

void outbox_clear(Client *client)
{
    drop_commits(&client->rdkafka->outbox.waiting);
    drop_commits(&client->rdkafka->outbox.sent);
}
