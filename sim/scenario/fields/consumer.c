/* The keys of a consumer entry. A client family lists those that not every family takes. */
#include "scenario/fields/fields.h"
#include "scenario/scenario_limits.h"

const char *const COMMIT_MODES[] = {"auto", "sync", "async", "record", NULL};
const char *const RETRY_WAITS[] = {"sleep", "pause", "inline", NULL};
static const char *const RETRY_ENDS[] = {"skip", "stop", "rethrow", NULL};
static const char *const MATCHERS[] = {"client", "broker", NULL};
static const char *const HANDLER_KINDS[] = {"awaits", "blocks", "per_partition", NULL};
static const char *const UNLIMITED[] = {"unlimited", NULL};

const Field CONSUMER_FIELDS[] = {
    {"count", "Processes, named NAME-0, NAME-1, ... Without it, one that is named as the entry.", TAKES_WHOLE,
     1, LIMIT_CONSUMERS, .is_fixed = true},
    {"threads", "Consumers in each process. They start, pause and die together.", TAKES_WHOLE, 1,
     LIMIT_THREADS, "1", .is_fixed = true},
    {"start", "When it starts, or \"never\" if an event starts it.", TAKES_DURATION_OR_NEVER, .fallback = "0",
     .is_fixed = true},
    {"client",
     "A release of a client library or of one of its bindings. Numbers alone stand for the client that comes "
     "with Kafka.",
     TAKES_CLIENT, .fallback = "4.3"},
    {"framework",
     "The loop and the defaults of \"spring\" or \"connect\", with an optional release. By default the plain "
     "loop.",
     .takes = TAKES_FRAMEWORK},
    {"config", "The settings of the client and of its framework, by their own names.",
     .takes = TAKES_CLIENT_CONFIG},
    {"topics", "What it subscribes to. By default all.", .items = &(const Field){.takes = TAKES_TEXT}},
    {"pattern", "In place of \"topics\": a regular expression for their names, as in \"orders-.*\".",
     .takes = TAKES_TEXT},
    {"pattern_matched_by",
     "Who looks for topics that match. By default the client does, if it can under its protocol.",
     .words = MATCHERS},
    {"commit",
     "Automatically, or by the application after each batch or record. By default enable.auto.commit decides "
     "between auto and sync.",
     .words = COMMIT_MODES},
    {"processing",
     "The time for one record, or an object with that time for each topic, in which * stands for the rest.",
     TAKES_DISTRIBUTION, .fallback = "0", .by_topic = true},
    {"slow_records", "A share of the records takes another time.", .fields = SLOW_RECORDS_FIELDS},
    {"calls", "A dependency that it calls for each attempt at a record, before its own processing.",
     .takes = TAKES_TEXT},
    {"failure_share", "The chance that an attempt at a record fails.", TAKES_NUMBER, 0, 1, .fallback = "0"},
    {"retry", "What happens to a record that fails.", .fields = RETRY_FIELDS},
    {"batch_cost", "Added to every batch that is not empty.", TAKES_DISTRIBUTION, .fallback = "0"},
    {"on_assigned", "The time in the callback for assigned partitions.", TAKES_DISTRIBUTION, .fallback = "0"},
    {"on_revoked", "The time in the callback for revoked or lost partitions.", TAKES_DISTRIBUTION,
     .fallback = "0"},
    {"on_commit", "The time that a sink task of Connect takes to flush before a commit.", TAKES_DISTRIBUTION,
     .fallback = "0"},
    {"gc", "Stop-the-world pauses: one kind, or a list of kinds.", .most = LIMIT_GC_KINDS,
     .fields = GC_FIELDS, .items = &(const Field){.fields = GC_FIELDS}},
    {"workers", "A pool of threads that processes the records while the loop polls on.", TAKES_WHOLE, 0,
     LIMIT_WORKERS, "0", .fields = WORKERS_FIELDS},
    {"restart_after", "A fatal client error ends the process. It starts again this much later.",
     TAKES_DURATION_OR_NEVER, .fallback = "never"},
    {"leave_on_close",
     "Whether closing takes the member out of its group at once. By default a dynamic member leaves, and a "
     "static one keeps its place.",
     .takes = TAKES_FLAG},
    {"shutdown_timeout",
     "After SIGTERM the application waits this long for its consumers, and then exits without them. Under "
     "Spring the default is 30s, and under Connect 5s.",
     TAKES_DURATION_OR_NEVER, .fallback = "never", .is_fixed = true},
    {"autoscale", "KEDA's Kafka scaler, with the Kubernetes autoscaler.", .fields = AUTOSCALE_FIELDS,
     .is_fixed = true},
    {"faults", "Random crashes and pauses of each process.", .fields = FAULTS_FIELDS, .is_fixed = true},
    {"batch",
     "The most records that the application takes at once, for a client that has no setting for that.",
     TAKES_WHOLE, 1, LIMIT_BATCH, .fallback = "1"},
    {"rebalance_callback",
     "Whether the application has a rebalance callback, so that a rebalance waits for its next poll. It is "
     "for a client that can do without one. The default may depend on the binding.",
     TAKES_FLAG, .fallback = "true"},
    {"handler",
     "In an event loop, whether the work on a record awaits, as by default, or blocks the loop. In Go, "
     "whether each partition has a handler of its own.",
     .words = HANDLER_KINDS},
    {0},
};

