#include "trace/trace.h"

const char *trace_kind_name(TraceKind kind)
{
    static const char *const names[TRACE_KIND_COUNT] = {
        [TRACE_STARTED] = "started",
        [TRACE_PAUSED] = "paused",
        [TRACE_RESUMED] = "resumed",
        [TRACE_STALLED] = "stalled",
        [TRACE_SLOWED] = "slowed",
        [TRACE_NETWORK_CUT] = "network_cut",
        [TRACE_NETWORK_SLOW] = "network_slow",
        [TRACE_CRASHED] = "crashed",
        [TRACE_STOPPING] = "stopping",
        [TRACE_CLOSED] = "closed",
        [TRACE_FATAL] = "fatal",
        [TRACE_BUSY] = "busy",
        [TRACE_BUSY_ENDED] = "busy_ended",
        [TRACE_JOINING] = "joining",
        [TRACE_ASSIGNED] = "assigned",
        [TRACE_REVOKED] = "revoked",
        [TRACE_LOST] = "lost",
        [TRACE_POLL_TIMEOUT] = "poll_timeout",
        [TRACE_CLIENT_ERROR] = "client_error",
        [TRACE_COMMIT_FAILED] = "commit_failed",
        [TRACE_OFFSET_RESET] = "offset_reset",
        [TRACE_REBALANCE_BEGAN] = "rebalance_began",
        [TRACE_MEMBER_REMOVED] = "member_removed",
        [TRACE_MEMBER_REPLACED] = "member_replaced",
        [TRACE_GENERATION] = "generation",
        [TRACE_SHARE] = "share",
        [TRACE_STABLE] = "stable",
        [TRACE_COMMITTED] = "committed",
        [TRACE_GROUP_UNLOADED] = "group_unloaded",
        [TRACE_GROUP_LOADED] = "group_loaded",
        [TRACE_BROKER_CRASHED] = "broker_crashed",
        [TRACE_BROKER_STOPPED] = "broker_stopped",
        [TRACE_BROKER_STARTED] = "broker_started",
        [TRACE_LEADERS_MOVED] = "leaders_moved",
        [TRACE_PARTITIONS_ADDED] = "partitions_added",
        [TRACE_EVENT_SKIPPED] = "event_skipped",
        [TRACE_DEPLOY_BEGAN] = "deploy_began",
        [TRACE_DEPLOY_ENDED] = "deploy_ended",
        [TRACE_SCALED] = "scaled",
        [TRACE_POD_CREATED] = "pod_created",
        [TRACE_POD_DELETED] = "pod_deleted",
        [TRACE_AUTOSCALER_HELD] = "autoscaler_held",
        [TRACE_REQUEST] = "request",
        [TRACE_REPLY] = "reply",
        [TRACE_NETWORK_RESTORED] = "network_restored",
        [TRACE_SPEED_RESTORED] = "speed_restored",
        [TRACE_FAILING] = "failing",
        [TRACE_ATTEMPT_FAILED] = "attempt_failed",
        [TRACE_GIVEN_UP] = "given_up",
        [TRACE_BACKOFF_CUT] = "backoff_cut",
        [TRACE_DEPENDENCY_FAILING] = "dependency_failing",
        [TRACE_DEPENDENCY_SLOWED] = "dependency_slowed",
        [TRACE_DEPENDENCY_DELAYED] = "dependency_delayed",
        [TRACE_DISRUPTION] = "disruption",
        [TRACE_TOPIC_CREATED] = "topic_created",
    };
    return names[kind];
}

