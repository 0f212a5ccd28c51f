#include "model/app/workers/work_queue.h"

#include "engine/assertion.h"

enum {
    EXACT_RANGES = 1 << 19, /* over all consumers; each takes about 80 bytes */
    LEAST_EXACT_RANGES = 2048,
    /* Past that many ranges, a record overtakes at most one part in so many of its queue. */
    FINEST_PARTS = 4096,
    COARSEST_PARTS = 64,
    USUAL_GROWTH = 8, /* a queue that grows 3,000-fold has this many ranges a partition for each part */
};

typedef struct QueuedRange {
    BatchRange range; /* first, so that the link's data is a BatchRange too */
    GList link;
    struct QueuedRange *next_of_partition;
} QueuedRange;

/* The waiting ranges of one partition. */
typedef struct PartitionRanges {
    QueuedRange *first;
    QueuedRange *last;
    int64_t last_began; /* what `pushed` was when `last` was added */
    bool goes_back;     /* a range begins below the end of the one before it */
} PartitionRanges;

struct WorkQueue {
    GQueue order;
    GHashTable *by_partition; /* of PartitionRanges */
    int64_t records;
    int64_t pushed; /* all records so far */
    guint exact_ranges;
    int parts;
};

WorkQueue *work_queue_new(const Scenario *scenario)
{
    const int parts = EXACT_RANGES / USUAL_GROWTH / MAX(scenario->group_partition_count, 1);
    WorkQueue *queue = g_new(WorkQueue, 1);
    *queue =
        (WorkQueue){.by_partition = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                    .exact_ranges = (guint)MAX(EXACT_RANGES / scenario->consumer_count, LEAST_EXACT_RANGES),
                    .parts = CLAMP(parts, COARSEST_PARTS, FINEST_PARTS)};
    return queue;
}

void work_queue_free(WorkQueue *queue)
{
    work_queue_drop(queue, NULL);
    g_hash_table_unref(queue->by_partition);
    g_free(queue);
}

int64_t work_queue_records(const WorkQueue *queue)
{
    return queue->records;
}

static PartitionRanges *ranges_of(WorkQueue *queue, int partition)
{
    PartitionRanges *ranges = g_hash_table_lookup(queue->by_partition, GINT_TO_POINTER(partition));
    if (ranges == NULL) {
        ranges = g_new0(PartitionRanges, 1);
        g_hash_table_insert(queue->by_partition, GINT_TO_POINTER(partition), ranges);
    }
    return ranges;
}

static bool may_join(const WorkQueue *queue, const PartitionRanges *ranges, BatchRange range)
{
    return queue->order.length >= queue->exact_ranges && ranges->last != NULL &&
           ranges->last->range.offsets.end == range.offsets.first &&
           queue->pushed - ranges->last_began <= queue->records / queue->parts;
}

static void append(WorkQueue *queue, PartitionRanges *ranges, BatchRange range)
{
    QueuedRange *queued = g_new(QueuedRange, 1);
    *queued = (QueuedRange){.range = range, .link.data = queued};
    g_queue_push_tail_link(&queue->order, &queued->link);
    if (ranges->last != NULL) {
        ranges->goes_back |= range.offsets.first < ranges->last->range.offsets.end;
        ranges->last->next_of_partition = queued;
    } else {
        ranges->first = queued;
    }
    ranges->last = queued;
    ranges->last_began = queue->pushed;
}

void work_queue_push(WorkQueue *queue, BatchRange range)
{
    PartitionRanges *ranges = ranges_of(queue, range.partition);
    if (may_join(queue, ranges, range))
        ranges->last->range.offsets.end = range.offsets.end;
    else
        append(queue, ranges, range);
    queue->records += range.offsets.end - range.offsets.first;
    queue->pushed += range.offsets.end - range.offsets.first;
}

/* The range must be the first of its partition. */
static void remove_range(WorkQueue *queue, QueuedRange *queued)
{
    PartitionRanges *ranges = ranges_of(queue, queued->range.partition);
    RUN_ASSERT(ranges->first == queued);
    ranges->first = queued->next_of_partition;
    if (ranges->first == NULL)
        *ranges = (PartitionRanges){0};
    queue->records -= queued->range.offsets.end - queued->range.offsets.first;
    g_queue_unlink(&queue->order, &queued->link);
    g_free(queued);
}

BatchRange work_queue_pop(WorkQueue *queue)
{
    RUN_ASSERT(queue->records > 0);
    QueuedRange *head = queue->order.head->data;
    OffsetRange *offsets = &head->range.offsets;
    const BatchRange record = {head->range.partition, {offsets->first, offsets->first + 1}};
    queue->records--;
    if (++offsets->first == offsets->end)
        remove_range(queue, head);
    return record;
}

void work_queue_drop(WorkQueue *queue, const PartitionList *partitions)
{
    for (GList *place = queue->order.head, *next = NULL; place != NULL; place = next) {
        QueuedRange *queued = place->data;
        next = place->next;
        if (partitions == NULL || partition_list_has(partitions, queued->range.partition))
            remove_range(queue, queued);
    }
    if (queue->records == 0)
        g_hash_table_remove_all(queue->by_partition);
}

const GList *work_queue_ranges(const WorkQueue *queue)
{
    return queue->order.head;
}

void work_queue_hold_commits(const WorkQueue *queue, Client *client)
{
    if (queue->records == 0)
        return;
    /* The lowest offset holds, so the table's order does not matter. */
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, queue->by_partition);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const PartitionRanges *ranges = value;
        for (const QueuedRange *queued = ranges->first; queued != NULL;
             queued = ranges->goes_back ? queued->next_of_partition : NULL)
            client_hold_commits_below(client, queued->range.partition, queued->range.offsets.first);
    }
}
