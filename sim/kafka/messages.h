/* Requests and replies, with the fields that bear on rebalancing. */
#pragma once

#include "kafka/protocol.h"
#include "kafka/subscription.h"

/* A member id is a number here. Only the leader's assignor needs its text, which a roster has. */
typedef uint32_t MemberId;
enum { NO_MEMBER_ID = 0, NO_BROKER = -1 };

/* Under the consumer protocol an identity's generation is the member's epoch, or one of these. */
enum { EPOCH_JOINING = 0, EPOCH_LEAVING = -1, EPOCH_LEAVING_FOR_NOW = -2 };

/* A roster is a GArray of these: the members as the leader is told of them, and then as it assigns to them.
 */
typedef struct RosterEntry {
    MemberId id;
    char *id_text; /* a GRefString */
    const char *instance_id;
    int consumer;
    Micros session_timeout;
    Micros rebalance_timeout;
    Subscription *subscription;
    PartitionList *assignment;
} RosterEntry;

/* An empty roster, which owns the text, the subscription and the assignment of each entry. */
GArray *roster_new(void);

/* Who leads what, as of one moment. Partition n is placed on brokers n, n + 1, ... modulo their number.
 * It is reference-counted, and is not changed once it is shared. */
typedef struct Leadership {
    int brokers;
    int16_t leaders[]; /* leadership_index finds a partition's; NO_BROKER if it has none */
} Leadership;

static inline int leadership_index(const Leadership *leadership, int64_t partition, int64_t replicas)
{
    return (int)((MIN(replicas, leadership->brokers) - 1) * leadership->brokers +
                 partition % leadership->brokers);
}

static inline int leadership_leader(const Leadership *leadership, int64_t partition, int64_t replicas)
{
    return leadership->leaders[leadership_index(leadership, partition, replicas)];
}

/* A member's identity as one request carried it. Instance ids are interned, so pointers compare. */
typedef struct Identity {
    MemberId member_id;
    int generation;
    const char *instance_id;
} Identity;

/* It owns its subscription, partitions and roster. Each API uses only some of the fields. */
typedef struct Request {
    Api api;
    int group;
    int consumer; /* for the trace; no rule depends on it */
    Identity identity;
    /* These are of a JoinGroup, and of a ConsumerGroupHeartbeat that joins. Every heartbeat of a member that
     * matches its own pattern has a subscription. */
    int server_assignor;
    const char *client_id;
    Micros session_timeout;
    Micros rebalance_timeout;
    Subscription *subscription;
    JoinReason reason;
    bool accepts_member_id_required;
    bool accepts_skip_assignment;
    /* A ConsumerGroupHeartbeat lists the partitions that the member owns. An OffsetCommit in a fast-forward
     * lists partitions in place of offsets, and commits all their records that had arrived by `arrived_by`.
     */
    PartitionList *partitions;
    Micros arrived_by;
    GArray *roster; /* in the leader's SyncGroup */
} Request;

/* It owns its leadership, roster and assignment. Each group of fields is headed by the APIs that fill it. */
typedef struct Reply {
    KafkaError error;
    /* FindCoordinator */
    int coordinator;
    /* Metadata */
    Leadership *leadership;
    Micros topics_as_of;
    /* JoinGroup */
    MemberId member_id;
    int generation;
    Assignor assignor;
    bool skip_assignment;
    GArray *roster; /* for the leader only */
    /* SyncGroup and ConsumerGroupHeartbeat */
    Micros heartbeat_interval;
    PartitionList *assignment;
} Reply;

/* These two release what the message owns, but not the message. */
void request_clear(Request *request);
void reply_clear(Reply *reply);