const char *trace_cause_name(TraceCause cause)
{
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_NONE] = "none",
        [CAUSE_JOINED] = "joined",
        [CAUSE_REJOINED] = "rejoined",
        [CAUSE_REPLACED] = "replaced",
        [CAUSE_LEFT] = "left",
        [CAUSE_SESSION_EXPIRED] = "session_expired",
        [CAUSE_JOIN_TIMED_OUT] = "join_timed_out",
        [CAUSE_FIRST_JOIN_TIMED_OUT] = "first_join_timed_out",
        [CAUSE_SYNC_TIMED_OUT] = "sync_timed_out",
        [CAUSE_REVOKE_TIMED_OUT] = "revoke_timed_out",
        [CAUSE_TOPIC_GREW] = "topic_grew",
        [CAUSE_GROUP_FULL] = "group_full",
        [CAUSE_WRITE_FAILED] = "write_failed",
        [CAUSE_INITIAL_DELAY] = "initial_delay",
        [CAUSE_PENDING_EXPIRED] = "pending_expired",
        [CAUSE_GC] = "gc",
        [CAUSE_BATCH] = "batch",
        [CAUSE_SLOW_RECORD] = "slow_record",
        [CAUSE_CALLBACK] = "callback",
        [CAUSE_RUNNING] = "running",
        [CAUSE_NOT_RUNNING] = "not_running",
        [CAUSE_FAST_FORWARD] = "fast_forward",
        [CAUSE_DEPLOY] = "deploy",
        [CAUSE_SCALING] = "scaling",
        [CAUSE_KILLED] = "killed",
        [CAUSE_NO_POD] = "no_pod",
        [CAUSE_AT_MAX] = "at_max",
        [CAUSE_AT_MIN] = "at_min",
        [CAUSE_PARTITION_CAP] = "partition_cap",
        [CAUSE_NEAR_PARTITION_CAP] = "near_partition_cap",
        [CAUSE_TOLERANCE] = "tolerance",
        [CAUSE_EVEN_DISTRIBUTION] = "even_distribution",
        [CAUSE_SCALE_UP_WINDOW] = "scale_up_window",
        [CAUSE_SCALE_DOWN_WINDOW] = "scale_down_window",
        [CAUSE_SCALING_POLICY] = "scaling_policy",
        [CAUSE_NOT_ACTIVATED] = "not_activated",
        [CAUSE_LAG_UNKNOWN] = "lag_unknown",
        [CAUSE_BACKOFF] = "backoff",
        [CAUSE_FLUSH] = "flush",
        [CAUSE_IDLE] = "idle",
        [CAUSE_FAIL_EVENT] = "fail_event",
        [CAUSE_CHANCE] = "chance",
        [CAUSE_POISON] = "poison",
        [CAUSE_DEPENDENCY_FAILED] = "dependency_failed",
        [CAUSE_DEPENDENCY_TIMEOUT] = "dependency_timeout",
        [CAUSE_COMMIT_FAILED] = "commit_failed",
        [CAUSE_PATTERN_MATCHED] = "pattern_matched",
        [CAUSE_NODE_LOST] = "node_lost",
        [CAUSE_ZONE_LOST] = "zone_lost",
        [CAUSE_SPOT_NOTICE] = "spot_notice",
        [CAUSE_BROKER_ROLL] = "broker_roll",
        [CAUSE_CANARY] = "canary",
        [CAUSE_ROLLBACK] = "rollback",
        [CAUSE_ELECTION] = "election",
    };
    return names[cause];
}

static inline uint64_t fold(uint64_t fingerprint, int64_t value)
{
    fingerprint = (fingerprint ^ (uint64_t)value) * 0x9e3779b97f4a7c15U;
    return fingerprint ^ fingerprint >> 29;
}

uint64_t trace_fingerprint_event(uint64_t fingerprint, const TraceEvent *event)
{
    if (trace_is_message(event) || event->kind == TRACE_DISRUPTION)
        return fingerprint;
    const int64_t fields[] = {event->kind,  event->at,    event->consumer,
                              event->cause, event->error, event->generation};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fingerprint = fold(fingerprint, fields[i]);
    for (int i = 0; i < partition_list_count(event->partitions); i++)
        fingerprint = fold(fingerprint, event->partitions->ids[i]);
    for (int i = 0; i < event->offset_count; i++)
        fingerprint = fold(fingerprint, event->offsets[i].offset);
    return fingerprint;
}

uint64_t trace_fingerprint_records(uint64_t fingerprint, const TraceRecords *records)
{
    return fold(fold(fold(fingerprint, records->partition), records->range.end), records->last_end);
}
