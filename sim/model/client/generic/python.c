#include "model/client/generic/python.h"

const char *const PYTHON_RESETS[] = {"latest", "earliest", "none", NULL};
const Synonym PYTHON_RESET_WORDS[] = {{"largest", "latest"}, {"smallest", "earliest"}, {0}};

const UnmodelledSetting PYTHON_UNMODELLED[] = {
    {"api_version", "older versions of the protocol"},
    {"client_rack", "fetching from followers"},
    {"connections_max_idle_ms", "closing idle connections"},
    {"consumer_timeout_ms", "an iterator that ends when no record comes"},
    {"isolation_level", "waiting for open transactions"},
    {"max_in_flight_requests_per_connection", "a limit on the requests in flight"},
    {"reconnect_backoff_*", "its own pace of connecting again; retry_backoff_ms stands in"},
    UNMODELLED_IN_ANY_LIBRARY,
    {"allow_auto_create_topics", NULL},
    {"bootstrap_*", NULL},
    {"check_crcs", NULL},
    {"client_dns_lookup", NULL},
    {"enable_incremental_fetch_sessions", NULL},
    {"exclude_internal_topics", NULL},
    {"key_deserializer", NULL},
    {"metric_*", NULL},
    {"metrics_*", NULL},
    {"receive_buffer_bytes", NULL},
    {"receive_message_max_bytes", NULL},
    {"sasl_*", NULL},
    {"security_protocol", NULL},
    {"send_buffer_bytes", NULL},
    {"socket_options", NULL},
    {"ssl_*", NULL},
    {"value_deserializer", NULL},
    {0},
};

const char *python_error_name(KafkaError error)
{
    static const char *const own[ERROR_COUNT] = {
        [ERROR_NOT_COORDINATOR] = "NotCoordinatorError",
        [ERROR_COORDINATOR_NOT_AVAILABLE] = "CoordinatorNotAvailableError",
        [ERROR_NOT_LEADER_OR_FOLLOWER] = "NotLeaderForPartitionError",
        [ERROR_REBALANCE_IN_PROGRESS] = "CommitFailedError (RebalanceInProgressError)",
        [ERROR_UNKNOWN_MEMBER_ID] = "CommitFailedError (UnknownMemberIdError)",
        [ERROR_ILLEGAL_GENERATION] = "CommitFailedError (IllegalGenerationError)",
        [ERROR_COMMIT_FAILED] = "CommitFailedError",
        [ERROR_FENCED_INSTANCE_ID] = "FencedInstanceIdError",
        [ERROR_INCONSISTENT_GROUP_PROTOCOL] = "InconsistentGroupProtocolError",
        [ERROR_INVALID_SESSION_TIMEOUT] = "InvalidSessionTimeoutError",
        [ERROR_DISCONNECTED] = "KafkaConnectionError",
        [ERROR_UNREADABLE_SUBSCRIPTION] = "struct.error",
        [ERROR_NO_OFFSET] = "NoOffsetForPartitionError",
    };
    return library_error_name(own, error);
}

const char *python_logged_name(KafkaError error)
{
    static const char *const own[ERROR_COUNT] = {
        [ERROR_MEMBER_ID_REQUIRED] = "Received member id",
        [ERROR_REBALANCE_IN_PROGRESS] = "RebalanceInProgressError",
        [ERROR_UNKNOWN_MEMBER_ID] = "local member_id was not recognized",
        [ERROR_ILLEGAL_GENERATION] = "IllegalGenerationError",
    };
    return own[error] != NULL ? own[error] : python_error_name(error);
}
