/* KafkaJS, for Node. The application gives `run` a handler for each message, or for each batch. */
#include "model/client/generic/library.h"
#include "model/client/kafkajs/lines.h"
#include "model/client/kafkajs/pitfalls.h"
#include "scenario/scenario_limits.h"

enum { OWN_CONCURRENCY, OWN_EACH_BATCH, OWN_THRESHOLD, OWN_LONGEST_RETRY, OWN_RETRIES };

#define JOIN_MARGIN (5 * SECOND)

static const char *const SPELLINGS[] = {"kafkajs", NULL};

static const Version LINES[] = {VERSION(2, 0, 2), VERSION(2, 1, 0), VERSION(2, 2, 4), 0};

static const AssignorTable ASSIGNORS = {.rows = {[ASSIGNOR_OVER_LEADERS_TOPICS] = {"RoundRobinAssigner", 0}}};

static const char *const SWITCH[] = {"false", "true", NULL};
static const Synonym START_WORDS[] = {{"latest", "false"}, {"earliest", "true"}, {0}};

static const Setting MODELLED[] = {
    {"groupId", "group.id", FILLS(TEXT, group_id), .least = 1, .defaults = {{0, "group"}},
     .help = HELP_GROUP},
    {"clientId", "client.id", FILLS(TEXT, client_id), .defaults = {{0, "kafkajs"}}, .help = HELP_CLIENT_ID},
    {"partitionAssigners", "partition.assignment.strategy", FILLS(ASSIGNORS, assignors),
     .assignors = &ASSIGNORS, .defaults = {{0, "RoundRobinAssigner"}},
     .help = "It has one assignor, whose name no other library shares."},
    {"sessionTimeout", "session.timeout.ms", FILLS(MILLIS, session_timeout), .least = 1,
     .defaults = {{0, "30000"}}, .help = HELP_SESSION " No call of the handler should take this long."},
    {"heartbeatInterval", "heartbeat.interval.ms", FILLS(MILLIS, heartbeat_interval), .least = 1,
     .defaults = {{0, "3000"}},
     .help = "The least time between heartbeats. One is sent only after a record or a fetch."},
    {"rebalanceTimeout", "rebalance.timeout.ms", FILLS(MILLIS, rebalance_timeout), .least = 1,
     .defaults = {{0, "60000"}}, .help = HELP_REBALANCE_TIMEOUT},
    {"partitionsConsumedConcurrently", NULL, FILLS(INTEGER, own[OWN_CONCURRENCY].number), .least = 1,
     .most = LIMIT_WORKERS, .defaults = {{0, "1"}},
     .help = "How many partitions have a handler at work at once."},
    {"eachBatch", NULL, FILLS(BOOLEAN, own[OWN_EACH_BATCH].flag), .defaults = {{0, "false"}},
     .help = "Whether the handler takes all that was fetched of a partition, and sends no heartbeat "
             "meanwhile. With "
             "the entry's `batch` it heartbeats after so many records."},
    {"autoCommit", "enable.auto.commit", FILLS(BOOLEAN, auto_commit), .defaults = {{0, "true"}},
     .help = "Whether finished records are committed after what was fetched of each partition. If not, the "
             "handler "
             "commits after each call."},
    {"autoCommitInterval", "auto.commit.interval.ms", FILLS(MILLIS, auto_commit_interval), .least = 1,
     .help = "They are also committed after a record, once this time has passed."},
    {"autoCommitThreshold", NULL, FILLS(INTEGER, own[OWN_THRESHOLD].number), .least = 1,
     .help = "They are also committed once there are this many."},
    {"fromBeginning", "auto.offset.reset", FILLS(CHOICE, offset_reset), .choices = SWITCH,
     .synonyms = START_WORDS, .defaults = {{0, "false"}},
     .help =
         "Whether a partition without a committed offset is read from its start. Kafka's words for these are "
         "`latest` and `earliest`."},
    {"requestTimeout", "request.timeout.ms", FILLS(MILLIS, request_timeout), .least = 1,
     .defaults = {{0, "30000"}}, .help = "How long a request other than a JoinGroup waits for its reply."},
    {"retry.initialRetryTime", "retry.backoff.ms", FILLS(MILLIS, retry_backoff), .least = 1,
     .defaults = {{0, "300"}}, .help = "The wait before a join or a lost coordinator is tried again."},
    {"retry.maxRetryTime", "retry.backoff.max.ms", FILLS(MILLIS, own[OWN_LONGEST_RETRY].length), .least = 1,
     .defaults = {{0, "30000"}}, .help = "That wait doubles up to this."},
    {"retry.retries", NULL, FILLS(INTEGER, own[OWN_RETRIES].number), .most = 1000, .defaults = {{0, "5"}},
     .help = "How often it tries a coordinator whose broker is gone, before it crashes and restarts."},
    {"metadataMaxAge", "metadata.max.age.ms", FILLS(MILLIS, metadata_max_age), .least = 1,
     .defaults = {{0, "300000"}},
     .help = "The time between the refreshes at which any member finds new partitions."},
    {"maxWaitTimeInMs", "fetch.max.wait.ms", FILLS(MILLIS, fetch_max_wait), .least = 1,
     .defaults = {{0, "5000"}}, .help = HELP_FETCH_WAIT " An idle member heartbeats no more often."},
    {"minBytes", "fetch.min.bytes", FILLS(INTEGER, fetch_min_bytes), .defaults = {{0, "1"}},
     .help = HELP_FETCH_MIN},
    {"maxBytes", "fetch.max.bytes", FILLS(INTEGER, fetch_max_bytes), .least = 1,
     .defaults = {{0, "10485760"}}, .help = HELP_FETCH_MAX},
    {"maxBytesPerPartition", "max.partition.fetch.bytes", FILLS(INTEGER, partition_fetch_bytes), .least = 1,
     .defaults = {{0, "1048576"}}, .help = HELP_PARTITION_FETCH},
    {0},
};

