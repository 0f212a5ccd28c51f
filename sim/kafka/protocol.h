/* The names of Kafka's requests, errors and rebalance causes. */
#pragma once

#include <stdbool.h>

typedef enum Api {
    API_NONE,
    API_METADATA,
    API_FIND_COORDINATOR,
    API_JOIN_GROUP,
    API_SYNC_GROUP,
    API_HEARTBEAT,
    API_LEAVE_GROUP,
    API_OFFSET_COMMIT,
    API_OFFSET_FETCH,
    API_FETCH,
    API_CONSUMER_GROUP_HEARTBEAT,
    API_COUNT,
} Api;

typedef enum KafkaError {
    ERROR_NONE,
    /* Brokers send these. */
    ERROR_NOT_COORDINATOR,
    ERROR_COORDINATOR_NOT_AVAILABLE,
    ERROR_COORDINATOR_LOAD_IN_PROGRESS,
    ERROR_NOT_LEADER_OR_FOLLOWER,
    ERROR_MEMBER_ID_REQUIRED,
    ERROR_REBALANCE_IN_PROGRESS,
    ERROR_UNKNOWN_MEMBER_ID,
    ERROR_ILLEGAL_GENERATION,
    ERROR_FENCED_MEMBER_EPOCH,
    ERROR_STALE_MEMBER_EPOCH,
    ERROR_FENCED_INSTANCE_ID,
    ERROR_UNRELEASED_INSTANCE_ID,
    ERROR_GROUP_ID_NOT_FOUND,
    ERROR_INCONSISTENT_GROUP_PROTOCOL,
    ERROR_INVALID_SESSION_TIMEOUT,
    ERROR_GROUP_MAX_SIZE_REACHED,
    /* Clients raise these themselves. */
    ERROR_DISCONNECTED,
    ERROR_TIMED_OUT,
    ERROR_SESSION_LAPSED,
    ERROR_COMMIT_FAILED,
    ERROR_RETRIABLE_COMMIT_FAILED,
    ERROR_NO_OFFSET,
    ERROR_ASSIGNOR_FAILED,
    ERROR_ASSIGNMENT_LOST,
    ERROR_WAITING_FOR_COORDINATOR,
    /* The application raises this, when a record has had its last attempt. */
    ERROR_RECORD_FAILED,
    /* A leader raises this, when it cannot parse the subscription of another family's member. */
    ERROR_UNREADABLE_SUBSCRIPTION,
    /* A poll raises this, when it finds that the heartbeat thread has died of a bug. */
    ERROR_HEARTBEAT_THREAD_FAILED,
    /* A client raises this as it gives up on a broker, and starts itself again. */
    ERROR_RETRIES_EXCEEDED,
    ERROR_COUNT,
} KafkaError;

/* Why a client sends JoinGroup (KIP-800). */
typedef enum JoinReason {
    JOIN_SUBSCRIBED,
    JOIN_GROUP_REBALANCING,
    JOIN_IDENTITY_LOST,
    JOIN_AFTER_POLL_TIMEOUT,
    JOIN_PARTITIONS_REVOKED,
    JOIN_METADATA_CHANGED,
    JOIN_RETRY,
    JOIN_SESSION_LAPSED,
    JOIN_COORDINATOR_LOST,
    JOIN_LEADER_MOVED, /* of a partition */
    JOIN_COMMIT_REFUSED,
    JOIN_CLIENT_RESTARTED,
    JOIN_REASON_COUNT,
} JoinReason;

const char *api_name(Api api);
const char *join_reason_name(JoinReason reason);

/* The name of its code in the protocol, such as "UNKNOWN_MEMBER_ID". */
const char *error_code_name(KafkaError error);

/* The name of Kafka's exception for it, such as "UnknownMemberIdException". */
const char *error_exception_name(KafkaError error);

/* Whether the client must look for its coordinator again. */
bool error_means_wrong_coordinator(KafkaError error);

/* Whether the same request may succeed later, at this coordinator or at the next. */
bool error_is_retriable(KafkaError error);
