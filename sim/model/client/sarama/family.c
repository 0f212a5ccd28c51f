/* Sarama, for Go. The application calls Consume in a loop. Each partition has a handler, which marks a record
 * when it has finished it, and returns once the session's context has ended. */
#include "model/client/generic/library.h"
#include "model/client/sarama/lines.h"
#include "model/client/sarama/pitfalls.h"

enum {
    OWN_JOIN_BACKOFF,
    OWN_CHANNEL_SIZE,
    OWN_MAX_PROCESSING,
    OWN_FETCH_BACKOFF,
    OWN_COMMIT_RETRIES,
    OWN_RETRIES
};

#define BATCHES_SUBSCRIPTIONS_FOR (100 * MILLISECOND)

static const char *const SPELLINGS[] = {"sarama", NULL};

static const Version LINES[] = {
    VERSION(1, 35, 0),
    VERSION(1, 36, 0),
    VERSION(1, 37, 2),
    VERSION(1, 38, 1),
    VERSION(1, 40, 1),
    VERSION(1, 41, 3),
    VERSION(1, 42, 2),
    VERSION(1, 43, 3),
    VERSION(1, 44, 0),
    VERSION(1, 45, 2),
    VERSION(1, 46, 3),
    VERSION(1, 47, 0),
    VERSION(1, 48, 2),
    VERSION(1, 49, 0),
    VERSION(1, 50, 3),
    VERSION(1, 60, 2),
    VERSION(1, 61, 1),
    VERSION(1, 62, 0),
    0,
};

static const AssignorTable ASSIGNORS = {
    .rows = {[ASSIGNOR_RANGE] = {"NewBalanceStrategyRange", 0},
             [ASSIGNOR_ROUND_ROBIN] = {"NewBalanceStrategyRoundRobin", 0},
             [ASSIGNOR_STICKY] = {"NewBalanceStrategySticky", 0},
             [ASSIGNOR_COOPERATIVE_STICKY] = {"NewBalanceStrategyCooperativeSticky", VERSION(1, 61, 0)}},
    .takes_wire_names = true,
};

static const char *const STARTS[] = {"OffsetNewest", "OffsetOldest", NULL};
static const Synonym START_WORDS[] = {{"latest", "OffsetNewest"},
                                      {"earliest", "OffsetOldest"},
                                      {"-1", "OffsetNewest"},
                                      {"-2", "OffsetOldest"},
                                      {0}};

