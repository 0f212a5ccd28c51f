/* What librdkafka reports and logs. MAXPOLL, COMMITFAIL and SESSTMOUT are the tags of its log lines. */
#include "model/client/rdkafka/family.h"
#include "model/client/rdkafka/lines.h"

/* A broker's error keeps its code. The errors that the library raises itself begin with an underscore. */
static const char *error_name(KafkaError error)
{
    static const char *const own[ERROR_COUNT] = {
        [ERROR_DISCONNECTED] = "_TRANSPORT",
        [ERROR_TIMED_OUT] = "_TIMED_OUT",
        [ERROR_NO_OFFSET] = "_AUTO_OFFSET_RESET",
        [ERROR_ASSIGNMENT_LOST] = "_ASSIGNMENT_LOST",
        [ERROR_WAITING_FOR_COORDINATOR] = "_WAIT_COORD",
    };
    return own[error] != NULL ? own[error] : error_code_name(error);
}

static const char *logged_name(KafkaError error)
{
    return error == ERROR_SESSION_LAPSED ? "SESSTMOUT" : error_name(error);
}

const ClientLog RDKAFKA_LOG = {
    .error_name = error_name,
    .logged_name = logged_name,
    .lines = &RDKAFKA_LINES,
    .poll_timeout =
        {"", "MAXPOLL",
         "max.poll.interval.ms has passed; the member gives up its place, and joins after its next poll"},
    .commits_early = "librdkafka commits in the background what poll has handed over. Set "
                     "enable.auto.offset.store=false, and store each offset when its record is finished.",
    .failed_commit_tag = "COMMITFAIL ",
    .meanings =
        {
            [ERROR_SESSION_LAPSED] =
                "no heartbeat was answered for a session, so the member drops its partitions and its id",
            [ERROR_FENCED_INSTANCE_ID] =
                "another process has the same group.instance.id, or this one had dropped its member id",
            [ERROR_UNKNOWN_MEMBER_ID] = "the member had been expelled, or had dropped its id",
            [ERROR_ILLEGAL_GENERATION] = "the member missed a rebalance, or a commit crossed one",
        },
    .commit_meanings =
        {
            [ERROR_UNKNOWN_MEMBER_ID] = "the member was out of the group; the next owner repeats its work",
            [ERROR_ASSIGNMENT_LOST] =
                "the member knew that it was out of the group; the next owner repeats its work",
            [ERROR_ILLEGAL_GENERATION] =
                "a commit crossed a rebalance; before 2.10 a cooperative member then loses its partitions",
            [ERROR_STALE_MEMBER_EPOCH] =
                "a commit crossed the heartbeat that raised the member's epoch; the next covers it",
            [ERROR_WAITING_FOR_COORDINATOR] = "a commit found no coordinator within a session",
        },
};