static const UnmodelledSetting UNMODELLED[] = {
    {"retry.restartOnFailure", "a client that does not restart after a crash"},
    {"retry.factor", "another jitter than 20%"},
    {"retry.multiplier", "another growth than doubling"},
    {"eachBatchAutoResolve", "a handler that resolves offsets otherwise than at the end of its records"},
    {"enforceRequestTimeout", "requests that wait without limit"},
    {"connectionTimeout", "the time that connecting takes"},
    {"maxInFlightRequests", "a limit on the requests in flight"},
    {"rackId", "fetching from followers"},
    {"readUncommitted", "waiting for open transactions"},
    UNMODELLED_IN_ANY_LIBRARY,
    {"allowAutoTopicCreation", NULL},
    {"authenticationTimeout", NULL},
    {"logLevel", NULL},
    {"reauthenticationThreshold", NULL},
    {0},
};

static const BehaviourSpan BEHAVIOURS[] = {
    {CLIENT_FLAG(has_no_poll_timeout), ALL_RELEASES},
    {CLIENT_FLAG(joins_in_two_steps), ALL_RELEASES},
    {CLIENT_FLAG(patterns_match_anywhere), ALL_RELEASES},
    {0},
};

static Traits traits(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    const OwnSetting *own = settings->own;
    return (Traits){
        .heartbeats = HEARTBEATS_BETWEEN_RECORDS,
        .rejoin = REJOINS_AFTER_HANDLERS,
        .committable = COMMITTABLE_WHEN_FINISHED,
        .heartbeat = {.timeout = settings->request_timeout,
                      .counts_from_reply = true,
                      .rejoins_at_any_error = true,
                      .retries_same_broker = true,
                      .retries = own[OWN_RETRIES].number},
        .join = {.timeout = settings->rebalance_timeout + JOIN_MARGIN,
                 .backoff = settings->retry_backoff,
                 .backoff_max = own[OWN_LONGEST_RETRY].length,
                 .backs_off_when_overtaken = true,
                 .round_trips_before = 1,
                 .backs_off_as_stranger = true,
                 .id_loss = ID_LOST_BEFORE_JOIN,
                 .matches_pattern_once = true,
                 .watcher = WATCHER_ANY},
        .release = {.awaits_fetches = true, .drains_each_batch = true},
        .commit = {.refusal_rejoins = spec->commit == COMMIT_AUTO, .threshold = own[OWN_THRESHOLD].number},
        .fetch = {.refetch = REFETCH_AFTER_WORK, .drain_patience = NEVER, .rejoins_for_moved_leader = true},
    };
}

