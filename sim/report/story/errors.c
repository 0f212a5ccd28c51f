/* Errors by the names that they have in an application's log, and whether each matters. */
#include "report/page/prose.h"
#include "report/story/story.h"

static const char *const RECOVERED[ERROR_COUNT] = {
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
    [ERROR_INVALID_SESSION_TIMEOUT] = "session.timeout.ms is outside the broker's range",
    [ERROR_GROUP_MAX_SIZE_REACHED] = "the group is at group.max.size",
};

static const char *const COMMIT_FAILURES[ERROR_COUNT] = {
    [ERROR_COMMIT_FAILED] = "the member was out of the group or rebalancing; the next owner repeats its work",
    [ERROR_REBALANCE_IN_PROGRESS] = "a commit in a rebalance; harmless unless the partition moves",
    [ERROR_RETRIABLE_COMMIT_FAILED] = "the coordinator was away; the next commit covers it",
    [ERROR_TIMED_OUT] = "a commit found no coordinator in time",
    [ERROR_FENCED_INSTANCE_ID] = "a commit by a static member that was fenced",
};

/* Where librdkafka differs. */
static const char *const RDKAFKA_RECOVERED[ERROR_COUNT] = {
    [ERROR_SESSION_LAPSED] =
        "no heartbeat was answered for a session, so the member drops its partitions and its id",
    [ERROR_FENCED_INSTANCE_ID] =
        "another process has the same group.instance.id, or this one had dropped its member id",
    [ERROR_UNKNOWN_MEMBER_ID] = "the member had been expelled, or had dropped its id",
    [ERROR_ILLEGAL_GENERATION] = "the member missed a rebalance, or a commit crossed one",
};

static const char *const RDKAFKA_COMMIT_FAILURES[ERROR_COUNT] = {
    [ERROR_UNKNOWN_MEMBER_ID] = "the member was out of the group; the next owner repeats its work",
    [ERROR_ASSIGNMENT_LOST] = "the member knew that it was out of the group; the next owner repeats its work",
    [ERROR_ILLEGAL_GENERATION] =
        "a commit crossed a rebalance; before 2.10 a cooperative member then loses its partitions",
    [ERROR_STALE_MEMBER_EPOCH] =
        "a commit crossed the heartbeat that raised the member's epoch; the next covers it",
    [ERROR_WAITING_FOR_COORDINATOR] = "a commit found no coordinator within a session",
};

static void append_line(GString *out, const char *name, int64_t count, const char *meaning)
{
    if (count <= 0)
        return;
    g_autofree char *lead = g_strdup_printf("%7sx  ", units_count((double)count).text);
    g_autofree char *text = g_strdup_printf("%s: %s", name, meaning);
    prose_wrap(out, lead, text);
}

/* Clients log some errors by their code and others by their exception. */
static const char *logged_name(KafkaError error)
{
    const bool by_exception = error == ERROR_MEMBER_ID_REQUIRED || error >= ERROR_FENCED_INSTANCE_ID;
    return by_exception ? error_exception_name(error) : error_code_name(error);
}

static void append_java_errors(GString *lines, const RunResult *result)
{
    const RdkafkaLog *other = &result->rdkafka_log;
    append_line(lines, "consumer poll timeout has expired",
                (int64_t)result->metrics[METRIC_POLL_TIMEOUTS] - other->poll_timeouts,
                "the member gives up its place, but finishes its batch");
    for (KafkaError error = ERROR_COUNT - 1; error > ERROR_NONE; error--)
        append_line(lines, error_exception_name(error),
                    result->commit_failures[error] - other->commit_failures[error], COMMIT_FAILURES[error]);
    for (KafkaError error = ERROR_COUNT - 1; error > ERROR_NONE; error--)
        append_line(lines, logged_name(error), result->errors[error] - other->errors[error],
                    RECOVERED[error]);
}

/* MAXPOLL, COMMITFAIL and SESSTMOUT are the tags of its log lines. */
static void append_rdkafka_errors(GString *lines, const RdkafkaLog *log)
{
    append_line(
        lines, "MAXPOLL", log->poll_timeouts,
        "max.poll.interval.ms has passed; the member gives up its place, and joins after its next poll");
    for (KafkaError error = ERROR_COUNT - 1; error > ERROR_NONE; error--) {
        g_autofree char *name =
            g_strconcat("COMMITFAIL ", error_name_for(error, release_default_rdkafka()), NULL);
        append_line(lines, name, log->commit_failures[error],
                    RDKAFKA_COMMIT_FAILURES[error] != NULL ? RDKAFKA_COMMIT_FAILURES[error]
                    : error_is_retriable(error)            ? COMMIT_FAILURES[ERROR_RETRIABLE_COMMIT_FAILED]
                                                           : COMMIT_FAILURES[error]);
    }
    for (KafkaError error = ERROR_COUNT - 1; error > ERROR_NONE; error--)
        append_line(lines,
                    error == ERROR_SESSION_LAPSED ? "SESSTMOUT"
                                                  : error_name_for(error, release_default_rdkafka()),
                    log->errors[error],
                    RDKAFKA_RECOVERED[error] != NULL ? RDKAFKA_RECOVERED[error] : RECOVERED[error]);
}

void story_append_errors(GString *out, const RunResult *result)
{
    g_autoptr(GString) lines = g_string_new("");
    append_java_errors(lines, result);
    append_rdkafka_errors(lines, &result->rdkafka_log);
    if (lines->len > 0)
        g_string_append_printf(out, "\nIn the clients' logs\n%s", lines->str);
}
