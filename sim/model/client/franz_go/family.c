/* franz-go, for Go. The application calls PollFetches, and processes every record. With a handler for each
 * partition it marks finished records, and its callback waits for the handlers of what is revoked. */
#include "model/client/franz_go/lines.h"
#include "model/client/franz_go/pitfalls.h"
#include "model/client/generic/library.h"

enum { OWN_BLOCKS_REBALANCE, OWN_DISABLES_COMMIT, OWN_IS_GREEDY, OWN_COMMITS_MARKS };

#define FIRST_BACKOFF (250 * MILLISECOND)
#define LONGEST_BACKOFF (5 * SECOND)
#define FAST_CHECK (500 * MILLISECOND)

static const char *const SPELLINGS[] = {"franz-go", NULL};

static const Version LINES[] = {
    VERSION(1, 10, 4), VERSION(1, 11, 7),
    VERSION(1, 12, 1), VERSION(1, 13, 6),
    VERSION(1, 14, 4), VERSION(1, 15, 4),
    VERSION(1, 16, 1), VERSION(1, 17, 1),
    VERSION(1, 18, 1), VERSION(1, 19, 5),
    VERSION(1, 20, 7), VERSION(1, 21, 7),
    VERSION(1, 22, 4), 0,
};

static const AssignorTable ASSIGNORS = {
    .rows = {[ASSIGNOR_RANGE] = {"RangeBalancer", 0},
             [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinBalancer", 0},
             [ASSIGNOR_STICKY] = {"StickyBalancer", 0},
             [ASSIGNOR_COOPERATIVE_STICKY] = {"CooperativeStickyBalancer", 0}},
    .takes_wire_names = true,
};

static const char *const STARTS[] = {"AtEnd", "AtStart", "AtCommitted", NULL};
static const Synonym START_WORDS[] = {
    {"latest", "AtEnd"}, {"earliest", "AtStart"}, {"none", "AtCommitted"}, {0}};
static const char *const SWITCH[] = {"false", "true", NULL};
static const Synonym PROTOCOL_WORDS[] = {{"classic", "false"}, {"consumer", "true"}, {0}};
static const char *const SERVER_ASSIGNORS[] = {"", "uniform", "range", NULL};

static const Setting MODELLED[] = {
    {"ConsumerGroup", "group.id", FILLS(TEXT, group_id), .least = 1, .defaults = {{0, "group"}},
     .help = HELP_GROUP},
    {"ClientID", "client.id", FILLS(TEXT, client_id), .defaults = {{0, "kgo"}}, .help = HELP_CLIENT_ID},
    {"InstanceID", "group.instance.id", FILLS(TEXT, instance_id), .least = 1, .help = HELP_INSTANCE_ID},
    {"ServerSideBalancer", "group.protocol", FILLS(CHOICE, group_protocol), .choices = SWITCH,
     .synonyms = PROTOCOL_WORDS, .defaults = {{0, "false"}},
     .help = "Whether it uses the consumer protocol, which it has from 1.22. Kafka's words for these are "
             "`classic` and `consumer`."},
    {"group.remote.assignor", NULL, FILLS(CHOICE, server_assignor), .choices = SERVER_ASSIGNORS,
     .defaults = {{0, ""}},
     .help = "Under the consumer protocol: uniform or range. By default the first of `Balancers` decides."},
    {"Balancers", "partition.assignment.strategy", FILLS(ASSIGNORS, assignors), .assignors = &ASSIGNORS,
     .defaults = {{0, "CooperativeStickyBalancer"}},
     .help = "The assignors, the preferred one first. It cooperates if the one that the group chooses does."},
    {"SessionTimeout", "session.timeout.ms", FILLS(MILLIS, session_timeout), .least = 100,
     .defaults = {{0, "45000"}}, .help = HELP_SESSION},
    {"HeartbeatInterval", "heartbeat.interval.ms", FILLS(MILLIS, heartbeat_interval), .least = 1,
     .defaults = {{0, "3000"}}, .help = HELP_HEARTBEAT},
    {"RebalanceTimeout", "rebalance.timeout.ms", FILLS(MILLIS, rebalance_timeout), .least = 100,
     .defaults = {{0, "60000"}}, .help = HELP_REBALANCE_TIMEOUT},
    {"BlockRebalanceOnPoll", NULL, FILLS(BOOLEAN, own[OWN_BLOCKS_REBALANCE].flag), .defaults = {{0, "false"}},
     .help = "Whether a rebalance waits for AllowRebalance, which the application calls after each batch."},
    {"PollRecords", "max.poll.records", FILLS(INTEGER, max_poll_records), .least = 1,
     .defaults = {{0, SETTING_UNLIMITED}}, .help = "The most records of one poll. PollFetches has no limit."},
    {"enable.auto.commit", NULL, FILLS(BOOLEAN, auto_commit), .defaults = {{0, "true"}},
     .help = "Whether a timer, and each rebalance, commits what the polls before the last have returned."},
    {"DisableAutoCommit", NULL, FILLS(BOOLEAN, own[OWN_DISABLES_COMMIT].flag), .defaults = {{0, "false"}},
     .help = "The opposite of `enable.auto.commit`."},
    {"GreedyAutoCommit", NULL, FILLS(BOOLEAN, own[OWN_IS_GREEDY].flag), .defaults = {{0, "false"}},
     .help = "Whether automatic commits include the last poll's records, finished or not."},
    {"AutoCommitMarks", NULL, FILLS(BOOLEAN, own[OWN_COMMITS_MARKS].flag), .defaults = {{0, "false"}},
     .help = "Whether they are of marked records alone. The application marks each when it has finished it."},
    {"AutoCommitInterval", "auto.commit.interval.ms", FILLS(MILLIS, auto_commit_interval), .least = 100,
     .defaults = {{0, "5000"}}, .help = "The period of that timer."},
    {"ConsumeStartOffset", "auto.offset.reset", FILLS(CHOICE, offset_reset), .choices = STARTS,
     .synonyms = START_WORDS, .defaults = {{0, "AtStart"}}, .help = HELP_RESET},
    {"RequestTimeoutOverhead", "request.timeout.ms", FILLS(MILLIS, request_timeout), .least = 100,
     .defaults = {{0, "10000"}},
     .help = "How long a request waits for its reply. A JoinGroup waits for the rebalance timeout besides."},
    {"MetadataMaxAge", "metadata.max.age.ms", FILLS(MILLIS, metadata_max_age), .least = 10, .most = 3600000,
     .defaults = {{0, "300000"}},
     .help = "The time between the refreshes at which the leader finds new partitions."},
    {"FetchMaxWait", "fetch.max.wait.ms", FILLS(MILLIS, fetch_max_wait), .least = 10,
     .defaults = {{0, "5000"}}, .help = HELP_FETCH_WAIT},
    {"FetchMinBytes", "fetch.min.bytes", FILLS(INTEGER, fetch_min_bytes), .defaults = {{0, "1"}},
     .help = HELP_FETCH_MIN},
    {"FetchMaxBytes", "fetch.max.bytes", FILLS(INTEGER, fetch_max_bytes), .least = 1,
     .defaults = {{0, "52428800"}}, .help = HELP_FETCH_MAX},
    {"FetchMaxPartitionBytes", "max.partition.fetch.bytes", FILLS(INTEGER, partition_fetch_bytes), .least = 1,
     .defaults = {{0, "1048576"}}, .help = HELP_PARTITION_FETCH},
    {0},
};

static const UnmodelledSetting UNMODELLED[] = {
    {"BalanceRacks", "rack-aware assignment"},
    {"Rack", "fetching from followers"},
    {"ConsumeResetOffset", "offsets that are out of range; ConsumeStartOffset says where a new group starts"},
    {"ConsumeRegex", "this switch; use the entry's \"pattern\""},
    {"ConsumeTopics", "this list; use the entry's \"topics\""},
    {"ConsumeExcludeTopics", "hidden topics; use the entry's \"topics\""},
    {"DialTimeout", "the time that connecting takes"},
    {"FetchIsolationLevel", "waiting for open transactions"},
    {"GroupProtocol", "groups of another type than consumer"},
    {"MaxConcurrentFetches", "a limit on the fetches in flight"},
    {"MaxVersions", "older versions of the protocol"},
    {"MetadataMinAge", "a pause between refreshes of metadata"},
    {"OnPartitions*",
     "what a callback does; \"on_assigned\" and \"on_revoked\" give its time, and it commits as usual"},
    {"RequestRetries", "a limit on retries, besides the session timeout"},
    {"RequireStableFetchOffsets", "waiting for open transactions"},
    {"RetryBackoffFn", "back-offs that a function works out"},
    {"RetryTimeout*", "a limit on retries, besides the session timeout"},
    {"ShareGroup", "share groups; these results are those of a plain consumer"},
    UNMODELLED_IN_ANY_LIBRARY,
    {"AllowAutoTopicCreation", NULL},
    {"BrokerMax*", NULL},
    {"ConnIdleTimeout", NULL},
    {"DialTLS*", NULL},
    {"DisableClientMetrics", NULL},
    {"DisableFetch*", NULL},
    {"KeepControlRecords", NULL},
    {"SASL", NULL},
    {"SeedBrokers", NULL},
    {"SoftwareNameAndVersion", NULL},
    {"WithHooks", NULL},
    {"WithLogger", NULL},
    {0},
};

static const BehaviourSpan BEHAVIOURS[] = {
    {CLIENT_FLAG(has_heartbeat_thread), ALL_RELEASES},
    {CLIENT_FLAG(has_no_poll_timeout), ALL_RELEASES},
    {CLIENT_FLAG(joins_in_two_steps), ALL_RELEASES},
    {CLIENT_FLAG(can_skip_assignment), ALL_RELEASES},
    {CLIENT_FLAG(retries_refused_join), ALL_RELEASES},
    {CLIENT_FLAG(auto_commits_outside_poll), ALL_RELEASES},
    {CLIENT_FLAG(patterns_match_anywhere), ALL_RELEASES},
    {CLIENT_FLAG(leaves_patterns_to_coordinator), ALL_RELEASES},
    {CLIENT_FLAG(has_consumer_protocol), FROM(1, 22, 0)},
    {CLIENT_FLAG(assignor.orders_by_instance_id), ALL_RELEASES},
    {CLIENT_FLAG(assignor.finds_best_balance), ALL_RELEASES},
    {CLIENT_FLAG(assignor.reads_subscription_generation), ALL_RELEASES},
    {0},
};

typedef struct FranzBehaviour {
    bool refused_commit_rejoins;
} FranzBehaviour;

static const BehaviourSpan OWN_BEHAVIOURS[] = {
    {offsetof(FranzBehaviour, refused_commit_rejoins), FROM(1, 21, 3)},
    {0},
};

static Traits traits(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    const OwnSetting *own = settings->own;
    FranzBehaviour behaviour = {0};
    behaviour_raise_flags(OWN_BEHAVIOURS, spec->release, &behaviour);
    const bool has_handlers = spec->handlers > 0;
    return (Traits){
        .rejoin = has_handlers                     ? REJOINS_AFTER_HANDLERS
                  : own[OWN_BLOCKS_REBALANCE].flag ? REJOINS_BETWEEN_POLLS
                                                   : REJOINS_AT_ONCE,
        .committable = has_handlers || own[OWN_COMMITS_MARKS].flag ? COMMITTABLE_WHEN_FINISHED
                       : own[OWN_IS_GREEDY].flag                   ? COMMITTABLE_AT_HANDOVER
                                                                   : COMMITTABLE_AT_NEXT_POLL,
        .heartbeat = {.timeout = settings->request_timeout,
                      .first_after = settings->heartbeat_interval,
                      .first_after_coop = FAST_CHECK,
                      .counts_from_reply = true,
                      .patience = settings->session_timeout,
                      .impatience_is_loss = true},
        .join = {.timeout = settings->rebalance_timeout + settings->request_timeout,
                 .backoff = FIRST_BACKOFF,
                 .backoff_max = LONGEST_BACKOFF,
                 .backs_off_after_loss = true,
                 .follows_vote = true,
                 .assigns_from_cache = true,
                 .names_generation = true,
                 .awaits_matching_topic = true},
        .release = {.commits_to_rejoin = true},
        .commit = {.clock_keeps_beat = true,
                   .refusal_rejoins = behaviour.refused_commit_rejoins,
                   .backoff = FIRST_BACKOFF,
                   .patience = 30 * SECOND},
        .fetch = {.refetch = has_handlers ? REFETCH_INTO_CHANNELS : REFETCH_DRAINED_BROKER,
                  .drain_patience = NEVER,
                  .restarts_for_new_partitions = true},
    };
}

static void read_commit_options(const Node *entry, ConsumerSpec *spec)
{
    const OwnSetting *own = spec->settings.own;
    const Node config = node_member(entry, "config");
    const Node disables = node_member(&config, "DisableAutoCommit");
    const Node special =
        node_member(&config, own[OWN_IS_GREEDY].flag ? "GreedyAutoCommit" : "AutoCommitMarks");
    if (own[OWN_DISABLES_COMMIT].flag && spec->commit == COMMIT_AUTO) {
        if (node_present(MEMBER(entry, "commit")) || node_present(MEMBER(&config, "enable.auto.commit")))
            node_refuse_clash(&disables, MEMBER(entry, "commit"), "it contradicts automatic commits");
        spec->commit = COMMIT_SYNC;
        spec->settings.auto_commit = false;
    }
    if (own[OWN_IS_GREEDY].flag + own[OWN_COMMITS_MARKS].flag + (spec->commit != COMMIT_AUTO) > 1)
        node_reject(&special, (Remedy){.setting = &special, .rival = MEMBER(entry, "commit")},
                    "the client refuses to start: DisableAutoCommit, GreedyAutoCommit and AutoCommitMarks "
                    "exclude one another");
    if (spec->handlers > 0 && (own[OWN_IS_GREEDY].flag || own[OWN_BLOCKS_REBALANCE].flag))
        node_warn(MEMBER(entry, "handler"),
                  "these handlers mark finished records, and a rebalance waits only "
                  "for those that lose their partitions, whatever the options say");
}

/* Only a sticky or a range balancer has a counterpart at the coordinator (should848). */
static void read_protocol(const Node *config, ConsumerSpec *spec)
{
    ClientSettings *settings = &spec->settings;
    const Assignor first = settings->assignors.items[0];
    if (settings->group_protocol != PROTOCOL_CONSUMER || settings->server_assignor != SERVER_DEFAULT)
        return;
    settings->server_assignor = first == ASSIGNOR_RANGE ? SERVER_RANGE : SERVER_UNIFORM;
    if (first != ASSIGNOR_ROUND_ROBIN)
        return;
    settings->group_protocol = PROTOCOL_CLASSIC;
    node_warn(config, "ServerSideBalancer is ignored, as franz-go ignores it with RoundRobinBalancer");
}

/* A handler takes one record at a time, however many a poll has returned. */
static void read_entry(const Node *entry, ConsumerSpec *spec)
{
    library_require_below(MEMBER(entry, "config"), spec, CLIENT_FIELD(heartbeat_interval),
                          CLIENT_FIELD(session_timeout), true);
    read_commit_options(entry, spec);
    read_protocol(MEMBER(entry, "config"), spec);
    spec->settings.retry_backoff = FIRST_BACKOFF;
    spec->settings.retry_backoff_max = LONGEST_BACKOFF;
    if (spec->handlers > 0 && spec->settings.max_poll_records == INT32_MAX)
        spec->settings.max_poll_records = 1;
}

static const char *logged_name(KafkaError error)
{
    if (error == ERROR_MEMBER_ID_REQUIRED)
        return "join returned MemberIDRequired";
    return error == ERROR_DISCONNECTED ? "unable to open connection to broker" : error_code_name(error);
}

static const ClientLog LOG = {
    .lines = &FRANZ_GO_LINES,
    .error_name = error_code_name,
    .logged_name = logged_name,
    .awaited_when_busy = "The application holds a rebalance back until its records are finished.",
    .passed_when_busy = "franz-go does not wait for that without BlockRebalanceOnPoll, so a partition can "
                        "move with records in work.",
    .commits_early = "With GreedyAutoCommit, or with workers, franz-go commits records that are not "
                     "finished. Set AutoCommitMarks, and mark each record when it is finished.",
    .failed_commit_tag = "unable to commit offsets: ",
    .meanings = {[ERROR_UNKNOWN_MEMBER_ID] = "after \"heartbeat errored\": the member had been expelled",
                 [ERROR_INCONSISTENT_GROUP_PROTOCOL] =
                     "after \"group manage loop errored\": it lacks the group's assignor, and keeps trying"},
    .commit_meanings = {LIBRARY_COMMIT_MEANINGS},
};

const ClientFamily FRANZ_GO_FAMILY = {
    .id = "franz_go",
    .name = "franz-go",
    .spellings = SPELLINGS,
    .versions = &(const VersionHistory){LINES, .standard = VERSION(1, 22, 4)},
    .example_version = "1.22",
    .start_up = START_UP_QUICK,
    .settings = &(const SettingTable){.heading = "franz-go",
                                      .preface = "The names are those of the options of `kgo.NewClient`. One "
                                                 "without an argument takes `true`.",
                                      .checker = "franz-go",
                                      .rows = MODELLED,
                                      .unmodelled = UNMODELLED},
    .assignors = &ASSIGNORS,
    .wire = {.extends_since = VERSION(1, 10, 0)},
    .batch_key = "PollRecords",
    .entry_keys = (const char *const[]){"handler", NULL},
    .behaviours = BEHAVIOURS,
    .own_behaviours = OWN_BEHAVIOURS,
    .log = &LOG,
    .pitfalls = &FRANZ_GO_PITFALLS,
    .entry_rules = &GENERIC_ENTRY_RULES,
    .driver = &GENERIC_DRIVER,
    .driver_rules = &(const Library){traits, read_entry, .has_handler_each = true, .has_patterns = true,
                                     .has_callbacks = true, .has_async_commit = true},
};
