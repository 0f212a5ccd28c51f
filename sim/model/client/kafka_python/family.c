/* kafka-python. The application polls, and processes every record. As in the Java client, heartbeats have a
 * thread of their own, and all else happens inside poll. */
#include "model/client/generic/python.h"
#include "model/client/kafka_python/lines.h"
#include "model/client/kafka_python/pitfalls.h"

#define JOIN_MARGIN (5 * SECOND)

static const char *const SPELLINGS[] = {"kafka-python", NULL};

static const Version LINES[] = {
    VERSION(2, 0, 6), VERSION(2, 1, 6), VERSION(2, 2, 21), VERSION(2, 3, 3), VERSION(3, 0, 13), 0,
};

static const AssignorTable ASSIGNORS = {
    .rows = {[ASSIGNOR_RANGE] = {"RangePartitionAssignor", 0},
             [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinPartitionAssignor", 0},
             [ASSIGNOR_STICKY] = {"StickyPartitionAssignor", VERSION(2, 0, 3)},
             [ASSIGNOR_COOPERATIVE_STICKY] = {"CooperativeStickyAssignor", VERSION(3, 0, 0)}},
    .takes_wire_names = true,
    .refuses_mixed_list = true,
};

static const Setting MODELLED[] = {
    {"client_id", "client.id", FILLS(TEXT, client_id), .defaults = {{0, "kafka-python"}},
     .help = HELP_CLIENT_ID},
    {"group_instance_id", "group.instance.id", FILLS(TEXT, instance_id), .least = 1,
     .since = VERSION(2, 3, 0), .help = HELP_INSTANCE_ID},
    {"partition_assignment_strategy", "partition.assignment.strategy", FILLS(ASSIGNORS, assignors),
     .assignors = &ASSIGNORS, .defaults = {{0, "RangePartitionAssignor,RoundRobinPartitionAssignor"}},
     .help = "Eager assignors, the preferred one first; or, from 3.0, `CooperativeStickyAssignor` alone."},
    {"session_timeout_ms", "session.timeout.ms", FILLS(MILLIS, session_timeout), .least = 1,
     .defaults = {{0, "10000"}, {VERSION(3, 0, 0), "45000"}},
     .help = HELP_SESSION " With brokers before 3.0, the default of release 3 is 30000."},
    {"max_poll_records", "max.poll.records", FILLS(INTEGER, max_poll_records), .least = 1,
     .defaults = {{0, "500"}}, .help = "The most records of one poll. The iterator polls for as many."},
    {"request_timeout_ms", "request.timeout.ms", FILLS(MILLIS, request_timeout), .least = 1,
     .defaults = {{0, "305000"}, {VERSION(3, 0, 0), "30000"}},
     .help = "How long a request waits for its reply. From 3.0 a JoinGroup waits longer if it must."},
    PYTHON_SETTINGS,
    {0},
};

static const BehaviourSpan BEHAVIOURS[] = {
    PYTHON_BEHAVIOURS,
    {CLIENT_FLAG(request_timeout_bounds_join), BEFORE(3, 0, 0)},
    {CLIENT_FLAG(joins_in_two_steps), FROM(2, 2, 0)},
    {CLIENT_FLAG(assignor.orders_by_instance_id), FROM(2, 3, 0)},
    {CLIENT_FLAG(assignor.sees_last_runs_only), FROM(2, 3, 0)},
    {CLIENT_FLAG(assignor.round_robin_throws_on_skip), FROM(2, 3, 0)},
    {CLIENT_FLAG(assignor.undoes_moves_in_pairs), FROM(3, 0, 0)},
    {CLIENT_FLAG(assignor.last_claimant_owns), FROM(3, 0, 0)},
    {CLIENT_FLAG(assignor.reads_subscription_generation), FROM(3, 0, 0)},
    {0},
};

typedef struct KafkaPythonBehaviour {
    bool has_network_thread;     /* it runs the heartbeats and the callbacks, so a callback stops them */
    bool sleeps_until_heartbeat; /* and does not wake every retry_backoff_ms */
    bool releases_lock_twice;    /* as it leaves for a poll timeout, which ends the heartbeat thread */
    bool regains_positions;
    bool calls_back_on_close;
    bool keeps_id_for_old_generation;
    bool has_shorter_session_for_old_brokers;
} KafkaPythonBehaviour;

static const BehaviourSpan OWN_BEHAVIOURS[] = {
    {offsetof(KafkaPythonBehaviour, has_network_thread), FROM(3, 0, 0)},
    {offsetof(KafkaPythonBehaviour, calls_back_on_close), FROM(3, 0, 0)},
    {offsetof(KafkaPythonBehaviour, sleeps_until_heartbeat), FROM(2, 2, 0)},
    {offsetof(KafkaPythonBehaviour, releases_lock_twice), .from = VERSION(2, 0, 3),
     .until = VERSION(2, 2, 8)},
    {offsetof(KafkaPythonBehaviour, regains_positions), FROM(3, 0, 0)},
    {offsetof(KafkaPythonBehaviour, keeps_id_for_old_generation), FROM(3, 0, 0)},
    {offsetof(KafkaPythonBehaviour, has_shorter_session_for_old_brokers), FROM(3, 0, 0)},
    {0},
};

static KafkaPythonBehaviour behaviour_of(const ConsumerSpec *spec)
{
    KafkaPythonBehaviour behaviour = {0};
    behaviour_raise_flags(OWN_BEHAVIOURS, spec->release, &behaviour);
    return behaviour;
}

static Traits traits(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    const KafkaPythonBehaviour behaviour = behaviour_of(spec);
    return (Traits){
        .rejoin = REJOINS_INSIDE_POLL,
        .heartbeat = {.timeout = MIN(settings->request_timeout, settings->session_timeout),
                      .first_after = settings->heartbeat_interval,
                      .silent_in_assigned = behaviour.has_network_thread,
                      .silent_in_revoked = behaviour.has_network_thread,
                      .times_poll_check = behaviour.sleeps_until_heartbeat,
                      .patience = NEVER,
                      .ignores_fencing = true,
                      .dies_at_poll_timeout = behaviour.releases_lock_twice,
                      .search_renews_poll = true},
        .join = {.timeout = spec->behaviour.request_timeout_bounds_join
                                ? settings->request_timeout
                                : MAX(settings->request_timeout, settings->max_poll_interval + JOIN_MARGIN),
                 .backoff = settings->retry_backoff,
                 .id_loss = ID_LOST_AT_ONCE,
                 .illegal_generation_drops_id = !behaviour.keeps_id_for_old_generation,
                 .assigns_from_cache = true,
                 .claims_lack_generation = true,
                 .claims_last_assignment = true},
        .release = {.commits_first = true,
                    .closes_without_callback = !behaviour.calls_back_on_close,
                    .commits_to_rejoin = true,
                    .keeps_positions = behaviour.regains_positions,
                    .regains_positions = behaviour.regains_positions},
        .commit = {.in_join = JOIN_COMMIT_FAILS,
                   .names_idle_partitions = true,
                   .clock_restarts = true,
                   .clock_restarts_in_coop = true,
                   .refusal_rejoins = true,
                   .backoff = settings->retry_backoff,
                   .patience = settings->request_timeout},
        .fetch = {.refetch = REFETCH_IN_DRAINED_POLL},
    };
}

/* The cluster is read after the consumers, and any error in its version is reported then. */
static bool has_old_brokers(const Node *entry)
{
    const char *text = cJSON_GetStringValue(json_at(entry->reader->document->json, "cluster/version"));
    Release brokers = {0};
    return text != NULL && release_parse(text, &brokers, NULL) && brokers.version < VERSION(3, 0, 0);
}

static void read_entry(const Node *entry, ConsumerSpec *spec)
{
    const Node config = node_member(entry, "config");
    const Node session = library_setting(&config, spec, CLIENT_FIELD(session_timeout));
    if (behaviour_of(spec).has_shorter_session_for_old_brokers && !node_present(&session) &&
        has_old_brokers(entry))
        spec->settings.session_timeout = 30 * SECOND;
    library_require_below(&config, spec, CLIENT_FIELD(fetch_max_wait), CLIENT_FIELD(request_timeout), false);
    if (spec->behaviour.request_timeout_bounds_join)
        library_require_below(&config, spec, CLIENT_FIELD(session_timeout), CLIENT_FIELD(request_timeout),
                              false);
}

static const char *error_name(KafkaError error)
{
    return error == ERROR_HEARTBEAT_THREAD_FAILED ? "RuntimeError (cannot release un-acquired lock)"
                                                  : python_error_name(error);
}

static const ClientLog LOG = {
    .lines = &KAFKA_PYTHON_LINES,
    .error_name = error_name,
    .logged_name = python_logged_name,
    .poll_timeout =
        {"", "Consumer poll timeout has expired",
         "max_poll_interval_ms has passed (in 2.0: \"Heartbeat poll expired\"); the member gives up its "
         "place, and joins at its next poll"},
    .awaited_when_busy = "kafka-python rejoins only inside poll.",
    .failed_commit_tag = "",
    .commit_meanings = {LIBRARY_COMMIT_MEANINGS},
};

const ClientFamily KAFKA_PYTHON_FAMILY = {
    .id = "kafka_python",
    .name = "kafka-python",
    .spellings = SPELLINGS,
    .versions = &(const VersionHistory){LINES, .standard = VERSION(3, 0, 13)},
    .example_version = "3.0",
    .start_up = START_UP_SLOW,
    .settings = &(const SettingTable){.heading = "kafka-python",
                                      .preface = "The names are the arguments of `KafkaConsumer`.",
                                      .checker = "kafka-python",
                                      .rows = MODELLED,
                                      .unmodelled = PYTHON_UNMODELLED,
                                      .refuses_unknown = true},
    .assignors = &ASSIGNORS,
    .wire = {.reads_extension_since = VERSION(3, 0, 0), .short_one = SHORT_IS_FATAL},
    .batch_key = "max_poll_records",
    .behaviours = BEHAVIOURS,
    .own_behaviours = OWN_BEHAVIOURS,
    .log = &LOG,
    .pitfalls = &KAFKA_PYTHON_PITFALLS,
    .entry_rules = &GENERIC_ENTRY_RULES,
    .driver = &GENERIC_DRIVER,
    .driver_rules = &(const Library){traits, read_entry, .has_patterns = true, .has_callbacks = true,
                                     .has_async_commit = true},
};