const Field SLOW_RECORDS_FIELDS[] = {
    {"share", "The chance that a record is slow, drawn anew when it is read again.", TAKES_NUMBER, 0, 1,
     .required = true},
    {"takes", "The time for a slow record.", TAKES_DISTRIBUTION, .required = true},
    {0},
};

const Field RETRY_FIELDS[] = {
    {"attempts", "How many a record gets, the first included. Under Connect the default is unlimited.",
     TAKES_WHOLE, 1, INT32_MAX, "10", .words = UNLIMITED},
    {"backoff", "The wait after the first failure.", TAKES_DURATION, .fallback = "0"},
    {"multiplier", "Each later wait is this many times the one before.", TAKES_NUMBER, 1, 100,
     .fallback = "1"},
    {"max_backoff", "No wait is longer.", TAKES_DURATION_OR_NEVER, .fallback = "never"},
    {"wait",
     "The thread sleeps; or pauses its partitions and polls on; or sleeps inside the listener's call, with "
     "no poll between attempts. Under Connect the default is pause.",
     .fallback = "sleep", .words = RETRY_WAITS},
    {"exhausted",
     "After its last attempt the record is given up; or the consumer stops as for a fatal error; or, after "
     "inline retries, Spring's container gives it up and seeks.",
     .fallback = "skip", .words = RETRY_ENDS},
    {0},
};

const Field GC_FIELDS[] = {
    {"every", "From the end of one pause to the start of the next.", TAKES_DISTRIBUTION, .required = true},
    {"pause", "The length of a pause.", TAKES_DISTRIBUTION, .required = true},
    {0},
};

const Field WORKERS_FIELDS[] = {
    {"size", "Threads in the pool.", TAKES_WHOLE, 0, LIMIT_WORKERS, .required = true},
    {"queue", "When this many records wait, the loop pauses its partitions.", TAKES_WHOLE, 1, INT32_MAX,
     .fallback = "1000"},
    {0},
};

const Field FAULTS_FIELDS[] = {
    {"crash", "The process is killed, and starts again.", .fields = CRASH_FAULT_FIELDS},
    {"pause", "The whole process freezes.", .fields = PAUSE_FAULT_FIELDS},
    {0},
};

const Field CRASH_FAULT_FIELDS[] = {
    {"every", "The mean time between one process's crashes.", TAKES_DURATION, .required = true},
    {"down", "The time until it starts again.", TAKES_DISTRIBUTION, .required = true},
    {0},
};

const Field PAUSE_FAULT_FIELDS[] = {
    {"every", "The mean time between one process's pauses.", TAKES_DURATION, .required = true},
    {"for", "The length of a pause.", TAKES_DISTRIBUTION, .required = true},
    {0},
};
