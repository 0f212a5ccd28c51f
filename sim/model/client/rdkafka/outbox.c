/* Offset commits. They are of the stored offsets, and go out whatever state the member is in
 * (offsets_commit, op_handle_OffsetCommit). */
#include "model/client/commit_folding.h"
#include "model/client/rdkafka/rdkafka.h"

enum { MOST_RETRIES = 2 };

typedef enum Sender { SENDER_LIBRARY, SENDER_ASYNC, SENDER_AWAITED, SENDER_COUNT } Sender;

typedef struct Commit {
    GList place;
    Exchange *draft; /* each try sends a copy */
    uint64_t serial;
    Sender sender;
    Micros deadline; /* a session after it first had to wait */
    Backoff backoff;
    int retries; /* on a coordinator that is loading */
    int repeats; /* of the request as it was made, with the identity of that time */
} Commit;

static RdkafkaHolding *offsets_of(const Holding *holding)
{
    return (RdkafkaHolding *)holding;
}

void outbox_add_holding(Holding *holding)
{
    offsets_of(holding)->stored = offsets_of(holding)->committed = NO_OFFSET;
}

void outbox_position_holding(Holding *holding)
{
    offsets_of(holding)->committed = holding->position;
}

void outbox_store_offsets(Client *client)
{
    if (rdkafka_of(client)->handover.call_begun)
        return;
    client->listener.catch_up(client->listener.context);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        Holding *holding = fetcher_holding(&client->fetcher, i);
        const int64_t offset = MIN(holding->position, holding->commit_ceiling);
        if (offset > offsets_of(holding)->committed)
            offsets_of(holding)->stored = offset;
    }
}

static void free_commit(Commit *commit)
{
    exchange_release(commit->draft);
    g_free(commit);
}

static void finish(Client *client, Commit *commit, KafkaError error)
{
    if (error != ERROR_NONE)
        client_trace_failed_commits(client, error, commit->draft->folded + 1);
    if (commit->sender == SENDER_AWAITED) {
        SIM_ASSERT(client->world->engine, rdkafka_of(client)->outbox.awaited);
        rdkafka_of(client)->outbox.awaited = false;
        client->commit_error = error;
        rdkafka_wake_application(client);
    }
    free_commit(commit);
}

static void fold_into_last(const GQueue *queue, Commit *commit)
{
    Commit *last = queue->tail->data;
    commit_fold(last->draft, commit->draft);
    last->deadline = commit->deadline;
    free_commit(commit);
}

static Exchange *copy_draft(Client *client, const Commit *commit)
{
    const Exchange *draft = commit->draft;
    Exchange *exchange = exchange_new(draft->network, &draft->request);
    exchange->serial = commit->serial;
    exchange->purpose = draft->purpose;
    exchange->folded = draft->folded;
    /* Outside the group its epoch is 0, which not even an empty group takes. */
    if (client->settings->group_protocol == PROTOCOL_CONSUMER)
        exchange->request.identity.generation = MAX(exchange->request.identity.generation, EPOCH_JOINING);
    exchange->request.partitions = partition_list_ref(draft->request.partitions);
    for (int i = 0; i < draft->offset_count; i++)
        exchange_add_offset(exchange, draft->offsets[i].partition, draft->offsets[i].offset);
    return exchange;
}

/* Only one commit at a time is awaited, so such a commit finds none of its kind to be folded into. */
static void send_commit(Client *client, Commit *commit)
{
    GQueue *sent = &rdkafka_of(client)->outbox.sent;
    if (commit->repeats == 0)
        commit->draft->request.identity = client->membership.identity;
    if (client_send_or_fold(client, copy_draft(client, commit)))
        fold_into_last(sent, commit);
    else
        g_queue_push_tail_link(sent, &commit->place);
}

static void put_off(Client *client, Commit *commit)
{
    GQueue *waiting = &rdkafka_of(client)->outbox.waiting;
    const Commit *last = g_queue_peek_tail(waiting);
    commit->deadline = MIN(commit->deadline, client_now(client) + client->settings->session_timeout);
    /* Commits are folded only with those of their own kind and stage. */
    commit->draft->purpose = (int)commit->sender + SENDER_COUNT * (1 + commit->repeats);
    if (last != NULL && commit_may_fold(last->draft, (int)waiting->length, commit->draft))
        fold_into_last(waiting, commit);
    else
        g_queue_push_tail_link(waiting, &commit->place);
}

static bool is_empty(const Exchange *draft)
{
    return draft->offset_count == 0 && draft->request.partitions == NULL;
}

/* Takes over `draft`. With nothing to commit there is no request, and no failure is counted. */
static void submit(Client *client, Exchange *draft, Sender sender)
{
    Outbox *outbox = &rdkafka_of(client)->outbox;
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
    draft->purpose = (int)sender;
    SIM_ASSERT(client->world->engine, sender != SENDER_AWAITED || !outbox->awaited);
    outbox->awaited |= sender == SENDER_AWAITED;
    if (route_is_up(client))
        send_commit(client, commit);
    else
        put_off(client, commit);
}

/* A commit of the partitions that have got further since their last one. */
static Exchange *draft_progress(Client *client)
{
    Exchange *draft = client_request(client, API_OFFSET_COMMIT);
    outbox_store_offsets(client);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const Holding *holding = fetcher_holding(&client->fetcher, i);
        if (offsets_of(holding)->stored > offsets_of(holding)->committed)
            exchange_add_offset(draft, holding->partition, offsets_of(holding)->stored);
    }
    return draft;
}

