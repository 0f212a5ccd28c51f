/* Segment's kafka-go. The application calls FetchMessage, processes the record and calls CommitMessages.
 * Under automatic commits it calls ReadMessage, which commits a record before it returns it. */
#include "model/client/generic/library.h"
#include "model/client/kafka_go/lines.h"
#include "model/client/kafka_go/pitfalls.h"

enum { OWN_QUEUE_CAPACITY, OWN_JOIN_BACKOFF, OWN_WATCHES, OWN_COMMITS_AT_READ };

/* It connects afresh for each generation. It dials a broker, asks it the way, dials that one and agrees on
 * versions. A fetcher then also reads the first and the last offset, and does so again as it seeks. */
enum { ROUND_TRIPS_TO_COORDINATOR = 4, ROUND_TRIPS_TO_LEADER = 9, COMMIT_ATTEMPTS = 3 };

#define REQUEST_TIMEOUT (5 * SECOND)
#define ALLOWED_ROUND_TRIP SECOND

static const char *const SPELLINGS[] = {"kafka-go", NULL};

static const Version LINES[] = {VERSION(0, 4, 51), 0};

static const AssignorTable ASSIGNORS = {
    .rows = {[ASSIGNOR_RANGE] = {"RangeGroupBalancer", 0},
             [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinGroupBalancer", 0}},
    .by_rack = (const char *const[]){"RackAffinityGroupBalancer", "rack-affinity", NULL},
    .takes_wire_names = true,
};

static const char *const STARTS[] = {"LastOffset", "FirstOffset", NULL};
static const Synonym START_WORDS[] = {
    {"latest", "LastOffset"}, {"earliest", "FirstOffset"}, {"-1", "LastOffset"}, {"-2", "FirstOffset"}, {0}};

static const Setting MODELLED[] = {
    {"GroupID", "group.id", FILLS(TEXT, group_id), .least = 1, .defaults = {{0, "group"}},
     .help = HELP_GROUP},
    {"Dialer.ClientID", "client.id", FILLS(TEXT, client_id), .defaults = {{0, "app@{pod}"}},
     .help = HELP_CLIENT_ID " The real default names the program and its host."},
    {"GroupBalancers", "partition.assignment.strategy", FILLS(ASSIGNORS, assignors), .assignors = &ASSIGNORS,
     .defaults = {{0, "RangeGroupBalancer,RoundRobinGroupBalancer"}},
     .help = "The assignors, the preferred one first."},
    {"SessionTimeout", "session.timeout.ms", FILLS(MILLIS, session_timeout), .least = 1,
     .defaults = {{0, "30000"}}, .help = HELP_SESSION},
    {"HeartbeatInterval", "heartbeat.interval.ms", FILLS(MILLIS, heartbeat_interval), .least = 1,
     .defaults = {{0, "3000"}}, .help = HELP_HEARTBEAT},
    {"RebalanceTimeout", "rebalance.timeout.ms", FILLS(MILLIS, rebalance_timeout), .least = 1,
     .defaults = {{0, "30000"}}, .help = HELP_REBALANCE_TIMEOUT},
    {"JoinGroupBackoff", NULL, FILLS(MILLIS, own[OWN_JOIN_BACKOFF].length), .least = 1,
     .defaults = {{0, "5000"}}, .help = "The wait after a join that has failed."},
    {"enable.auto.commit", NULL, FILLS(BOOLEAN, auto_commit), .defaults = {{0, "false"}},
     .help = "Whether the application calls ReadMessage, which commits a record before it is processed."},
    {"CommitInterval", "auto.commit.interval.ms", FILLS(MILLIS, auto_commit_interval), .defaults = {{0, "0"}},
     .help = "Above 0, nothing waits for a commit: a timer, and the end of each generation, sends them."},
    {"StartOffset", "auto.offset.reset", FILLS(CHOICE, offset_reset), .choices = STARTS,
     .synonyms = START_WORDS, .defaults = {{0, "FirstOffset"}}, .help = HELP_RESET},
    {"WatchPartitionChanges", NULL, FILLS(BOOLEAN, own[OWN_WATCHES].flag), .defaults = {{0, "false"}},
     .help = "Whether members rejoin for new partitions. If not, those wait for some other rebalance."},
    {"PartitionWatchInterval", "metadata.max.age.ms", FILLS(MILLIS, topic_refresh_interval), .least = 1,
     .defaults = {{0, "5000"}}, .help = "The time between their looks."},
    {"QueueCapacity", NULL, FILLS(INTEGER, own[OWN_QUEUE_CAPACITY].number), .least = 1,
     .defaults = {{0, "100"}}, .help = "The fetched records that wait for the application."},
    {"MaxWait", "fetch.max.wait.ms", FILLS(MILLIS, fetch_max_wait), .least = 1, .defaults = {{0, "10000"}},
     .help = "How long a fetch of one partition may take. A rejoin waits for those in flight."},
    {"MinBytes", "fetch.min.bytes", FILLS(INTEGER, fetch_min_bytes), .least = 1, .defaults = {{0, "1"}},
     .help = "How much of its partition a fetch waits for."},
    {"MaxBytes", "max.partition.fetch.bytes", FILLS(INTEGER, partition_fetch_bytes), .least = 1,
     .defaults = {{0, "1000000"}}, .help = HELP_PARTITION_FETCH},
    {"ReadBackoffMin", "retry.backoff.ms", FILLS(MILLIS, retry_backoff), .least = 1, .defaults = {{0, "100"}},
     .help = "How long fetching rests after an error."},
    {"ReadBackoffMax", "retry.backoff.max.ms", FILLS(MILLIS, retry_backoff_max), .least = 1,
     .defaults = {{0, "1000"}}, .help = "That rest grows up to this."},
    {0},
};

static const UnmodelledSetting UNMODELLED[] = {
    {"GroupTopics", "this list; use the entry's \"topics\""},
    {"Topic", "this name; use the entry's \"topics\""},
    {"IsolationLevel", "waiting for open transactions"},
    {"MaxAttempts", "the errors that a read returns; the application reads again"},
    {"RetentionTime", "the expiry of offsets"},
    {"Dialer.Timeout", "the time that connecting takes"},
    UNMODELLED_IN_ANY_LIBRARY,
    {"Brokers", NULL},
    {"Dialer.*", NULL},
    {"ErrorLogger", NULL},
    {"Logger", NULL},
    {"OffsetOutOfRangeError", NULL},
    {"ReadBatchTimeout", NULL},
    {"ReadLagInterval", NULL},
    {0},
};

static const BehaviourSpan BEHAVIOURS[] = {
    {CLIENT_FLAG(has_heartbeat_thread), ALL_RELEASES},
    {CLIENT_FLAG(has_no_poll_timeout), ALL_RELEASES},
    {CLIENT_FLAG(fetches_each_partition_apart), ALL_RELEASES},
    {CLIENT_FLAG(retries_refused_join), ALL_RELEASES},
    {CLIENT_FLAG(has_topic_refresh_interval), ALL_RELEASES},
    {CLIENT_FLAG(auto_commits_outside_poll), ALL_RELEASES},
    {CLIENT_FLAG(assignor.range_spreads_surplus), ALL_RELEASES},
    {CLIENT_FLAG(assignor.round_robin_restarts), ALL_RELEASES},
    {0},
};

static Traits traits(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    const OwnSetting *own = settings->own;
    return (Traits){
        .committable = own[OWN_COMMITS_AT_READ].flag ? COMMITTABLE_AT_HANDOVER : COMMITTABLE_WHEN_FINISHED,
        .heartbeat = {.timeout = REQUEST_TIMEOUT,
                      .first_after = settings->heartbeat_interval,
                      .keeps_beat = true,
                      .stops_with_generation = true,
                      .rejoins_at_any_error = true},
        .join = {.timeout = settings->rebalance_timeout + REQUEST_TIMEOUT,
                 .backoff = own[OWN_JOIN_BACKOFF].length,
                 .starts_over_after_error = true,
                 .round_trips_before = ROUND_TRIPS_TO_COORDINATOR,
                 .search_is_among_them = true,
                 .watcher = WATCHER_ANY_BY_TICKS},
        .release = {.disowns_at_once = true,
                    .awaits_fetches = true,
                    .delivers_queued = true,
                    .commits_when_lost = true,
                    .keeps_positions = true},
        .commit = {.in_join = JOIN_COMMIT_WAITS_FOR_GENERATION,
                   .clock_restarts = true,
                   .clock_keeps_beat = true,
                   .attempts = COMMIT_ATTEMPTS,
                   .last_attempts = COMMIT_ATTEMPTS,
                   .backoff = 100 * MILLISECOND,
                   .backoff_is_squared = true},
        .fetch = {.refetch = REFETCH_INTO_QUEUE,
                  .capacity = own[OWN_QUEUE_CAPACITY].number,
                  .round_trips_before = ROUND_TRIPS_TO_LEADER},
    };
}

/* With an interval, CommitMessages only notes an offset, so either loop leaves its commits to the timer. */
static void read_commits(ConsumerSpec *spec)
{
    ClientSettings *settings = &spec->settings;
    settings->own[OWN_COMMITS_AT_READ].flag = spec->commit == COMMIT_AUTO;
    if (settings->auto_commit_interval > 0) {
        spec->commit = COMMIT_AUTO;
        settings->auto_commit = true;
    } else if (spec->commit == COMMIT_AUTO) {
        spec->auto_commit_time = AUTO_COMMIT_BEFORE_WORK;
    }
}

/* It asks the broker to answer a fetch somewhat before MaxWait is over (adjustDeadlineForRTT). */
static void read_entry(const Node *entry, ConsumerSpec *spec)
{
    ClientSettings *settings = &spec->settings;
    const Node config = node_member(entry, "config");
    const Node interval = library_setting(&config, spec, CLIENT_FIELD(topic_refresh_interval));
    library_require_below(&config, spec, CLIENT_FIELD(retry_backoff), CLIENT_FIELD(retry_backoff_max), true);
    if (settings->fetch_min_bytes > settings->partition_fetch_bytes)
        node_reject(
            &config,
            (Remedy){.setting = (Node[]){library_setting(&config, spec, CLIENT_FIELD(fetch_min_bytes))}},
            "the client refuses to start: MinBytes must be at most MaxBytes");
    read_commits(spec);
    if (!settings->own[OWN_WATCHES].flag && node_present(&interval))
        node_warn(&interval, "ignored, as kafka-go ignores it without WatchPartitionChanges");
    if (!settings->own[OWN_WATCHES].flag)
        settings->topic_refresh_interval = 0;
    settings->fetch_max_wait -=
        settings->fetch_max_wait > ALLOWED_ROUND_TRIP ? ALLOWED_ROUND_TRIP : settings->fetch_max_wait / 4;
    settings->fetch_max_bytes = INT32_MAX;
    settings->request_timeout = REQUEST_TIMEOUT;
    settings->metadata_max_age = INT32_MAX * MILLISECOND;
}

static const char *error_name(KafkaError error)
{
    static const char *const own[ERROR_COUNT] = {
        [ERROR_NOT_LEADER_OR_FOLLOWER] = "[6] Not Leader For Partition",
        [ERROR_COORDINATOR_LOAD_IN_PROGRESS] = "[14] Group Load In Progress",
        [ERROR_COORDINATOR_NOT_AVAILABLE] = "[15] Group Coordinator Not Available",
        [ERROR_NOT_COORDINATOR] = "[16] Not Coordinator For Group",
        [ERROR_ILLEGAL_GENERATION] = "[22] Illegal Generation",
        [ERROR_INCONSISTENT_GROUP_PROTOCOL] = "[23] Inconsistent Group Protocol",
        [ERROR_UNKNOWN_MEMBER_ID] = "[25] Unknown Member ID",
        [ERROR_INVALID_SESSION_TIMEOUT] = "[26] Invalid Session Timeout",
        [ERROR_REBALANCE_IN_PROGRESS] = "[27] Rebalance In Progress",
        [ERROR_UNREADABLE_SUBSCRIPTION] = "unable to read metadata for member",
        [ERROR_DISCONNECTED] = "i/o timeout, or EOF",
        [ERROR_COMMIT_FAILED] = "[25] Unknown Member ID, or [22] Illegal Generation",
    };
    return library_error_name(own, error);
}

static const ClientLog LOG = {
    .lines = &KAFKA_GO_LINES,
    .error_name = error_name,
    .logged_name = error_name,
    .passed_when_busy = "kafka-go does not wait for that, so a partition can move with a record in work, "
                        "whose late commit can then set the new owner back.",
    .commits_early = "kafka-go's ReadMessage commits a record before it is processed. Use FetchMessage, and "
                     "CommitMessages when it is finished.",
    .has_no_poll = true,
    .failed_commit_tag = "",
    .meanings =
        {[ERROR_UNKNOWN_MEMBER_ID] =
             "after \"Failed to join group\": the member had been expelled, and waits out JoinGroupBackoff",
         [ERROR_NOT_COORDINATOR] = "the group moved, and the member joins it again",
         [ERROR_DISCONNECTED] =
             "a broker was out of reach; if that was the coordinator, the member joins again"},
    .commit_meanings = {LIBRARY_COMMIT_MEANINGS},
};

const ClientFamily KAFKA_GO_FAMILY = {
    .id = "kafka_go",
    .name = "kafka-go",
    .spellings = SPELLINGS,
    .versions = &(const VersionHistory){LINES, .standard = VERSION(0, 4, 51)},
    .example_version = "0.4.51",
    .start_up = START_UP_QUICK,
    .settings = &(const SettingTable){.heading = "kafka-go",
                                      .preface = "The names are the fields of `kafka.ReaderConfig`.",
                                      .checker = "kafka-go",
                                      .rows = MODELLED,
                                      .unmodelled = UNMODELLED},
    .assignors = &ASSIGNORS,
    .wire = {.cuts_short = true},
    .batch_key = "batch",
    .entry_keys = (const char *const[]){"batch", NULL},
    .behaviours = BEHAVIOURS,
    .log = &LOG,
    .pitfalls = &KAFKA_GO_PITFALLS,
    .entry_rules = &GENERIC_ENTRY_RULES,
    .driver = &GENERIC_DRIVER,
    .driver_rules = &(const Library){traits, read_entry, .cannot_pause = true},
};
