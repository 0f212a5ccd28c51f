/* It logs nothing until the application sets sarama.Logger. Even then a join has no line, and a member's id
 * shows only as its session ends. The errors are those that an application prints when Consume returns. */
#include "model/client/sarama/lines.h"

static const KnownLine LINES_OF_SARAMA[] = {
    {CLUE_STARTED, "Initializing new client", MEANS_STARTED, .is_any_clients = true},
    {CLUE_CLOSED, "Closing Client", MEANS_CLOSED, .is_any_clients = true},
    {CLUE_ASSIGNED, "consumer/broker/{*} added subscription to {partitions}", .meaning = MEANS_ASSIGNED},
    {CLUE_REVOKED, "consumer/broker/{*} closed dead subscription to {partitions}", .meaning = MEANS_REVOKED},
    {CLUE_COORDINATOR_FOUND, "client/coordinator coordinator for consumergroup {group} is #{word} ",
     .meaning = MEANS_FOUND},
    {CLUE_COORDINATOR_FOUND, "client/coordinator coordinator for {group} is #{word} ",
     .meaning = MEANS_FOUND},
    {CLUE_COORDINATOR_REFUSES, "client/coordinator coordinator for {*} is not available", MEANS_REFUSED,
     .error = ERROR_COORDINATOR_NOT_AVAILABLE},
    {CLUE_COORDINATOR_REFUSES, "Request was for a consumer group that is not coordinated by this broker",
     MEANS_REFUSED, .error = ERROR_NOT_COORDINATOR},
    {CLUE_NAMED, "consumergroup/session/{member}/{generation} ",
     .meaning = "harmless in itself: a session has ended, for a rebalance or a close"},
    {CLUE_WILL_REJOIN, "consumergroup/{group} loop check partition number {*} changed from",
     MEANS_TOPICS_CHANGED, .motive = MOTIVE_TOPICS_CHANGED},
    {CLUE_NAMED, "consumergroup/{group} loop check partition number ",
     .meaning = "harmless: the leader's session has ended"},
    {CLUE_FENCED, "JoinGroup failed: group instance id {instance} has been fenced", .meaning = MEANS_FENCED},
    {CLUE_COMMIT_FAILED, "The provided member is not known in the current generation", MEANS_EXPELLED,
     CLUE_EXPELLED, .error = ERROR_UNKNOWN_MEMBER_ID},
    {CLUE_FATAL, "The provider group protocol type is incompatible with the other members",
     MEANS_NO_COMMON_ASSIGNOR, .error = ERROR_INCONSISTENT_GROUP_PROTOCOL},
    {CLUE_FATAL, "The provided session timeout is outside the allowed range", MEANS_BAD_SESSION,
     .error = ERROR_INVALID_SESSION_TIMEOUT},
    {0},
};

static const KnownLine REMARKS_OF_SARAMA[] = {
    {CLUE_NONE, "consuming was taking too long",
     .meaning = "the handler is slow and its channel is full; the member keeps its place"},
    {CLUE_NONE, "i/o timeout",
     .meaning = "a broker did not answer in time; in Sarama, a join that outlasts Net.ReadTimeout ends so"},
    {0},
};

const LogVocabulary SARAMA_LINES = {
    .remarks = REMARKS_OF_SARAMA,
    .lines = LINES_OF_SARAMA,
    .partitions = "([\\w.-]++)/(\\d++)",
    .default_client_id = "sarama",
    .more_logging = "sarama.Logger set",
};