void outbox_commit_for_application(Client *client, OffsetList offsets, bool awaited)
{
    const bool of_all = offsets.count == 0;
    if (of_all && rdkafka_of(client)->handover.lost) {
        client_trace_failed_commits(client, ERROR_ASSIGNMENT_LOST, 1);
        client->commit_error = ERROR_ASSIGNMENT_LOST;
        return;
    }
    Exchange *draft = of_all ? draft_progress(client) : positions_commit_of(client, offsets);
    submit(client, draft, awaited ? SENDER_AWAITED : SENDER_ASYNC);
}

void outbox_send_bulk(Client *client, Exchange *commits)
{
    submit(client, commits, SENDER_ASYNC);
}

/* This follows rd_kafka_assignment_serve_removals. */
void outbox_commit_revoked(Client *client, const PartitionList *partitions)
{
    if (!client->settings->auto_commit)
        return;
    Exchange *draft = client_request(client, API_OFFSET_COMMIT);
    for (int i = 0; i < partitions->count; i++) {
        const Holding *holding = holdings_find(client, partitions->ids[i]);
        SIM_ASSERT(client->world->engine, holding != NULL);
        if (offsets_of(holding)->stored != NO_OFFSET)
            exchange_add_offset(draft, holding->partition, offsets_of(holding)->stored);
    }
    submit(client, draft, SENDER_LIBRARY);
}

/* A tick that falls in a rebalance is not made up for (offset_commit_tmr_cb). */
void outbox_commit_by_clock(Client *client)
{
    const Handover *handover = &rdkafka_of(client)->handover;
    rdkafka_of(client)->outbox.auto_due = client_now(client) + client->settings->auto_commit_interval;
    if (!handover->lost &&
        (handover->stage == STAGE_STEADY || rdkafka_of(client)->behaviour.auto_commits_in_rebalance))
        submit(client, client->skip.is_on ? skip_commit_request(client) : draft_progress(client),
               SENDER_LIBRARY);
}

static Micros first_waiting_due(const Client *client)
{
    const GList *first = rdkafka_of(client)->outbox.waiting.head;
    if (first == NULL)
        return NEVER;
    const Commit *commit = first->data;
    return route_is_up(client) ? commit->backoff.until : thread_next_tick(client, commit->deadline);
}

void outbox_serve(Client *client)
{
    Outbox *outbox = &rdkafka_of(client)->outbox;
    while (client_now(client) >= first_waiting_due(client)) {
        Commit *commit = g_queue_pop_head_link(&outbox->waiting)->data;
        if (route_is_up(client))
            send_commit(client, commit);
        else
            finish(client, commit, ERROR_WAITING_FOR_COORDINATOR);
    }
    if (client_now(client) >= outbox->auto_due)
        outbox_commit_by_clock(client);
}

Micros outbox_next_duty(const Client *client)
{
    const Micros due = first_waiting_due(client);
    return MIN(due, rdkafka_of(client)->outbox.auto_due);
}

static void note_committed(const Client *client, const Exchange *draft)
{
    for (int i = 0; i < draft->offset_count; i++) {
        Holding *holding = holdings_find(client, draft->offsets[i].partition);
        if (holding == NULL || holding->position == NO_OFFSET)
            continue;
        offsets_of(holding)->committed = draft->offsets[i].offset;
        /* A fast-forward commits positions without storing them, and a revocation must not go back on that.
         */
        offsets_of(holding)->stored = MAX(offsets_of(holding)->stored, offsets_of(holding)->committed);
    }
}

/* A commit waits for a lost coordinator, but is tried only twice more on one that is loading. */
static bool deserves_another_try(Client *client, Commit *commit, KafkaError error)
{
    if (error_means_wrong_coordinator(error))
        return true;
    if (error_is_retriable(error))
        return commit->retries++ < MOST_RETRIES;
    client_trace(client, &(TraceEvent){.kind = TRACE_CLIENT_ERROR,
                                       .api = API_OFFSET_COMMIT,
                                       .error = error,
                                       .repeats = commit->draft->folded});
    return rdkafka_of(client)->rules->commit_rejected(client, error, commit->sender != SENDER_LIBRARY);
}

/* After a passing error the very same request goes out twice more (rd_kafka_buf_retry), so it is accepted
 * even if the member has dropped its id meanwhile. Only after that is a new one made. */
static void retry_commit(Client *client, Commit *commit, KafkaError error)
{
    commit->repeats = error_is_retriable(error) && commit->repeats < MOST_RETRIES ? commit->repeats + 1 : 0;
    client_retry_later(client, &commit->backoff);
    put_off(client, commit);
}

void outbox_received(Client *client, const Exchange *exchange)
{
    GQueue *sent = &rdkafka_of(client)->outbox.sent;
    const KafkaError error = exchange->reply.error;
    GList *place = sent->head;
    while (place != NULL && ((const Commit *)place->data)->serial != exchange->serial)
        place = place->next;
    SIM_ASSERT(client->world->engine, place != NULL);
    Commit *commit = place->data;
    g_queue_unlink(sent, place);
    commit->draft->folded = exchange->folded;
    if (error == ERROR_NONE)
        note_committed(client, commit->draft);
    if (error != ERROR_NONE && deserves_another_try(client, commit, error) &&
        client_now(client) < commit->deadline)
        retry_commit(client, commit, error);
    else
        finish(client, commit, error);
}

static void drop_commits(GQueue *queue)
{
    for (const GList *place; (place = g_queue_pop_head_link(queue)) != NULL;)
        free_commit(place->data);
}

void outbox_clear(Client *client)
{
    drop_commits(&rdkafka_of(client)->outbox.waiting);
    drop_commits(&rdkafka_of(client)->outbox.sent);
}
