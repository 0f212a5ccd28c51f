#include "kafka/protocol.h"

static const struct {
    const char *code;
    const char *exception;
} ERRORS[ERROR_COUNT] = {
    [ERROR_NONE] = {"NONE", ""},
    [ERROR_NOT_COORDINATOR] = {"NOT_COORDINATOR", "NotCoordinatorException"},
    [ERROR_COORDINATOR_NOT_AVAILABLE] = {"COORDINATOR_NOT_AVAILABLE", "CoordinatorNotAvailableException"},
    [ERROR_COORDINATOR_LOAD_IN_PROGRESS] = {"COORDINATOR_LOAD_IN_PROGRESS",
                                            "CoordinatorLoadInProgressException"},
    [ERROR_NOT_LEADER_OR_FOLLOWER] = {"NOT_LEADER_OR_FOLLOWER", "NotLeaderOrFollowerException"},
    [ERROR_MEMBER_ID_REQUIRED] = {"MEMBER_ID_REQUIRED", "MemberIdRequiredException"},
    [ERROR_REBALANCE_IN_PROGRESS] = {"REBALANCE_IN_PROGRESS", "RebalanceInProgressException"},
    [ERROR_UNKNOWN_MEMBER_ID] = {"UNKNOWN_MEMBER_ID", "UnknownMemberIdException"},
    [ERROR_ILLEGAL_GENERATION] = {"ILLEGAL_GENERATION", "IllegalGenerationException"},
    [ERROR_FENCED_MEMBER_EPOCH] = {"FENCED_MEMBER_EPOCH", "FencedMemberEpochException"},
    [ERROR_STALE_MEMBER_EPOCH] = {"STALE_MEMBER_EPOCH", "StaleMemberEpochException"},
    [ERROR_UNRELEASED_INSTANCE_ID] = {"UNRELEASED_INSTANCE_ID", "UnreleasedInstanceIdException"},
    [ERROR_GROUP_ID_NOT_FOUND] = {"GROUP_ID_NOT_FOUND", "GroupIdNotFoundException"},
    [ERROR_FENCED_INSTANCE_ID] = {"FENCED_INSTANCE_ID", "FencedInstanceIdException"},
    [ERROR_INCONSISTENT_GROUP_PROTOCOL] = {"INCONSISTENT_GROUP_PROTOCOL",
                                           "InconsistentGroupProtocolException"},
    [ERROR_INVALID_SESSION_TIMEOUT] = {"INVALID_SESSION_TIMEOUT", "InvalidSessionTimeoutException"},
    [ERROR_GROUP_MAX_SIZE_REACHED] = {"GROUP_MAX_SIZE_REACHED", "GroupMaxSizeReachedException"},
    [ERROR_DISCONNECTED] = {"DISCONNECTED", "DisconnectException"},
    [ERROR_TIMED_OUT] = {"TIMED_OUT", "TimeoutException"},
    [ERROR_SESSION_LAPSED] = {"SESSION_LAPSED", "session timed out without receiving a heartbeat response"},
    [ERROR_COMMIT_FAILED] = {"COMMIT_FAILED", "CommitFailedException"},
    [ERROR_RETRIABLE_COMMIT_FAILED] = {"RETRIABLE_COMMIT_FAILED", "RetriableCommitFailedException"},
    [ERROR_NO_OFFSET] = {"NO_OFFSET", "NoOffsetForPartitionException"},
    [ERROR_ASSIGNOR_FAILED] = {"ASSIGNOR_FAILED", "IllegalStateException"},
    [ERROR_ASSIGNMENT_LOST] = {"ASSIGNMENT_LOST", "_ASSIGNMENT_LOST"},
    [ERROR_WAITING_FOR_COORDINATOR] = {"WAITING_FOR_COORDINATOR", "_WAIT_COORD"},
    [ERROR_RECORD_FAILED] = {"RECORD_FAILED", "a record's last error"},
    [ERROR_UNREADABLE_SUBSCRIPTION] = {"UNREADABLE_SUBSCRIPTION", "SchemaException"},
    [ERROR_HEARTBEAT_THREAD_FAILED] = {"HEARTBEAT_THREAD_FAILED", "RuntimeException"},
    [ERROR_RETRIES_EXCEEDED] = {"RETRIES_EXCEEDED", "RetriesExceeded"},
};

const char *api_name(Api api)
{
    static const char *const names[API_COUNT] = {"",
                                                 "Metadata",
                                                 "FindCoordinator",
                                                 "JoinGroup",
                                                 "SyncGroup",
                                                 "Heartbeat",
                                                 "LeaveGroup",
                                                 "OffsetCommit",
                                                 "OffsetFetch",
                                                 "Fetch",
                                                 "ConsumerGroupHeartbeat"};
    return names[api];
}

const char *join_reason_name(JoinReason reason)
{
    static const char *const names[JOIN_REASON_COUNT] = {
        "subscribed",         "group_rebalancing", "identity_lost",  "poll_timeout",
        "partitions_revoked", "metadata_changed",  "retry",          "session_lapsed",
        "coordinator_lost",   "leader_moved",      "commit_refused", "client_restarted"};
    return names[reason];
}

const char *error_code_name(KafkaError error)
{
    return ERRORS[error].code;
}

const char *error_exception_name(KafkaError error)
{
    return ERRORS[error].exception;
}

bool error_means_wrong_coordinator(KafkaError error)
{
    return error == ERROR_NOT_COORDINATOR || error == ERROR_COORDINATOR_NOT_AVAILABLE ||
           error == ERROR_DISCONNECTED;
}

bool error_is_retriable(KafkaError error)
{
    return error_means_wrong_coordinator(error) || error == ERROR_COORDINATOR_LOAD_IN_PROGRESS;
}
