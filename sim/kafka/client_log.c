#include "kafka/client_log.h"

#include "kafka/family.h"

static const char *const USUAL_MEANINGS[ERROR_COUNT] = {
    [ERROR_MEMBER_ID_REQUIRED] = "harmless: the first step of every dynamic member's join",
    [ERROR_REBALANCE_IN_PROGRESS] = "harmless: the member joins again",
    [ERROR_NOT_COORDINATOR] = "harmless: the group moved, and the member only looks it up again",
    [ERROR_COORDINATOR_NOT_AVAILABLE] = "harmless if brief: the member looks its coordinator up again",
    [ERROR_COORDINATOR_LOAD_IN_PROGRESS] = "harmless: the member retries",
    [ERROR_NOT_LEADER_OR_FOLLOWER] = "harmless: a partition's leader moved, which causes no rebalance",
    [ERROR_DISCONNECTED] = "harmless if brief: a broker was down or out of reach, or a request timed out",
    [ERROR_SESSION_LAPSED] = "the member looks its coordinator up again, and may be expelled already",
    [ERROR_UNKNOWN_MEMBER_ID] = "the member had been expelled, or a failover forgot its join",
    [ERROR_ILLEGAL_GENERATION] = "the member missed a rebalance",
    [ERROR_FENCED_MEMBER_EPOCH] = "the member loses its partitions and joins again",
    [ERROR_STALE_MEMBER_EPOCH] = "harmless: a commit crossed the heartbeat that raised the member's epoch",
    [ERROR_UNRELEASED_INSTANCE_ID] =
        "a member with this group.instance.id, perhaps this very one, has not left",
    [ERROR_GROUP_ID_NOT_FOUND] =
        "the group turned classic while the member was away, or the broker will not convert it",
    [ERROR_FENCED_INSTANCE_ID] =
        "fencing: another process has the same group.instance.id, or a failover forgot this one's member id",
    [ERROR_INCONSISTENT_GROUP_PROTOCOL] = "the member lists no assignor that the whole group has",
    [ERROR_UNREADABLE_SUBSCRIPTION] = "as leader it cannot read the subscription of another library's member",
    [ERROR_INVALID_SESSION_TIMEOUT] = "session.timeout.ms is outside the broker's range",
    [ERROR_GROUP_MAX_SIZE_REACHED] = "the group is at group.max.size",
};

static const char *const USUAL_COMMIT_MEANINGS[ERROR_COUNT] = {
    [ERROR_COMMIT_FAILED] = "the member was out of the group or rebalancing; the next owner repeats its work",
    [ERROR_REBALANCE_IN_PROGRESS] = "a commit in a rebalance; harmless unless the partition moves",
    [ERROR_RETRIABLE_COMMIT_FAILED] = "the coordinator was away; the next commit covers it",
    [ERROR_TIMED_OUT] = "a commit found no coordinator in time",
    [ERROR_FENCED_INSTANCE_ID] = "a commit by a static member that was fenced",
};

const char *error_name_for(KafkaError error, Release client)
{
    const ClientFamily *family = client.family;
    return family != NULL ? family->log->error_name(error) : error_exception_name(error);
}

LogPhrase log_phrase_of_poll_timeout(const ClientFamily *family)
{
    return family->log->poll_timeout;
}

LogPhrase log_phrase_of_error(const ClientFamily *family, KafkaError error)
{
    const ClientLog *log = family->log;
    return (LogPhrase){"", log->logged_name(error),
                       log->meanings[error] != NULL ? log->meanings[error] : USUAL_MEANINGS[error]};
}

LogPhrase log_phrase_of_failed_commit(const ClientFamily *family, KafkaError error)
{
    const ClientLog *log = family->log;
    const char *usual =
        USUAL_COMMIT_MEANINGS[error_is_retriable(error) ? ERROR_RETRIABLE_COMMIT_FAILED : error];
    return (LogPhrase){log->failed_commit_tag, log->error_name(error),
                       log->commit_meanings[error] != NULL ? log->commit_meanings[error] : usual};
}
