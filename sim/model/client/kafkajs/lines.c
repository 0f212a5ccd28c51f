/* It logs no generation, no settings and no revocation. Its lines are JSON, with the ids in keys beside the
 * message. */
#include "model/client/kafkajs/lines.h"

static const KnownLine LINES_OF_KAFKAJS[] = {
    {CLUE_STARTED, "[Consumer] Starting{*}groupId{=}{group}", .meaning = MEANS_STARTED},
    {CLUE_CLOSED, "[Consumer] Stopped{*}groupId{=}{group}", .meaning = MEANS_CLOSED},
    {CLUE_JOINED, "Consumer has joined the group{*}memberAssignment{=}{partitions}", MEANS_JOINED,
     .also = CLUE_HOLDS},
    {CLUE_JOINED, "Consumer has joined the group", .meaning = MEANS_JOINED},
    {CLUE_HEARD, "The group is rebalancing, re-joining", .meaning = MEANS_HEARD},
    {CLUE_NONE, "The group is rebalancing, so a rejoin is needed",
     .meaning = "harmless, though logged as an error: the member joins again"},
    {CLUE_NONE, "Consumer group received unsubscribed topics",
     .meaning = "the members subscribe to different topics, and the partitions that this one was wrongly "
                "given go unread"},
    {CLUE_EXPELLED, "The coordinator is not aware of this member, re-joining the group",
     .meaning = MEANS_EXPELLED},
    {CLUE_EXPELLED, "Response {*}(key: {*}The coordinator is not aware of this member",
     .meaning = MEANS_EXPELLED},
    {CLUE_COORDINATOR_REFUSES, "This is not the correct coordinator for this group", MEANS_REFUSED,
     .error = ERROR_NOT_COORDINATOR},
    {CLUE_COORDINATOR_REFUSES, "Response {*}(key: {*}The group coordinator is not available", MEANS_REFUSED,
     .error = ERROR_COORDINATOR_NOT_AVAILABLE},
    {CLUE_COORDINATOR_DOWN, "Connection error: connect ECONNREFUSED", MEANS_DOWN,
     .error = ERROR_DISCONNECTED},
    {CLUE_FATAL, "Crash: KafkaJS{*}supported protocols are incompatible", MEANS_NO_COMMON_ASSIGNOR,
     .error = ERROR_INCONSISTENT_GROUP_PROTOCOL},
    {CLUE_FATAL, "Crash: KafkaJS", .meaning = "the consumer has run out of retries, and leaves the group"},
    {CLUE_RETRYING, "Error when calling each", .meaning = "the handler threw, and the record is tried again"},
    {0},
};

static const KnownLine REMARKS_OF_KAFKAJS[] = {
    {CLUE_NONE, "KafkaJSNumberOfRetriesExceeded",
     .meaning = "the consumer has run out of retries, and leaves the group"},
    {0},
};

const LogVocabulary KAFKAJS_LINES = {
    .remarks = REMARKS_OF_KAFKAJS,
    .lines = LINES_OF_KAFKAJS,
    .details = (const char *const[]){"groupId{=}{group}", "memberId{=}{member}", "groupProtocol{=}{protocol}",
                                     "\"duration\"{=}{elapsed}", NULL},
    .marks = (const char *const[]){"kafkajs", NULL},
    .partitions = "[{\", ]*+([\\w.-]++)\"?: ?\\[([\\d, ]*+)\\]",
    .default_client_id = "kafkajs",
    .logs_joins = true,
    .logs_close_since = VERSION(0, 1, 0),
    .work_stops_heartbeats = true,
    .more_logging = "logLevel INFO",
};
