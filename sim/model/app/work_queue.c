#include "model/app/work_queue.h"

enum {
    EXACT_RANGES = 1 << 19, /* over all consumers; each takes about 80 bytes */
    LEAST_EXACT_RANGES = 2048,
    /* Past that, a record overtakes at most one part in so many of its queue. */
    FINEST_PARTS = 4096,
    COARSEST_PARTS = 64,
    USUAL_GROWTH = 8, /* a queue that grows 3,000-fold has this many ranges a partition for each part */
};

typedef struct Waiting {
    BatchRange range; /* first, so that the link's data is a BatchRange too */
    GList link;
    struct Waiting *next_of_partition;
} Waiting;

/* The waiting ranges of one partition. */
typedef struct Strand {
    Waiting *first;
    Waiting *last;
    int64_t last_began; /* what `pushed` was when `last` was added */
    bool goes_back;     /* a range begins below the end of the one before it */
} Strand;

struct WorkQueue {
    GQueue order;
    GHashTable *strands; /* by partition */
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
        (WorkQueue){.strands = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                    .exact_ranges = (guint)MAX(EXACT_RANGES / scenario->consumer_count, LEAST_EXACT_RANGES),
                    .parts = CLAMP(parts, COARSEST_PARTS, FINEST_PARTS)};
    return queue;
}

void work_queue_free(WorkQueue *queue)
{
    work_queue_drop(queue, NULL);
    g_hash_table_unref(queue->strands);
    g_free(queue);
}

int64_t work_queue_records(const WorkQueue *queue)
{
    return queue->records;
}

static Strand *strand_of(WorkQueue *queue, int partition)
{
    Strand *strand = g_hash_table_lookup(queue->strands, GINT_TO_POINTER(partition));
    if (strand == NULL) {
        strand = g_new0(Strand, 1);
        g_hash_table_insert(queue->strands, GINT_TO_POINTER(partition), strand);
    }
    return strand;
}

static bool may_join(const WorkQueue *queue, const Strand *strand, BatchRange range)
{
    return queue->order.length >= queue->exact_ranges && strand->last != NULL &&
           strand->last->range.offsets.end == range.offsets.first &&
           queue->pushed - strand->last_began <= queue->records / queue->parts;
}

static void append(WorkQueue *queue, Strand *strand, BatchRange range)
{
    Waiting *waiting = g_new(Waiting, 1);
    *waiting = (Waiting){.range = range, .link.data = waiting};
    g_queue_push_tail_link(&queue->order, &waiting->link);
    if (strand->last != NULL) {
        strand->goes_back |= range.offsets.first < strand->last->range.offsets.end;
        strand->last->next_of_partition = waiting;
    } else {
        strand->first = waiting;
    }
    strand->last = waiting;
    strand->last_began = queue->pushed;
}

void work_queue_push(WorkQueue *queue, BatchRange range)
{
    Strand *strand = strand_of(queue, range.partition);
    if (may_join(queue, strand, range))
        strand->last->range.offsets.end = range.offsets.end;
    else
        append(queue, strand, range);
    queue->records += range.offsets.end - range.offsets.first;
    queue->pushed += range.offsets.end - range.offsets.first;
}

/* It must be the first of its partition. */
static void remove_range(WorkQueue *queue, Waiting *waiting)
{
    Strand *strand = strand_of(queue, waiting->range.partition);
    g_assert(strand->first == waiting);
    strand->first = waiting->next_of_partition;
    if (strand->first == NULL)
        *strand = (Strand){0};
    queue->records -= waiting->range.offsets.end - waiting->range.offsets.first;
    g_queue_unlink(&queue->order, &waiting->link);
    g_free(waiting);
}

BatchRange work_queue_pop(WorkQueue *queue)
{
    Waiting *head = queue->order.head->data;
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
        Waiting *waiting = place->data;
        next = place->next;
        if (partitions == NULL || partition_list_has(partitions, waiting->range.partition))
            remove_range(queue, waiting);
    }
    if (queue->records == 0)
        g_hash_table_remove_all(queue->strands);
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
    g_hash_table_iter_init(&iterator, queue->strands);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Strand *strand = value;
        for (const Waiting *waiting = strand->first; waiting != NULL;
             waiting = strand->goes_back ? waiting->next_of_partition : NULL)
            client_hold_commits_below(client, waiting->range.partition, waiting->range.offsets.first);
    }
}
