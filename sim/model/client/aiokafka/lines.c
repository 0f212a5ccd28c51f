/* Python logs only warnings until the application asks for more, and then without a time. When
 * max_poll_interval_ms has passed, it leaves the group with the same line as when it closes. */
#include "model/client/aiokafka/lines.h"

static const KnownLine LINES_OF_AIOKAFKA[] = {
    {CLUE_STARTED, "Updating subscribed topics to: {topics}", .meaning = MEANS_SUBSCRIBED},
    {CLUE_SUBSCRIBED, "Subscribed to topic(s): {topics}", .meaning = MEANS_SUBSCRIBED},
    {CLUE_COORDINATOR_FOUND, "Discovered coordinator {word} for group {group}", .meaning = MEANS_FOUND},
    {CLUE_SESSION_LAPSED, "Heartbeat session expired - marking coordinator dead", MEANS_LAPSED,
     .error = ERROR_SESSION_LAPSED},
    {CLUE_COORDINATOR_LOST, "Marking the coordinator dead (node {*})for group {group}",
     .meaning = MEANS_LOST_COORDINATOR},
    {CLUE_COORDINATOR_LOST, "Error sending {*} -- marking coordinator dead", MEANS_LOST_COORDINATOR,
     .error = ERROR_DISCONNECTED},
    {CLUE_COORDINATOR_REFUSES, "Heartbeat failed for group {group}: coordinator (node", MEANS_REFUSED,
     .error = ERROR_NOT_COORDINATOR},
    {CLUE_HEARD, "Heartbeat failed for group {group} because it is rebalancing", .meaning = MEANS_HEARD},
    {CLUE_WILL_REJOIN, "Metadata for topic has changed from {*}: {*} to ", MEANS_TOPICS_CHANGED,
     .motive = MOTIVE_TOPICS_CHANGED},
    {CLUE_JOINING, "(Re-)joining group {group}", .meaning = MEANS_JOINING},
    {CLUE_JOINED, "Joined group '{group}' (generation {generation}) with member_id {member}",
     .meaning = MEANS_JOINED},
    {CLUE_HOLDS, "Setting newly assigned partitions {partitions}", .meaning = MEANS_ASSIGNED},
    {CLUE_REVOKED, "Revoking previously assigned partitions {partitions}", .meaning = MEANS_REVOKED},
    {CLUE_LEAVING, "LeaveGroup request succeeded",
     .meaning = "the consumer closed, or stayed away for longer than max_poll_interval_ms"},
    {CLUE_EXPELLED, "Heartbeat failed: local member_id was not recognized", .meaning = MEANS_EXPELLED},
    {CLUE_COMMIT_FAILED, "OffsetCommit failed for group {group} due to group error {*}UnknownMemberId",
     MEANS_COMMIT_FAILED, CLUE_EXPELLED, .error = ERROR_UNKNOWN_MEMBER_ID},
    {CLUE_FENCED, "group.instance.id {instance} is now owned by another member", .meaning = MEANS_FENCED},
    {CLUE_FATAL, "Attempt to join group failed due to fatal error: {*}InconsistentGroupProtocol",
     MEANS_NO_COMMON_ASSIGNOR, .error = ERROR_INCONSISTENT_GROUP_PROTOCOL},
    {CLUE_FATAL, "Attempt to join group failed due to fatal error: {*}InvalidSessionTimeout",
     MEANS_BAD_SESSION, .error = ERROR_INVALID_SESSION_TIMEOUT},
    {0},
};

const LogVocabulary AIOKAFKA_LINES = {
    .lines = LINES_OF_AIOKAFKA,
    .details = (const char *const[]){" for group {group}", NULL},
    .marks = (const char *const[]){"aiokafka.", NULL},
    .partitions = "[^\\t]*?TopicPartition\\(topic='([\\w.-]++)', partition=(\\d++)\\)",
    .default_client_id = "aiokafka",
    .logs_joins = true,
    .leaves_unsaid = true,
    .work_stops_heartbeats = true,
    .more_logging = "the logger aiokafka at INFO, and a time in its format",
};
