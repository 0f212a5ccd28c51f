/* One consumer, of either family, as the application sees it. Each call blocks, and ends in a call of the
 * listener. */
#pragma once

#include "model/assumption.h"
#include "model/broker/group.h"

#define POLL_TIMEOUT (100 * MILLISECOND)

typedef struct Client Client;

typedef struct BatchRange {
    int partition;
    OffsetRange offsets;
} BatchRange;

/* Valid until the next poll. */
typedef struct Batch {
    int64_t records;
    int range_count;
    BatchRange *ranges;
} Batch;

typedef struct ClientListener {
    void *context;
    void (*polled)(void *context, const Batch *batch);
    void (*failed)(void *context, KafkaError error); /* poll threw */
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

Client *client_new(Cluster *cluster, Link *link, int consumer, const ConsumerSpec *spec, RandomKey key,
                   ClientListener listener);

/* At any moment, and without a word to the cluster. */
void client_free(Client *client);

int client_group(const Client *client);

/* The application polls with a timeout of 100 ms. Polls that find nothing are not played unless it asks. */
void client_poll(Client *client, bool return_when_empty);
void client_return_when_empty(Client *client);
void client_commit_sync(Client *client);
void client_commit_offset(Client *client, PartitionOffset offset); /* of that partition alone */
void client_commit_async(Client *client);                          /* does not block */
void client_close(Client *client);

/* pause() and resume() of all partitions. */
void client_pause_fetching(Client *client, bool paused);

/* Commits stay below a record that is not finished, until the ceilings are cleared. */
void client_hold_commits_below(Client *client, int partition, int64_t offset);
void client_clear_commit_ceilings(Client *client);

/* The process is about to be frozen. */
void client_note_pause(Client *client);

/* The link was cut or slowed. */
void client_note_link_change(Client *client);
