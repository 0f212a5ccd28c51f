/* The keys of a scenario's top level, of its cluster and of a bound under "expect". */
#include "scenario/fields/fields.h"

#include "scenario/document.h"
#include "scenario/scenario_limits.h"

const Field SCENARIO_FIELDS[] = {
    {"$schema", "For editors: the path of this schema. rebalsim ignores it.", .takes = TAKES_TEXT},
    {"format", "The version of this format. It also fixes the default releases.", TAKES_WHOLE, 1,
     SCENARIO_FORMAT, .fallback = "1"},
    {"name", "For reports. By default the file's name.", .takes = TAKES_TEXT},
    {"description", "What the scenario shows.", .takes = TAKES_TEXT},
    {"symptoms", "What one would see in production.", .items = &(const Field){.takes = TAKES_TEXT}},
    {"duration", "How long the run lasts.", TAKES_DURATION, .required = true},
    {"warmup", "This first stretch, in which the group forms, is left out of the metrics and the story.",
     TAKES_DURATION, .fallback = "0"},
    {"start_time", "When the run begins, as in 2026-03-01 14:00. Its times are then given by the clock.",
     .takes = TAKES_TEXT},
    {"deadline", "A record is late if it takes longer from its arrival, or is lost or given up.",
     .takes = TAKES_DURATION},
    {"budget_window", "late_share_max is the greatest share of late records in any window of this length.",
     .takes = TAKES_DURATION},
    {"seed", "Decides all that is random.", TAKES_WHOLE, 0, LIMIT_SEED, .fallback = "1"},
    {"cluster", "The brokers and the network.", .fields = CLUSTER_FIELDS},
    {"topics", "The topics, by name.", .named = &(const Field){.fields = TOPIC_FIELDS}, .required = true},
    {"dependencies", "What consumers share outside Kafka, such as a database, by name.",
     .named = &(const Field){.fields = DEPENDENCY_FIELDS}},
    {"consumers", "Each kind of consumer process, by name.", .named = &(const Field){.takes = TAKES_CONSUMER},
     .required = true},
    {"events", "What is done to the group, and when.", .most = LIMIT_EVENTS,
     .items = &(const Field){.takes = TAKES_EVENT}},
    {"expect", "For each metric a value, a range, or null for \"has no value\". If one fails, run exits 1.",
     .takes = TAKES_EXPECT},
    {"assumed", "Values that were guessed, by their paths. A warning names those that still stand.",
     .takes = TAKES_MARKS},
    {0},
};

const Field BOUND_FIELDS[] = {
    {"min", .help = "The least value that passes."},
    {"max", .help = "The greatest value that passes."},
    {0},
};

static const char *const JITTERS[] = {"typical", NULL};

const Field CLUSTER_FIELDS[] = {
    {"brokers", "How many there are.", TAKES_WHOLE, 1, LIMIT_BROKERS, .fallback = "1"},
    {"version", "The brokers' release. By default the newest that serves every client.",
     .takes = TAKES_BROKER_RELEASE},
    {"latency", "One way, between any two machines.", TAKES_DURATION, .fallback = "1ms"},
    {"jitter", "The timing noise of real clients and brokers: typical, or 0 for none.", TAKES_WHOLE,
     .fallback = "0", .words = JITTERS},
    {"coordinator_load", "How long a new coordinator takes to load its groups.", TAKES_DURATION,
     .fallback = "10ms"},
    {"config", "Broker settings, by Kafka's names.", .takes = TAKES_BROKER_CONFIG},
    {0},
};

const Field DEPENDENCY_FIELDS[] = {
    {"concurrency", "The calls that it serves at once. Any others wait, and are served in their order.",
     TAKES_WHOLE, 1, LIMIT_CONCURRENCY, .required = true},
    {"takes", "The time in which it serves one call.", TAKES_DISTRIBUTION, .required = true},
    {"timeout", "A call that has waited this long for its turn fails, as in a pool of connections.",
     TAKES_DURATION_OR_NEVER, .fallback = "never"},
    {0},
};
