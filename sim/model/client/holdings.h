/* The partitions that a client holds, and the brokers that it fetches each from.
 *
 * A holding's records below `position` have been handed to the application, and those from there up to
 * `buffered_end` wait in the driver's buffer. Both are NO_OFFSET until the position has been looked up. */
#pragma once

#include "model/client/backoff.h"
#include "model/client/client.h"

/* A driver may keep more of each partition, in a larger struct that begins with this one. */
typedef struct Holding {
    int partition;
    int broker; /* its leader by the client's metadata, or NO_BROKER */
    int64_t position;
    int64_t buffered_end;
    int64_t commit_ceiling; /* the application lets no commit go beyond this */
    int64_t record_bytes;
    bool requested;      /* it is part of its broker's fetch */
    Micros available_at; /* while it is requested: when the record at `buffered_end` can be fetched */
} Holding;

/* One broker as a source of records. At most one fetch to it is in flight. */
typedef struct FetchSource {
    GPtrArray *holdings; /* NULL until it has led one of them */
    bool in_flight;
    guint first_served; /* the holding that the next answer begins with */
    KafkaError error;
    Micros reaches_broker_at;
    Micros answered_at;
    Micros received_at;
    Backoff backoff;
    /* Most answers hold records of one partition, which these find without a look at the others. */
    Holding *soonest; /* the requested holding that has a record first; NULL if that is not known */
    Micros others_available_at;
    const void *ahead[2]; /* what counting its records will read; it is only prefetched, and may be stale */
} FetchSource;

typedef struct Fetcher {
    GPtrArray *holdings;  /* in the order of their partitions' ids */
    FetchSource *sources; /* one for each broker */
    int *busy_brokers;    /* those that have a holding or a fetch in flight */
    int busy_count;
    /* These spare a poll the look at every source. Only a driver that changes `sources` through fetches.h
     * alone, and keeps `idle_brokers` up to date as it sends and collects, may rely on them. */
    Micros no_answer_before; /* no fetch in flight is received earlier */
    int *idle_brokers;       /* the busy ones with no fetch in flight, in rising order */
    int idle_count;
    int unpositioned; /* how many holdings have no position */
    int leaderless;   /* how many have no known leader */
    bool paused;      /* by the application */
    bool stopped;     /* by the driver, ahead of a revocation or a loss */
    bool asking_offsets;
    Backoff offsets_backoff;
} Fetcher;

static inline Holding *fetcher_holding(const Fetcher *fetcher, guint index)
{
    return fetcher->holdings->pdata[index];
}

static inline Holding *source_holding(const FetchSource *source, guint index)
{
    return source->holdings->pdata[index];
}

static inline bool holding_is_buffered(const Holding *holding)
{
    return holding->buffered_end > holding->position;
}

void holdings_init(Client *client);
void holdings_clear(Client *client);

/* It is NULL if the client does not hold the partition. */
Holding *holdings_find(const Client *client, int partition);

/* A new, sorted list of the partitions. */
PartitionList *holdings_list(const Client *client);

/* `partitions` is sorted and has no repeats. Those that stay keep their position and their buffered records.
 */
void holdings_replace(Client *client, const PartitionList *partitions);

/* Makes `idle_brokers` anew. */
void holdings_list_idle_brokers(Fetcher *fetcher);

/* Gives each holding to the source of its leader. It must follow every change of metadata. */
void holdings_route(Client *client);
