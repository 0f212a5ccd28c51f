/* The records that wait for a worker, in the order in which they were polled. Its memory grows only with the
 * logarithm of its length, since in a very long queue a partition's records join their predecessors. */
#pragma once

#include "model/client/client.h"

typedef struct WorkQueue WorkQueue;

/* All the queues of a scenario share one allowance of memory. */
WorkQueue *work_queue_new(const Scenario *scenario);
void work_queue_free(WorkQueue *queue);

int64_t work_queue_records(const WorkQueue *queue);
void work_queue_push(WorkQueue *queue, BatchRange range);

/* Takes out the first record, which must exist. */
BatchRange work_queue_pop(WorkQueue *queue);

/* Takes out all records of these partitions, or with NULL of all. */
void work_queue_drop(WorkQueue *queue, const PartitionList *partitions);

/* The ranges in order; the data of each link is a BatchRange. */
const GList *work_queue_ranges(const WorkQueue *queue);

/* Keeps the client from committing past any waiting record. It costs a step a partition. */
void work_queue_hold_commits(const WorkQueue *queue, Client *client);