static const Setting MODELLED[] = {
    {"group.id", NULL, FILLS(TEXT, group_id), .least = 1, .defaults = {{0, "group"}}, .help = HELP_GROUP},
    {"ClientID", "client.id", FILLS(TEXT, client_id), .defaults = {{0, "sarama"}}, .help = HELP_CLIENT_ID},
    {"Consumer.Group.InstanceId", "group.instance.id", FILLS(TEXT, instance_id), .least = 1,
     .help = HELP_INSTANCE_ID " `Version` is taken to be 2.3 or later."},
    {"Consumer.Group.Rebalance.GroupStrategies", "partition.assignment.strategy", FILLS(ASSIGNORS, assignors),
     .assignors = &ASSIGNORS, .defaults = {{0, "NewBalanceStrategyRange"}},
     .help = "The assignors, the preferred one first. It cooperates only if all of them do."},
    {"Consumer.Group.Session.Timeout", "session.timeout.ms", FILLS(MILLIS, session_timeout), .least = 3,
     .defaults = {{0, "10000"}}, .help = HELP_SESSION},
    {"Consumer.Group.Heartbeat.Interval", "heartbeat.interval.ms", FILLS(MILLIS, heartbeat_interval),
     .least = 1, .defaults = {{0, "3000"}}, .help = HELP_HEARTBEAT},
    {"Consumer.Group.Rebalance.Timeout", "rebalance.timeout.ms", FILLS(MILLIS, rebalance_timeout), .least = 2,
     .defaults = {{0, "60000"}}, .help = HELP_REBALANCE_TIMEOUT},
    {"Consumer.Group.Rebalance.Retry.Backoff", NULL, FILLS(MILLIS, own[OWN_JOIN_BACKOFF].length),
     .defaults = {{0, "2000"}}, .help = "The wait after a join or a sync that the coordinator turned away."},
    {"Consumer.Offsets.AutoCommit.Enable", "enable.auto.commit", FILLS(BOOLEAN, auto_commit),
     .defaults = {{0, "true"}},
     .help = "Whether a timer, and the end of each session, commits the marked offsets. If not, the handler "
             "commits after each record."},
    {"Consumer.Offsets.AutoCommit.Interval", "auto.commit.interval.ms", FILLS(MILLIS, auto_commit_interval),
     .least = 1, .defaults = {{0, "1000"}}, .help = "The period of that timer."},
    {"Consumer.Offsets.Retry.Max", NULL, FILLS(INTEGER, own[OWN_COMMIT_RETRIES].number), .most = 1000,
     .defaults = {{0, "3"}}, .help = "How often the commit at the end of a session is tried again."},
    {"Consumer.Offsets.Initial", "auto.offset.reset", FILLS(CHOICE, offset_reset), .choices = STARTS,
     .synonyms = START_WORDS, .defaults = {{0, "OffsetNewest"}}, .help = HELP_RESET},
    {"Net.ReadTimeout", "request.timeout.ms", FILLS(MILLIS, request_timeout), .least = 1,
     .defaults = {{0, "30000"}}, .help = "How long any request waits for its reply, a JoinGroup too."},
    {"Metadata.RefreshFrequency", "metadata.max.age.ms", FILLS(MILLIS, topic_refresh_interval),
     .defaults = {{0, "600000"}},
     .help =
         "The period of the refreshes, and of the leader's look at them for new partitions; 0 stops both."},
    {"Metadata.Retry.Backoff", "retry.backoff.ms", FILLS(MILLIS, retry_backoff), .defaults = {{0, "250"}},
     .help = "The wait before a look-up, a heartbeat or the last commit is tried again."},
    {"Metadata.Retry.Max", NULL, FILLS(INTEGER, own[OWN_RETRIES].number), .defaults = {{0, "3"}},
     .help = "How often a heartbeat is tried again before the session ends."},
    {"ChannelBufferSize", NULL, FILLS(INTEGER, own[OWN_CHANNEL_SIZE].number), .defaults = {{0, "256"}},
     .help = "The records that wait for each partition's handler."},
    {"Consumer.MaxProcessingTime", NULL, FILLS(MILLIS, own[OWN_MAX_PROCESSING].length), .least = 1,
     .defaults = {{0, "100"}},
     .help = "How long a full channel holds up the fetches of other partitions. It is no poll timeout."},
    {"Consumer.Retry.Backoff", NULL, FILLS(MILLIS, own[OWN_FETCH_BACKOFF].length), .defaults = {{0, "2000"}},
     .help = "How long fetching rests after an error."},
    {"Consumer.MaxWaitTime", "fetch.max.wait.ms", FILLS(MILLIS, fetch_max_wait), .least = 1,
     .defaults = {{0, "500"}}, .help = HELP_FETCH_WAIT},
    {"Consumer.Fetch.Min", "fetch.min.bytes", FILLS(INTEGER, fetch_min_bytes), .least = 1,
     .defaults = {{0, "1"}}, .help = HELP_FETCH_MIN},
    {"Consumer.Fetch.MaxBytes", "fetch.max.bytes", FILLS(INTEGER, fetch_max_bytes), .least = 1,
     .defaults = {{0, "52428800"}}, .help = HELP_FETCH_MAX},
    {"Consumer.Fetch.Default", "max.partition.fetch.bytes", FILLS(INTEGER, partition_fetch_bytes), .least = 1,
     .defaults = {{0, "1048576"}}, .help = HELP_PARTITION_FETCH},
    {0},
};