static void read_entry(const Node *entry, ConsumerSpec *spec)
{
    ClientSettings *settings = &spec->settings;
    const Node config = node_member(entry, "config");
    library_require_below(&config, spec, CLIENT_FIELD(heartbeat_interval), CLIENT_FIELD(session_timeout),
                          false);
    spec->handlers = spec->handler_blocks ? 1 : (int)settings->own[OWN_CONCURRENCY].number;
    if (spec->handlers < settings->own[OWN_CONCURRENCY].number)
        node_warn(MEMBER(&config, "partitionsConsumedConcurrently"),
                  "it has no effect, as handlers that block run one at a time");
    if (settings->own[OWN_EACH_BATCH].flag && !node_present(MEMBER(entry, "batch")))
        settings->max_poll_records = INT32_MAX;
    if (spec->commit == COMMIT_AUTO)
        spec->auto_commit_time = AUTO_COMMIT_AFTER_FETCH;
}

static const char *logged_name(KafkaError error)
{
    static const char *const own[ERROR_COUNT] = {
        [ERROR_REBALANCE_IN_PROGRESS] = "The group is rebalancing",
        [ERROR_UNKNOWN_MEMBER_ID] = "The coordinator is not aware of this member",
        [ERROR_ILLEGAL_GENERATION] = "Specified group generation id is not valid",
        [ERROR_NOT_COORDINATOR] = "This is not the correct coordinator for this group",
        [ERROR_NOT_LEADER_OR_FOLLOWER] = "This server is not the leader for that topic-partition",
        [ERROR_DISCONNECTED] = "KafkaJSConnectionError",
        [ERROR_RETRIES_EXCEEDED] = "KafkaJSNumberOfRetriesExceeded",
    };
    return library_error_name(own, error);
}

static const ClientLog LOG = {
    .lines = &KAFKAJS_LINES,
    .error_name = logged_name,
    .logged_name = logged_name,
    .silent_when_busy =
        "KafkaJS has no timer for heartbeats, and sends them only between calls of its handler.",
    .awaited_when_busy = "KafkaJS rejoins only when its handlers have returned.",
    .has_no_poll = true,
    .hides_first_step = true,
    .failed_commit_tag = "Response OffsetCommit: ",
    .meanings = {[ERROR_REBALANCE_IN_PROGRESS] =
                     "harmless, though logged as an error: the member joins again",
                 [ERROR_RETRIES_EXCEEDED] = "its coordinator's broker was gone, so it crashed and restarted",
                 [ERROR_NOT_COORDINATOR] = "the group moved, and the member joins it again",
                 [ERROR_NOT_LEADER_OR_FOLLOWER] =
                     "a partition's leader moved, for which the member joins again"},
    .commit_meanings = {LIBRARY_COMMIT_MEANINGS},
};

const ClientFamily KAFKAJS_FAMILY = {
    .id = "kafkajs",
    .name = "KafkaJS",
    .spellings = SPELLINGS,
    .versions = &(const VersionHistory){LINES, .standard = VERSION(2, 2, 4)},
    .example_version = "2.2",
    .start_up = START_UP_SLOW,
    .settings = &(const SettingTable){.heading = "KafkaJS",
                                      .preface = "The names are the options of `new Kafka`, `consumer`, "
                                                 "`subscribe` and `run`.",
                                      .checker = "KafkaJS",
                                      .rows = MODELLED,
                                      .unmodelled = UNMODELLED},
    .assignors = &ASSIGNORS,
    .batch_key = "batch",
    .entry_keys = (const char *const[]){"batch", "handler", NULL},
    .behaviours = BEHAVIOURS,
    .log = &LOG,
    .pitfalls = &KAFKAJS_PITFALLS,
    .entry_rules = &GENERIC_ENTRY_RULES,
    .driver = &GENERIC_DRIVER,
    .driver_rules = &(const Library){traits, read_entry, .has_event_loop = true, .has_patterns = true},
};
