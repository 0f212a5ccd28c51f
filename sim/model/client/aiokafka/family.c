/* aiokafka, for Python's asyncio. The application takes one record at a time. Heartbeats, joins and commits
 * are tasks on its own event loop. */
#include "model/client/aiokafka/lines.h"
#include "model/client/aiokafka/pitfalls.h"
#include "model/client/generic/python.h"

#define PREFETCH_BACKOFF (100 * MILLISECOND)

static const char *const SPELLINGS[] = {"aiokafka", NULL};

static const Version LINES[] = {
    VERSION(0, 8, 1),  VERSION(0, 9, 0),  VERSION(0, 10, 0),
    VERSION(0, 11, 0), VERSION(0, 12, 0), VERSION(0, 13, 0),
    VERSION(0, 14, 0), VERSION(0, 15, 0), 0,
};

static const AssignorTable ASSIGNORS = {
    .rows = {[ASSIGNOR_RANGE] = {"RangePartitionAssignor", 0},
             [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinPartitionAssignor", 0},
             [ASSIGNOR_STICKY] = {"StickyPartitionAssignor", 0}},
    .takes_wire_names = true,
};

static const Setting MODELLED[] = {
    {"client_id", "client.id", FILLS(TEXT, client_id), .defaults = {{0, "aiokafka"}}, .help = HELP_CLIENT_ID},
    {"group_instance_id", "group.instance.id", FILLS(TEXT, instance_id), .least = 1,
     .since = VERSION(0, 10, 0), .help = HELP_INSTANCE_ID},
    {"partition_assignment_strategy", "partition.assignment.strategy", FILLS(ASSIGNORS, assignors),
     .assignors = &ASSIGNORS, .defaults = {{0, "RoundRobinPartitionAssignor"}},
     .help = "The assignors, the preferred one first. It joins once for each."},
    {"session_timeout_ms", "session.timeout.ms", FILLS(MILLIS, session_timeout), .least = 1,
     .defaults = {{0, "10000"}}, .help = HELP_SESSION},
    {"rebalance_timeout_ms", "rebalance.timeout.ms", FILLS(MILLIS, rebalance_timeout), .least = 1,
     .help = HELP_REBALANCE_TIMEOUT " By default it is the session timeout."},
    {"max_poll_records", "max.poll.records", FILLS(INTEGER, max_poll_records), .least = 1,
     .defaults = {{0, "1"}},
     .help = "Above 1, the application calls getmany, which returns so many records at most."},
    {"request_timeout_ms", "request.timeout.ms", FILLS(MILLIS, request_timeout), .least = 1,
     .defaults = {{0, "40000"}}, .help = "How long any request waits for its reply, a JoinGroup too."},
    PYTHON_SETTINGS,
    {0},
};

static const BehaviourSpan BEHAVIOURS[] = {
    PYTHON_BEHAVIOURS,
    {CLIENT_FLAG(request_timeout_bounds_join), ALL_RELEASES},
    {CLIENT_FLAG(auto_commits_outside_poll), ALL_RELEASES},
    {CLIENT_FLAG(joins_in_two_steps), FROM(0, 10, 0)},
    {0},
};

static Traits traits(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    return (Traits){
        .heartbeat = {.timeout = settings->request_timeout,
                      .first_after = settings->heartbeat_interval,
                      .silent_in_assigned = true,
                      .silent_in_revoked = spec->handler_blocks,
                      .patience = NEVER,
                      .lapse_fails_join = true},
        .join = {.timeout = settings->request_timeout,
                 .backoff = settings->retry_backoff,
                 .backs_off_when_overtaken = true,
                 .backs_off_as_stranger = true,
                 .id_loss = ID_LOST_AT_ONCE,
                 .illegal_generation_drops_id = true,
                 .joins_once_for_each_assignor = true,
                 .alone_names_instance = true,
                 .assigns_from_cache = true,
                 .memory_lacks_generation = true},
        .release = {.commits_first = true,
                    .closes_without_callback = true,
                    .commits_when_lost = true,
                    .keeps_positions = true,
                    .reads_in_assigned = !spec->handler_blocks},
        .commit = {.in_join = JOIN_COMMIT_IS_SENT,
                   .names_idle_partitions = true,
                   .refusal_rejoins = true,
                   .backoff = settings->retry_backoff,
                   .patience = NEVER},
        .fetch = {.drain_patience = PREFETCH_BACKOFF},
    };
}

static void read_entry(const Node *entry G_GNUC_UNUSED, ConsumerSpec *spec)
{
    if (spec->settings.rebalance_timeout == 0)
        spec->settings.rebalance_timeout = spec->settings.session_timeout;
}

static const ClientLog LOG = {
    .lines = &AIOKAFKA_LINES,
    .error_name = python_error_name,
    .logged_name = python_logged_name,
    .poll_timeout =
        {"", "LeaveGroup request succeeded",
         "max_poll_interval_ms has passed; the member gives up its place, and joins at its next read"},
    .passed_when_busy = "aiokafka does not wait for that, so a partition can move with a record in work.",
    .commits_early = "aiokafka commits in the background what it has handed over. Set "
                     "enable_auto_commit=false, and commit each record when it is finished.",
    .hides_first_step = true,
    .failed_commit_tag = "",
    .commit_meanings = {LIBRARY_COMMIT_MEANINGS},
};

const ClientFamily AIOKAFKA_FAMILY = {
    .id = "aiokafka",
    .name = "aiokafka",
    .spellings = SPELLINGS,
    .versions = &(const VersionHistory){LINES, .standard = VERSION(0, 15, 0)},
    .example_version = "0.15",
    .start_up = START_UP_QUICK,
    .settings = &(const SettingTable){.heading = "aiokafka",
                                      .preface = "The names are the arguments of `AIOKafkaConsumer`.",
                                      .checker = "aiokafka",
                                      .rows = MODELLED,
                                      .unmodelled = PYTHON_UNMODELLED,
                                      .refuses_unknown = true},
    .assignors = &ASSIGNORS,
    .batch_key = "max_poll_records",
    .entry_keys = (const char *const[]){"handler", NULL},
    .behaviours = BEHAVIOURS,
    .log = &LOG,
    .pitfalls = &AIOKAFKA_PITFALLS,
    .entry_rules = &GENERIC_ENTRY_RULES,
    .driver = &GENERIC_DRIVER,
    .driver_rules = &(const Library){traits, read_entry, .has_event_loop = true, .has_patterns = true,
                                     .has_callbacks = true},
};