static const UnmodelledSetting UNMODELLED[] = {
    {"Version", "other versions of the protocol; before 2.3 they have no static members, and from 3.2 "
                "some other leaders heed what a cooperative member owns"},
    {"Consumer.Group.Rebalance.Strategy", "this older name; use Consumer.Group.Rebalance.GroupStrategies"},
    {"Consumer.Group.Rebalance.Retry.Max", "the errors that Consume returns; the application calls it again"},
    {"Consumer.Offsets.CommitInterval", "this older name; use Consumer.Offsets.AutoCommit.Interval"},
    {"Consumer.Offsets.Retention", "the expiry of offsets"},
    {"Consumer.Fetch.Max", "records that are too large to fetch"},
    {"Consumer.IsolationLevel", "waiting for open transactions"},
    {"Consumer.Retry.Max", "a partition that stops after failed fetches"},
    {"Consumer.Retry.BackoffFunc", "back-offs that a function works out"},
    {"Metadata.Retry.BackoffFunc", "back-offs that a function works out"},
    {"Net.DialTimeout", "the time that connecting takes"},
    {"Net.MaxOpenRequests", "a limit on the requests in flight"},
    {"RackID", "fetching from followers"},
    UNMODELLED_IN_ANY_LIBRARY,
    {"Admin.*", NULL},
    {"ApiVersionsRequest", NULL},
    {"Consumer.Group.Member.UserData", NULL},
    {"Consumer.Group.ResetInvalidOffsets", NULL},
    {"Consumer.Return.Errors", NULL},
    {"Metadata.AllowAutoTopicCreation", NULL},
    {"Metadata.Full", NULL},
    {"Metadata.SingleFlight", NULL},
    {"Metadata.Timeout", NULL},
    {"Net.KeepAlive", NULL},
    {"Net.SASL.*", NULL},
    {"Net.TLS.*", NULL},
    {"Net.WriteTimeout", NULL},
    {"Producer.*", NULL},
    {0},
};

static const BehaviourSpan BEHAVIOURS[] = {
    {CLIENT_FLAG(has_heartbeat_thread), ALL_RELEASES},
    {CLIENT_FLAG(has_no_poll_timeout), ALL_RELEASES},
    {CLIENT_FLAG(retries_refused_join), ALL_RELEASES}, /* the application calls Consume again */
    {CLIENT_FLAG(request_timeout_bounds_join), ALL_RELEASES},
    {CLIENT_FLAG(has_topic_refresh_interval), ALL_RELEASES},
    {CLIENT_FLAG(auto_commits_outside_poll), ALL_RELEASES},
    {CLIENT_FLAG(joins_in_two_steps), FROM(1, 50, 0)}, /* its default Version then has KIP-394 */
    {CLIENT_FLAG(assignor.round_robin_sorts_as_text), ALL_RELEASES},
    {CLIENT_FLAG(assignor.hears_in_roster_order), ALL_RELEASES},
    {CLIENT_FLAG(assignor.compares_claims), ALL_RELEASES},
    {CLIENT_FLAG(assignor.shuffles_partitions), ALL_RELEASES},
    {CLIENT_FLAG(assignor.reads_subscription_generation), ALL_RELEASES},
    {CLIENT_FLAG(assignor.reads_user_data_generation), ALL_RELEASES},
    {0},
};

typedef struct SaramaBehaviour {
    bool follows_coordinator; /* a heartbeat that finds it moved does not end the session */
    bool rests_between_last_commits;
} SaramaBehaviour;

static const BehaviourSpan OWN_BEHAVIOURS[] = {
    {offsetof(SaramaBehaviour, follows_coordinator), FROM(1, 61, 1)},
    {offsetof(SaramaBehaviour, rests_between_last_commits), FROM(1, 62, 0)},
    {0},
};

/* A full channel is given up at the second tick of Consumer.MaxProcessingTime that finds it unmoved. */
static Traits traits(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    const OwnSetting *own = settings->own;
    SaramaBehaviour behaviour = {0};
    behaviour_raise_flags(OWN_BEHAVIOURS, spec->release, &behaviour);
    const double patience_us = (double)own[OWN_RETRIES].number * (double)settings->retry_backoff;
    return (Traits){
        .rejoin = REJOINS_AFTER_HANDLERS,
        .committable = COMMITTABLE_WHEN_FINISHED,
        .heartbeat = {.timeout = settings->request_timeout,
                      .keeps_beat = true,
                      .patience = behaviour.follows_coordinator ? micros_round(patience_us) : 0},
        .join = {.timeout = settings->request_timeout,
                 .backoff = own[OWN_JOIN_BACKOFF].length,
                 .backs_off_when_overtaken = true,
                 .round_trips_before = 1,
                 .illegal_generation_drops_id = true,
                 .generation_in_user_data = true, /* under its default Version */
                 .watcher = WATCHER_LEADER_BY_TICKS},
        .release = {.awaits_fetches = true, .commits_when_lost = true},
        .commit = {.clock_restarts = true,
                   .clock_keeps_beat = true,
                   .last_attempts = 1 + (int)own[OWN_COMMIT_RETRIES].number,
                   .backoff = behaviour.rests_between_last_commits ? settings->retry_backoff : 0},
        .fetch = {.refetch = REFETCH_INTO_CHANNELS,
                  .capacity = own[OWN_CHANNEL_SIZE].number,
                  .drain_patience = 3 * own[OWN_MAX_PROCESSING].length / 2,
                  .first_after = BATCHES_SUBSCRIPTIONS_FOR,
                  .round_trips_before = 2,
                  .looks_up_one_by_one = true,
                  .backoff = own[OWN_FETCH_BACKOFF].length,
                  .shares_connection = true},
    };
}

