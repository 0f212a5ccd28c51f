/* By default it logs only warnings and errors, and none of them names the group or the member. So a start, a
 * join and a close leave no line. The last rows are those of debug=cgrp. */
#include "model/client/rdkafka/lines.h"

static const KnownLine LINES_OF_RDKAFKA[] = {
    {CLUE_POLL_TIMEOUT, "Application maximum poll interval ({interval}ms) exceeded by {elapsed}ms",
     .meaning = MEANS_POLL_TIMEOUT},
    /* It then drops its partitions and its id, whatever the coordinator thinks. */
    {CLUE_SESSION_LAPSED,
     "Consumer group session timed out {*}after {elapsed} ms without a successful response", MEANS_LAPSED,
     CLUE_EXPELLED, .error = ERROR_SESSION_LAPSED},
    {CLUE_FENCED, "Static consumer fenced by other consumer with same group.instance.id",
     .meaning = MEANS_FENCED},
    {CLUE_FENCED, "The instance ID is still used by another member in the consumer group", MEANS_FENCED,
     .error = ERROR_UNRELEASED_INSTANCE_ID, .is_kip848 = true},
    {CLUE_FATAL, "JoinGroup failed: Broker: Inconsistent group protocol", MEANS_NO_COMMON_ASSIGNOR,
     .error = ERROR_INCONSISTENT_GROUP_PROTOCOL},
    {CLUE_FATAL, "JoinGroup failed: Broker: Invalid session timeout", MEANS_BAD_SESSION,
     .error = ERROR_INVALID_SESSION_TIMEOUT},
    {CLUE_COMMIT_FAILED, " partition(s) in join-state {*}Broker: Unknown member", MEANS_COMMIT_FAILED,
     CLUE_EXPELLED, .error = ERROR_UNKNOWN_MEMBER_ID},
    {CLUE_COMMIT_FAILED, " partition(s) in join-state {*}generation id is not valid", MEANS_MISSED,
     .error = ERROR_ILLEGAL_GENERATION},
    {CLUE_COORDINATOR_REFUSES, " partition(s) in join-state {*}Broker: Not coordinator", MEANS_REFUSED,
     .error = ERROR_NOT_COORDINATOR},
    {CLUE_COORDINATOR_DOWN, "GroupCoordinator: {*}Connection refused", MEANS_DOWN,
     .error = ERROR_DISCONNECTED},
    {CLUE_COORDINATOR_LOST, "GroupCoordinator: {*}Disconnected", MEANS_LOST_COORDINATOR,
     .error = ERROR_DISCONNECTED},

    {CLUE_STARTED, "Group \"{group}\" changed state init -> query-coord", .meaning = MEANS_STARTED},
    {CLUE_JOINED,
     "JoinGroup response: GenerationId {generation}, Protocol {protocol}, {*}my MemberId {member},",
     .meaning = MEANS_JOINED},
    {CLUE_HEARD, " heartbeat error response in state {*}Group rebalance in progress", .meaning = MEANS_HEARD},
    {CLUE_EXPELLED, " heartbeat error response in state {*}Unknown member", .meaning = MEANS_EXPELLED},
    {CLUE_JOINING, "Joining group \"{group}\" with {*} subscribed topic", .meaning = MEANS_JOINING},
    {CLUE_LEAVING, "Terminating group \"{group}\" in state", MEANS_CLOSED, .motive = MOTIVE_CLOSING},
    {0},
};

static const KnownLine REMARKS_OF_RDKAFKA[] = {
    {CLUE_POLL_TIMEOUT, "MAX_POLL_EXCEEDED", .meaning = MEANS_POLL_TIMEOUT},
    {0},
};

const LogVocabulary RDKAFKA_LINES = {
    .remarks = REMARKS_OF_RDKAFKA,
    .lines = LINES_OF_RDKAFKA,
    .details = (const char *const[]){"Group \"{group}\"", "#consumer-{client}", NULL},
    .motives = (const MotiveWords[]){{"max.poll.interval.ms", MOTIVE_POLL_TIMEOUT}, {0}},
    .marks = (const char *const[]){"[thrd:", "#consumer-", NULL},
    .foreign = (const char *const[]){"#producer-", NULL},
    .default_client_id = "rdkafka",
    .notices_lapse = true,
    .more_logging = "debug=cgrp",
};
