/* One consumer, of any family, as the application sees it. A call that blocks ends in a call of the listener,
 * which may come before it returns. The application makes no other blocking call until then (calls.h). */
#pragma once

#include "model/assumption.h"
#include "model/broker/group.h"

/* What an application passes to poll, unless its framework has a timeout of its own. */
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

/* The offsets that a commit names. The client copies them. */
typedef struct OffsetList {
    int count;
    const PartitionOffset *offsets;
} OffsetList;

/* A commit that names none is of the positions of all partitions. */
#define ALL_POSITIONS ((OffsetList){0})

typedef struct ClientListener {
    void *context;
    void (*polled)(void *context, const Batch *batch);
    void (*failed)(void *context, KafkaError error);    /* the poll has ended in a fatal error */
    void (*committed)(void *context, KafkaError error); /* what the commit threw, or ERROR_NONE */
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

    /* How long a client that has so many records queued may put off its next fetch; 0 if it may not. */
    Micros (*fetch_leeway)(void *context, int64_t queued);
} ClientListener;

/* It subscribes at once. `cluster`, `link` and `spec` must outlive it. */
Client *client_new(Cluster *cluster, Link *link, int consumer, const ConsumerSpec *spec, RandomKey key,
                   ClientListener listener);

/* It may be freed during a call too. It says nothing to the cluster, as when its process is killed. */
void client_free(Client *client);

int client_group(const Client *client);

bool client_holds(const Client *client, int partition);
int client_partition_count(const Client *client);

/* Its partitions come in the order of their ids. The offset is NO_OFFSET until it has been looked up. */
PartitionOffset client_position(const Client *client, int index);

/* Polls that find nothing are not played unless the application asks for them, so without
 * `return_when_empty` this one lasts until there are records. */
void client_poll(Client *client, Micros timeout, bool return_when_empty);

/* Has the poll that is under way, if there is one, return at its next timeout. */
void client_return_when_empty(Client *client);

/* Has the poll that is under way, if there is one, return as soon as it is out of any callback. */
void client_wake_up(Client *client);

/* The application has caught the error of its last poll, and will poll again. */
void client_forget_failure(Client *client);

/* Blocks until the commit has succeeded or failed. */
void client_commit_sync(Client *client, OffsetList offsets);

/* It does not block, and the listener does not hear of it. */
void client_commit_async(Client *client, OffsetList offsets);

/* For a library that calls several handlers at once, each with one range of a batch: that handler has
 * returned, and has finished the records below `next`. It may come during any call. */
void client_finish_handling(Client *client, PartitionOffset next);

/* How many of the client's commits have failed, of whatever kind. */
int64_t client_failed_commits(const Client *client);

/* The next poll of that partition begins at that offset, and what was fetched of it is thrown away. A fetch
 * that is in flight must still be answered before its broker is asked again. It does nothing to a partition
 * that the client has given up since it returned records of it. */
void client_seek(Client *client, PartitionOffset offset);

/* These two are for the rebalance listener, and only for a driver that has `continue_commit`. The callback
 * then lasts until the client has done as it was asked, whether or not that succeeded.
 *
 * The first has the positions of the new partitions looked up before the listener's own time. With `commits`
 * it also commits those that auto.offset.reset had to choose. The second commits after the listener's time.
 */
void client_position_in_callback(Client *client, bool commits);
void client_commit_in_callback(Client *client, OffsetList offsets, bool waits);

/* The application gives up its partitions before it closes, so the Java client's close has no positions left
 * to commit. */
void client_unsubscribe(Client *client);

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
