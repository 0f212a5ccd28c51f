/* A consumer entry. */
#include "scenario/fields.h"
#include "scenario/scenario_limits.h"

const char *const COMMIT_MODES[] = {"auto", "sync", "async", "record", NULL};

const Field CONSUMER_FIELDS[] = {
    {"count", "Processes, named NAME-0, NAME-1, ... Without it, one that is named as the entry.", TAKES_WHOLE,
     1, LIMIT_CONSUMERS, .is_fixed = true},
    {"threads", "Consumers in each process. They start, pause and die together.", TAKES_WHOLE, 1,
     LIMIT_THREADS, "1", .is_fixed = true},
    {"start", "When it starts, or \"never\" if an event starts it.", TAKES_DURATION_OR_NEVER, .fallback = "0",
     .is_fixed = true},
    {"client", "A release of the Java client, or of librdkafka.", TAKES_CLIENT, .fallback = "4.3"},
    {"config", "The client's settings, by its own names.", .takes = TAKES_CLIENT_CONFIG},
    {"topics", "What it subscribes to. By default all.", .items = &(const Field){.takes = TAKES_TEXT}},
    {"commit",
     "Automatically, or by the application after each batch or record. By default enable.auto.commit decides "
     "between auto and sync.",
     .words = COMMIT_MODES},
    {"processing", "The time for one record.", TAKES_DISTRIBUTION, .fallback = "0"},
    {"slow_records", "A share of the records takes another time.", .fields = SLOW_RECORDS_FIELDS},
    {"batch_cost", "Added to every batch that is not empty.", TAKES_DISTRIBUTION, .fallback = "0"},
    {"on_assigned", "The time in the callback for assigned partitions.", TAKES_DISTRIBUTION, .fallback = "0"},
    {"on_revoked", "The time in the callback for revoked or lost partitions.", TAKES_DISTRIBUTION,
     .fallback = "0"},
    {"gc", "Stop-the-world pauses: one kind, or a list of kinds.", .most = LIMIT_GC_KINDS,
     .fields = GC_FIELDS, .items = &(const Field){.fields = GC_FIELDS}},
    {"workers", "A pool of threads that processes the records while the loop polls on.", TAKES_WHOLE, 0,
     LIMIT_WORKERS, "0", .fields = WORKERS_FIELDS},
    {"restart_after", "A fatal client error ends the process. It starts again this much later.",
     TAKES_DURATION_OR_NEVER, .fallback = "never"},
    {"autoscale", "KEDA's Kafka scaler, with the Kubernetes autoscaler.", .fields = AUTOSCALE_FIELDS,
     .is_fixed = true},
    {"faults", "Random crashes and pauses of each process.", .fields = FAULTS_FIELDS, .is_fixed = true},
    {"batch", "librdkafka only: the most records that the application takes at once.", TAKES_WHOLE, 1,
     LIMIT_BATCH, .fallback = "1"},
    {"rebalance_callback",
     "librdkafka only: the application has one, so a rebalance waits for its next poll.", TAKES_FLAG,
     .fallback = "true"},
    {0},
};

const Field SLOW_RECORDS_FIELDS[] = {
    {"share", "The chance that a record is slow, drawn anew when it is read again.", TAKES_NUMBER, 0, 1,
     .required = true},
    {"takes", "The time for a slow record.", TAKES_DISTRIBUTION, .required = true},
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

const Field AUTOSCALE_FIELDS[] = {
    {"min", "minReplicaCount", TAKES_WHOLE, 0, LIMIT_CONSUMERS, .fallback = "0"},
    {"max", "maxReplicaCount", TAKES_WHOLE, 1, LIMIT_CONSUMERS, .fallback = "100"},
    {"lag_threshold", "lagThreshold: the lag that one pod stands for.", TAKES_WHOLE, 1, LIMIT_RECORDS,
     .fallback = "10"},
    {"activation_lag", "activationLagThreshold: above it, a group of no pods gets some.", TAKES_WHOLE, 0,
     LIMIT_RECORDS, .fallback = "0"},
    {"period", "The autoscaler's sync period.", TAKES_DURATION, .fallback = "15s"},
    {"polling", "pollingInterval", TAKES_DURATION, .fallback = "30s"},
    {"cooldown", "cooldownPeriod: the quiet time before it goes to no pods.", TAKES_DURATION,
     .fallback = "5m"},
    {"tolerance", "No change while the lag is within this share of what the pods stand for.", TAKES_NUMBER, 0,
     1, .fallback = "0.1"},
    {"scale_up_window", "stabilizationWindowSeconds of scaleUp.", TAKES_DURATION, .fallback = "0"},
    {"scale_down_window", "stabilizationWindowSeconds of scaleDown.", TAKES_DURATION, .fallback = "5m"},
    {"allow_idle", "allowIdleConsumers: there may be more pods than partitions.", TAKES_FLAG,
     .fallback = "false"},
    POD_FIELDS,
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
