/* The partitions of a library that calls handlers. A partition has one handler at a time, which after each
 * record sees to a heartbeat and a commit, if either falls to it, and stays with that partition while there
 * are more records of it.
 *
 * A partition is in `ready` exactly while it has records and no handler. */
#include "model/client/generic/generic.h"

static GList *place_of(GenericHolding *holding)
{
    holding->place = (GList){.data = holding};
    return &holding->place;
}

static void take_out(GQueue *queue, GenericHolding *holding)
{
    if (holding->place.data != NULL)
        g_queue_unlink(queue, &holding->place);
    holding->place.data = NULL;
}

void handlers_add(Client *client, GenericHolding *holding)
{
    if (holding->handler == HANDLER_IDLE && holding->place.data == NULL)
        g_queue_push_tail_link(&generic_of(client)->delivery.ready, place_of(holding));
}

void handlers_take(Client *client)
{
    Delivery *delivery = &generic_of(client)->delivery;
    while (delivery->ready.length > 0 && delivery->occupied < client->spec->handlers) {
        GenericHolding *holding = g_queue_peek_head(&delivery->ready);
        const Holding *plain = &holding->holding;
        const int64_t limit = fetches_batch_limit(client, plain, plain->buffered_end);
        SIM_ASSERT_COSTLY(client->world->engine,
                          holding->handler == HANDLER_IDLE && holding_is_buffered(plain));
        take_out(&delivery->ready, holding);
        holding->handler = HANDLER_WORKING;
        holding->moved_at = client_now(client);
        delivery->occupied++;
        delivery_hand_over(client, holding, MIN(limit, plain->buffered_end - plain->position));
    }
}

void handlers_finish(Client *client, PartitionOffset next)
{
    GenericHolding *holding = (GenericHolding *)holdings_find(client, next.partition);
    SIM_ASSERT(client->world->engine, holding != NULL && holding->handler == HANDLER_WORKING);
    const bool heartbeats = traits_of(client)->heartbeats == HEARTBEATS_BETWEEN_RECORDS;
    holding->finished = next.offset;
    holding->handler = heartbeats && pulse_offer(client) ? HANDLER_AWAITS_HEARTBEAT : HANDLER_MAY_COMMIT;
    g_queue_push_tail_link(&generic_of(client)->delivery.chores, place_of(holding));
}

void handlers_free(Client *client, GenericHolding *holding)
{
    Delivery *delivery = &generic_of(client)->delivery;
    if (holding->handler == HANDLER_IDLE)
        return;
    take_out(&delivery->chores, holding);
    holding->handler = HANDLER_IDLE;
    delivery->occupied--;
    if (holding_is_buffered(&holding->holding))
        g_queue_push_head_link(&delivery->ready, place_of(holding));
}

void handlers_serve(Client *client)
{
    Delivery *delivery = &generic_of(client)->delivery;
    for (GList *place = delivery->chores.head, *next = NULL; place != NULL; place = next) {
        GenericHolding *holding = place->data;
        next = place->next;
        if (holding->handler == HANDLER_AWAITS_HEARTBEAT && generic_of(client)->pulse.in_flight)
            continue;
        const HandlerState state = commits_for_handler(client, holding);
        if (state == HANDLER_IDLE) {
            handlers_free(client, holding);
            continue;
        }
        holding->handler = state;
        if (state == HANDLER_AWAITS_COMMIT)
            take_out(&delivery->chores, holding);
    }
}

void handlers_drop(Client *client, GenericHolding *holding, int64_t spared)
{
    Holding *plain = &holding->holding;
    plain->buffered_end = MIN(plain->buffered_end, plain->position + spared);
    if (holding->handler == HANDLER_IDLE && !holding_is_buffered(plain))
        take_out(&generic_of(client)->delivery.ready, holding);
}
