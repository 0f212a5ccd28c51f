/* The part of network.h that makes exchanges and holds them in queues. Released exchanges are used again,
 * since a run makes millions. */
#include "engine/prefetch.h"
#include "model/network.h"

Exchange *exchange_new(Network *network, const Request *request)
{
    Exchange *exchange = exchange_queue_pop(&network->spare);
    if (exchange == NULL) {
        exchange = g_new0(Exchange, 1);
        exchange->network = network;
        g_ptr_array_add(network->exchanges, exchange);
    }
    if (network->spare.head != NULL)
        prefetch_object(network->spare.head, sizeof *exchange);
    exchange->request = *request;
    exchange->reply = (Reply){0};
    exchange->offset_count = 0;
    exchange->purpose = 0;
    exchange->folded = 0;
    return exchange;
}

void exchange_add_offset(Exchange *exchange, int partition, int64_t offset)
{
    if (exchange->offset_count == exchange->offset_capacity) {
        exchange->offset_capacity = exchange->offset_capacity * 2 + 8;
        exchange->offsets = g_renew(PartitionOffset, exchange->offsets, (size_t)exchange->offset_capacity);
    }
    exchange->offsets[exchange->offset_count++] = (PartitionOffset){partition, offset};
}

void exchange_queue_push(ExchangeQueue *queue, Exchange *exchange)
{
    exchange->next = NULL;
    *(queue->head != NULL ? &queue->tail->next : &queue->head) = exchange;
    queue->tail = exchange;
}

Exchange *exchange_queue_pop(ExchangeQueue *queue)
{
    Exchange *exchange = queue->head;
    if (exchange != NULL)
        queue->head = exchange->next;
    return exchange;
}

void exchange_queue_release(ExchangeQueue *queue)
{
    for (Exchange *exchange; (exchange = exchange_queue_pop(queue)) != NULL;)
        exchange_release(exchange);
}
