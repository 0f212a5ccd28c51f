/* It logs nothing until the application gives it a logger. A line is a few words and then keys with values,
 * which each adapter writes in its own way. */
#include "model/client/franz_go/lines.h"

#define HEARTBEAT "heartbeat errored{*}"
#define FORCED "forced rejoin quitting heartbeat loop{*}"

static const KnownLine LINES_OF_FRANZ_GO[] = {
    {CLUE_STARTED, "beginning to manage the {*}group lifecycle", .meaning = MEANS_STARTED},
    {CLUE_NAMED, "join returned MemberIDRequired", .meaning = MEANS_FIRST_STEP},
    {CLUE_EXPELLED, "join returned UnknownMemberID", .meaning = MEANS_EXPELLED},
    {CLUE_JOINING, "joining group{*}group{=}{group}", .meaning = MEANS_JOINING},
    {CLUE_JOINED, "joined{*}instance_id{=}", .meaning = MEANS_JOINED},
    {CLUE_HOLDS, "synced{*}assigned{=}{partitions}", .meaning = MEANS_ASSIGNED},
    {CLUE_REVOKED, "consumer revoking prior assigned partitions{*}revoking{=}{partitions}",
     .meaning = MEANS_REVOKED},
    {CLUE_HEARD, HEARTBEAT "REBALANCE_IN_PROGRESS", .meaning = MEANS_HEARD},
    {CLUE_HEARD, "sync failed with RebalanceInProgress", .meaning = MEANS_HEARD},
    {CLUE_EXPELLED, HEARTBEAT "UNKNOWN_MEMBER_ID", .meaning = MEANS_EXPELLED},
    {CLUE_FENCED, "FENCED_INSTANCE_ID: The broker rejected this static consumer", .meaning = MEANS_FENCED},
    {CLUE_FENCED, "static instance is held by another member", MEANS_FENCED,
     .error = ERROR_UNRELEASED_INSTANCE_ID, .is_kip848 = true},
    {CLUE_COORDINATOR_REFUSES, "NOT_COORDINATOR: This is not the correct coordinator", MEANS_REFUSED,
     .error = ERROR_NOT_COORDINATOR},
    {CLUE_COORDINATOR_DOWN, "heartbeat {*}connection refused", MEANS_DOWN, .error = ERROR_DISCONNECTED},
    {CLUE_FATAL, "INCONSISTENT_GROUP_PROTOCOL: The group member", MEANS_NO_COMMON_ASSIGNOR,
     .error = ERROR_INCONSISTENT_GROUP_PROTOCOL},
    {CLUE_FATAL, "INVALID_SESSION_TIMEOUT: The session timeout", MEANS_BAD_SESSION,
     .error = ERROR_INVALID_SESSION_TIMEOUT},
    {CLUE_COMMIT_FAILED, "unable to commit offset{*}UNKNOWN_MEMBER_ID", MEANS_COMMIT_FAILED, CLUE_EXPELLED,
     .error = ERROR_UNKNOWN_MEMBER_ID},
    {CLUE_WILL_REJOIN, FORCED "after revoking what we lost", MEANS_SECOND_ROUND,
     .motive = MOTIVE_SECOND_ROUND},
    {CLUE_WILL_REJOIN, FORCED "have new partitions", MEANS_TOPICS_CHANGED, .motive = MOTIVE_TOPICS_CHANGED},
    {CLUE_WILL_REJOIN, FORCED "is consuming have changed", MEANS_TOPICS_CHANGED,
     .motive = MOTIVE_TOPICS_CHANGED},
    {CLUE_LEAVING, "leaving group{*}member_id{=}", MEANS_LEAVING, .motive = MOTIVE_CLOSING},

    {CLUE_JOINED, "consumer group initial heartbeat received assignment{*}now_assigned{=}{partitions}",
     MEANS_JOINED, CLUE_HOLDS, .is_kip848 = true},
    {CLUE_EPOCH, "heartbeat detected an updated assignment{*}now_assigned{=}{partitions}",
     .meaning = "harmless: the member's assignment changes", .also = CLUE_HOLDS, .is_kip848 = true},
    {CLUE_EXPELLED, "heartbeat error, abandoning assignment and rejoining", MEANS_EXPELLED,
     .is_kip848 = true},
    {CLUE_LEAVING, "leaving next-gen group", MEANS_LEAVING, .motive = MOTIVE_CLOSING, .is_kip848 = true},
    {0},
};

const LogVocabulary FRANZ_GO_LINES = {
    .lines = LINES_OF_FRANZ_GO,
    .details = (const char *const[]){"; group: {group}", "\"group\"{=}{group}", " group={group}",
                                     "member_id{=}{member}", "instance_id{=}{instance}",
                                     "generation{=}{generation}", "balance_protocol{=}{protocol}", NULL},
    .motives = (const MotiveWords[]){{"after revoking what we lost", MOTIVE_SECOND_ROUND},
                                     {"some topics have new partitions", MOTIVE_TOPICS_CHANGED},
                                     {"is consuming have changed", MOTIVE_TOPICS_CHANGED},
                                     {"our interests have changed", MOTIVE_ASKED},
                                     {"client leaving group per normal operation", MOTIVE_CLOSING},
                                     {0}},
    .partitions = "(?:map\\[|[{\", ])*+([\\w.-]++)\"?:?\\[([\\d, ]*+)\\]",
    .default_client_id = "kgo",
    .logs_joins = true,
    .more_logging = "kgo.WithLogger at LogLevelInfo",
};
