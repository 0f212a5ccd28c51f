/* It logs nothing until the application sets Logger and ErrorLogger. A failed heartbeat ends the generation
 * without a word of why. It also leaves the group after any error, so a leave need not be a close. */
#include "model/client/kafka_go/lines.h"

static const KnownLine LINES_OF_KAFKA_GO[] = {
    {CLUE_STARTED, "entering loop for consumer group, {group}", .meaning = MEANS_STARTED},
    {CLUE_JOINED, "Joined group {group} as member {member} in generation {generation}",
     .meaning = MEANS_JOINED},
    {CLUE_HOLDS, "subscribed to topics and partitions: {partitions}", .meaning = MEANS_ASSIGNED},
    {CLUE_HEARD, "stopped heartbeat for group {group}",
     .meaning = "harmless in itself: the generation has ended, for a rebalance, an error or a close"},
    {CLUE_WILL_REJOIN, "Partition changes found, rebalancing group: {group}", MEANS_TOPICS_CHANGED,
     .motive = MOTIVE_TOPICS_CHANGED},
    {CLUE_LEAVING, "Leaving group {group}, member {member}", .meaning = MEANS_LEAVING},
    {CLUE_EXPELLED, "[25] Unknown Member ID", .meaning = MEANS_EXPELLED},
    {CLUE_COORDINATOR_REFUSES, "[16] Not Coordinator For Group", MEANS_REFUSED,
     .error = ERROR_NOT_COORDINATOR},
    {CLUE_COORDINATOR_REFUSES, "[15] Group Coordinator Not Available", MEANS_REFUSED,
     .error = ERROR_COORDINATOR_NOT_AVAILABLE},
    {CLUE_COORDINATOR_DOWN, "Unable to establish connection to consumer group coordinator for group {group}",
     MEANS_DOWN, .error = ERROR_DISCONNECTED},
    {CLUE_FATAL, "[23] Inconsistent Group Protocol", MEANS_NO_COMMON_ASSIGNOR,
     .error = ERROR_INCONSISTENT_GROUP_PROTOCOL},
    {CLUE_FATAL, "[26] Invalid Session Timeout", MEANS_BAD_SESSION, .error = ERROR_INVALID_SESSION_TIMEOUT},
    {0},
};

static const KnownLine REMARKS_OF_KAFKA_GO[] = {
    {CLUE_NONE, "Failed to join group",
     .meaning = "the join was refused or got no answer, and the member backs off before it tries again"},
    {0},
};

const LogVocabulary KAFKA_GO_LINES = {
    .remarks = REMARKS_OF_KAFKA_GO,
    .lines = LINES_OF_KAFKA_GO,
    .details = (const char *const[]){"Failed to join group {group}", "Failed to sync group {group}", NULL},
    .partitions = "(?:map\\[| )?\\{topic:([\\w.-]++) partition:(\\d++)\\}:-?\\d++",
    .default_client_id = "(github.com/segmentio/kafka-go)",
    .logs_joins = true,
    .more_logging = "the reader's Logger and ErrorLogger set",
};
