/* One consumer, of any family, as the application sees it. A call that blocks ends in a call of the listener,
 * which may come before it returns. The application makes no other blocking call until then (calls.h). */
#pragma once

#include "model/assumption.h"
#include "model/broker/group.h"

#define POLL_TIMEOUT (100 * MILLISECOND)

typedef struct Client Client;

typedef struct BatchRange {
    int partition;
    OffsetRange offsets;
} BatchRange;

/* The records of one poll. They belong to the client, and are valid until the next poll. */
typedef struct Batch {
    int64_t records;
    int range_count;
    BatchRange *ranges;
} Batch;

typedef struct ClientListener {
    void *context;
    void (*polled)(void *context, const Batch *batch);
    void (*failed)(void *context, KafkaError error); /* the poll has ended in a fatal error */
    void (*committed)(void *context);
    void (*closed)(void *context);
    /* The rebalance listener, for TRACE_ASSIGNED, TRACE_REVOKED or TRACE_LOST. Returns the time that it
     * takes. */
    Micros (*rebalanced)(void *context, TraceKind kind, const PartitionList *partitions);

    /* A background thread is about to read or change the positions, whatever the application is doing. That
     * gives back records that it took ahead of their polls, and holds back offsets that it has not stored. */
    void (*catch_up)(void *context);

    /* Records cannot go on flowing as they have, so any skip must end (skip.h). */
    void (*interrupt)(void *context, Assumption ended);

    /* How many full polls of the `buffered` records the next batch may stand for; at least 1. */
    int64_t (*polls_to_sum)(void *context, BatchRange buffered);
} ClientListener;

/* It subscribes at once. `cluster`, `link` and `spec` must outlive it. */
Client *client_new(Cluster *cluster, Link *link, int consumer, const ConsumerSpec *spec, RandomKey key,
                   ClientListener listener);

/* It may be freed during a call too. It says nothing to the cluster, as when its process is killed. */
void client_free(Client *client);

int client_group(const Client *client);

/* The application polls with a timeout of POLL_TIMEOUT. Polls that find nothing are not played unless it asks
 * for them, so without `return_when_empty` this one lasts until there are records. */
void client_poll(Client *client, bool return_when_empty);

/* Has the poll that is under way, if there is one, return at its next timeout. */
void client_return_when_empty(Client *client);

/* These two block until the commit has succeeded or failed. The first is of all partitions. */
void client_commit_sync(Client *client);
void client_commit_offset(Client *client, PartitionOffset offset);

/* Commits all partitions. It does not block, and the listener does not hear of it. */
void client_commit_async(Client *client);

/* Blocks until the client has left its group, or has given that up. It must still be freed. */
void client_close(Client *client);

/* Pauses or resumes all partitions. */
void client_pause_fetching(Client *client, bool paused);

/* Commits stay below a record that is not finished, until the ceilings are cleared. */
void client_hold_commits_below(Client *client, int partition, int64_t offset);
void client_clear_commit_ceilings(Client *client);

/* The process is about to be frozen. */
void client_note_pause(Client *client);

/* The link was cut, slowed or mended. */
void client_note_link_change(Client *client);
