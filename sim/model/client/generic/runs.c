/* The fetched records of a library whose application pulls them, in the order in which they came.
 *
 * Where the queue has a capacity, the fetcher of a partition blocks with what does not fit. Blocked fetchers
 * are served in turn, a record each. */
#include "model/client/generic/generic.h"

enum { SUMS_A_RUN = 8 }; /* at least, while partitions take turns */

/* The next so many records of a partition, after those of its earlier runs. */
typedef struct RecordRun {
    GList place;
    GenericHolding *holding;
    int64_t records;
    bool is_blocked;
} RecordRun;

static GList *new_run(GenericHolding *holding, int64_t records, bool is_blocked)
{
    RecordRun *run = g_new(RecordRun, 1);
    *run = (RecordRun){.place = {.data = run}, holding, records, is_blocked};
    return &run->place;
}

static void remove_run(Delivery *delivery, RecordRun *run)
{
    if (run->is_blocked)
        run->holding->overflows = false;
    g_queue_unlink(&delivery->runs, &run->place);
    g_free(run);
}

void runs_add(Client *client, GenericHolding *holding, int64_t records)
{
    Delivery *delivery = &generic_of(client)->delivery;
    const FetchTraits *traits = &traits_of(client)->fetch;
    const int64_t fitting = traits->refetch == REFETCH_INTO_QUEUE
                                ? CLAMP(traits->capacity - delivery->queued, 0, records)
                                : records;
    delivery->queued += records;
    if (fitting > 0)
        g_queue_push_tail_link(&delivery->runs, new_run(holding, fitting, false));
    if (fitting < records)
        g_queue_push_tail_link(&delivery->runs, new_run(holding, records - fitting, true));
    holding->overflows = fitting < records;
}

/* How many of the run's records one batch may stand for. Where partitions take turns, that would hold up any
 * other that is not as far behind. */
static int64_t summable_records(const Client *client, const RecordRun *run)
{
    int64_t records = run->records;
    for (guint i = 0; i < client->fetcher.holdings->len && run->is_blocked && records > 0; i++) {
        const Holding *holding = fetcher_holding(&client->fetcher, i);
        records = MIN(records, (holding->buffered_end - holding->position) / SUMS_A_RUN);
    }
    return records;
}

void runs_take(Client *client)
{
    Delivery *delivery = &generic_of(client)->delivery;
    const RecordRun *first = g_queue_peek_head(&delivery->runs);
    const Holding *head = &first->holding->holding;
    const int64_t limit = fetches_batch_limit(client, head, head->position + summable_records(client, first));
    while (delivery->batch.records < limit && delivery->runs.length > 0) {
        RecordRun *run = g_queue_peek_head(&delivery->runs);
        const int64_t records = MIN(run->records, limit - delivery->batch.records);
        delivery_hand_over(client, run->holding, records);
        delivery->queued -= records;
        run->records -= records;
        if (run->records == 0)
            remove_run(delivery, run);
        else if (run->is_blocked)
            g_queue_push_tail_link(&delivery->runs, g_queue_pop_head_link(&delivery->runs));
    }
}

void runs_put_back(Client *client, GenericHolding *holding, int64_t records)
{
    Delivery *delivery = &generic_of(client)->delivery;
    delivery->queued += records;
    g_queue_push_head_link(&delivery->runs, new_run(holding, records, false));
}

void runs_drop(Client *client, bool (*drops)(const GenericHolding *holding, const void *context),
               const void *context, int64_t spared)
{
    Delivery *delivery = &generic_of(client)->delivery;
    for (GList *place = delivery->runs.head, *next = NULL; place != NULL; place = next) {
        RecordRun *run = place->data;
        next = place->next;
        if (!drops(run->holding, context))
            continue;
        const int64_t kept = MIN(run->records, spared);
        spared -= kept;
        delivery->queued -= run->records - kept;
        run->holding->holding.buffered_end -= run->records - kept;
        run->records = kept;
        if (kept == 0)
            remove_run(delivery, run);
    }
    SIM_ASSERT(client->world->engine, (delivery->queued == 0) == (delivery->runs.length == 0));
}