/* Metadata does not age: only the timer of Metadata.RefreshFrequency renews it. */
static void read_entry(const Node *entry, ConsumerSpec *spec)
{
    library_require_below(MEMBER(entry, "config"), spec, CLIENT_FIELD(heartbeat_interval),
                          CLIENT_FIELD(session_timeout), false);
    spec->handlers = HANDLER_FOR_EACH_PARTITION;
    spec->settings.metadata_max_age = INT32_MAX * MILLISECOND;
    spec->behaviour.joins_in_two_steps |= spec->settings.instance_id != NULL;
}

static const char *error_name(KafkaError error)
{
    static const char *const own[ERROR_COUNT] = {
        [ERROR_NOT_COORDINATOR] = "ErrNotCoordinatorForConsumer",
        [ERROR_COORDINATOR_NOT_AVAILABLE] = "ErrConsumerCoordinatorNotAvailable",
        [ERROR_COORDINATOR_LOAD_IN_PROGRESS] = "ErrOffsetsLoadInProgress",
        [ERROR_NOT_LEADER_OR_FOLLOWER] = "ErrNotLeaderForPartition",
        [ERROR_REBALANCE_IN_PROGRESS] = "ErrRebalanceInProgress",
        [ERROR_UNKNOWN_MEMBER_ID] = "ErrUnknownMemberId",
        [ERROR_ILLEGAL_GENERATION] = "ErrIllegalGeneration",
        [ERROR_FENCED_INSTANCE_ID] = "ErrFencedInstancedId",
        [ERROR_INCONSISTENT_GROUP_PROTOCOL] = "ErrInconsistentGroupProtocol",
        [ERROR_INVALID_SESSION_TIMEOUT] = "ErrInvalidSessionTimeout",
        [ERROR_GROUP_MAX_SIZE_REACHED] = "ErrGroupMaxSizeReached",
        [ERROR_DISCONNECTED] = "i/o timeout, or EOF",
    };
    return library_error_name(own, error);
}

static const char *logged_name(KafkaError error)
{
    return error == ERROR_UNKNOWN_MEMBER_ID ? "The provided member is not known" : error_name(error);
}

static const ClientLog LOG = {
    .lines = &SARAMA_LINES,
    .error_name = error_name,
    .logged_name = logged_name,
    .awaited_when_busy = "Sarama gives a partition up only when its handler has returned.",
    .has_no_poll = true,
    .hides_first_step = true,
    .failed_commit_tag = "",
    .meanings = {[ERROR_DISCONNECTED] = "a broker was out of reach, or a join outlasted Net.ReadTimeout"},
    .commit_meanings = {LIBRARY_COMMIT_MEANINGS},
};

const ClientFamily SARAMA_FAMILY = {
    .id = "sarama",
    .name = "Sarama",
    .spellings = SPELLINGS,
    .versions = &(const VersionHistory){LINES, .standard = VERSION(1, 62, 0)},
    .example_version = "1.62",
    .start_up = START_UP_QUICK,
    .brokers = {.oldest_served_by_4 = VERSION(1, 41, 0)}, /* its default Version is 2.1 from there on */
    .settings = &(const SettingTable){.heading = "Sarama",
                                      .preface = "The names are the fields of `sarama.Config`.",
                                      .checker = "Sarama",
                                      .rows = MODELLED,
                                      .unmodelled = UNMODELLED},
    .assignors = &ASSIGNORS,
    .wire = {.extends_since = VERSION(1, 60, 2)},
    .batch_key = "batch",
    .entry_keys = (const char *const[]){"batch", "handler", NULL},
    .behaviours = BEHAVIOURS,
    .own_behaviours = OWN_BEHAVIOURS,
    .log = &LOG,
    .pitfalls = &SARAMA_PITFALLS,
    .entry_rules = &GENERIC_ENTRY_RULES,
    .driver = &GENERIC_DRIVER,
    .driver_rules = &(const Library){traits, read_entry, .has_handler_each = true, .has_callbacks = true},
};
