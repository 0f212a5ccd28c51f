/* A client's partitions: their positions, the fetches in flight, and the buffer that polls drain. */
#pragma once

#include "model/client/backoff.h"
#include "model/client/client.h"

typedef struct Holding {
    int partition;
    int broker;           /* its leader by the client's metadata, or NO_BROKER */
    int64_t position;     /* of the next record to hand over; NO_OFFSET until it is looked up */
    int64_t buffered_end; /* above the position while records are buffered */
    int64_t commit_ceiling;
    int64_t stored;    /* librdkafka's: what its next commit will be of, or NO_OFFSET */
    int64_t committed; /* as far as librdkafka knows; at first the position */
    int64_t record_bytes;
    uint64_t last_drained; /* Java keeps its partitions in this order */
    bool requested;
    Micros available_at; /* while requested: when the record at `buffered_end` can be fetched */
    GList place;         /* in the buffer */
} Holding;

/* One broker as a source of records. At most one fetch to it is in flight. */
typedef struct Source {
    GPtrArray *holdings;
    bool in_flight;
    guint first_served;
    int buffered; /* how many of the holdings are */
    KafkaError error;
    Micros reaches_broker_at;
    Micros answered_at;
    Micros received_at;
    Backoff backoff;
} Source;

typedef struct Fetcher {
    GPtrArray *holdings; /* by partition id */
    Source *sources;     /* by broker */
    int *busy_brokers;   /* those with a holding or a fetch */
    int busy_count;
    GQueue buffer; /* Java's: holdings with records, in order of receipt */
    int unpositioned;
    int leaderless;
    bool paused;
    bool stopped; /* ahead of a revocation or a loss */
    bool asking_offsets;
    Backoff offsets_backoff;
    uint64_t drains;
    Batch batch;
} Fetcher;

static inline Holding *fetcher_holding(const Fetcher *fetcher, guint index)
{
    return fetcher->holdings->pdata[index];
}

static inline Holding *source_holding(const Source *source, guint index)
{
    return source->holdings->pdata[index];
}

static inline bool holding_is_buffered(const Holding *holding)
{
    return holding->buffered_end > holding->position;
}

/* holdings.c */
void holdings_init(Client *client);
void holdings_clear(Client *client);
Holding *holdings_find(const Client *client, int partition);
PartitionList *holdings_list(const Client *client);
PartitionList *holdings_in_java_order(const Client *client);

/* Partitions that stay keep their position and their buffer. `partitions` is sorted. */
void holdings_replace(Client *client, const PartitionList *partitions);

/* After a change of partitions or of metadata. */
void holdings_route(Client *client);

/* positions.c */
void positions_look_up(Client *client); /* the missing ones, unless that is under way or backing off */
Exchange *positions_commit_request(Client *client);
void positions_received(Client *client, const Exchange *exchange);

/* fetches.c */

/* Puts fetched records in the driver's buffer, and moves the holding's `buffered_end` past them. */
typedef void (*Deliver)(Client *client, Holding *holding, int64_t records);

/* One fetch, of the broker's holdings that are marked as requested; and its reply, once that has come. */
void fetches_request(Client *client, int broker);
void fetches_collect(Client *client, int broker, Deliver deliver);

/* How many records the next poll takes, when `head` comes first and has them up to `end`. */
int64_t fetches_batch_limit(const Client *client, const Holding *head, int64_t end);

void fetches_replan(Client *client);
void fetches_abandon(Client *client);
bool fetches_are_healthy(const Client *client);
