/* The keys of an entry's autoscaler. Defaults are those of KEDA and Kubernetes. */
#include "scenario/fields/pod.h"
#include "scenario/scenario_limits.h"

enum { MOST_TRIGGERS = 100, MOST_POLICIES = 20 };

static const char *const OFFSET_RESETS[] = {"latest", "earliest", NULL};
static const char *const METRIC_TYPES[] = {"average_value", "value", NULL};
static const char *const POLICY_CHOICES[] = {"max", "min", "disabled", NULL};

/* clang-format off */
#define TRIGGER_FIELDS                                                                                       \
    {"topics", "The trigger's topic: whose lag counts. By default all that the entry reads.",                \
     .items = &(const Field){.takes = TAKES_TEXT}},                                                          \
    {"lag_threshold", "lagThreshold: the lag that one pod stands for.", TAKES_WHOLE, 1, LIMIT_RECORDS,       \
     .fallback = "10"},                                                                                      \
    {"metric_type", "metricType: the threshold is a target for the lag of each pod, or for the whole lag.",  \
     .fallback = "average_value", .words = METRIC_TYPES},                                                    \
    {"activation_lag", "activationLagThreshold: above it, a group of no pods gets some.", TAKES_WHOLE, 0,    \
     LIMIT_RECORDS, .fallback = "0"},                                                                        \
    {"offset_reset",                                                                                         \
     "offsetResetPolicy: a partition without a commit has a lag of 1, or of all its records.",               \
     .fallback = "latest", .words = OFFSET_RESETS},                                                          \
    {"ignore_uncommitted", "scaleToZeroOnInvalidOffset: a partition without a commit has no lag.",           \
     TAKES_FLAG, .fallback = "false"},                                                                       \
    {"allow_idle", "allowIdleConsumers: the partitions do not cap the pods.", TAKES_FLAG,                    \
     .fallback = "false"},                                                                                   \
    {"limit_to_lagging", "limitToPartitionsWithLag: the partitions that have lag cap the pods.", TAKES_FLAG, \
     .fallback = "false"},                                                                                   \
    {"even_distribution",                                                                                    \
     "ensureEvenDistributionOfPartitions: it asks for sizes that divide the partitions.",                    \
     TAKES_FLAG, .fallback = "false"}
/* clang-format on */

static const Field TRIGGER[] = {TRIGGER_FIELDS, {0}};

static const Field POLICY[] = {
    {"pods", "The size may change by this many pods.", TAKES_WHOLE, 1, INT32_MAX, .one_of = true},
    {"percent", "The size may change by this percentage.", TAKES_WHOLE, 1, INT32_MAX, .one_of = true},
    {"period", "periodSeconds: the time in which it may do so.", TAKES_DURATION, .required = true},
    {0},
};

const Field AUTOSCALE_FIELDS[] = {
    {"min", "minReplicaCount", TAKES_WHOLE, 0, LIMIT_CONSUMERS, .fallback = "0"},
    {"max", "maxReplicaCount", TAKES_WHOLE, 1, LIMIT_CONSUMERS, .fallback = "100"},
    {"idle_at_zero", "idleReplicaCount: 0. Without lag there are no pods, though min is above 0.", TAKES_FLAG,
     .fallback = "false"},
    TRIGGER_FIELDS,
    {"more_triggers", "Further Kafka triggers. The one that asks for the most pods decides.",
     .most = MOST_TRIGGERS, .items = &(const Field){.fields = TRIGGER}},
    {"period", "The autoscaler's sync period.", TAKES_DURATION, .fallback = "15s"},
    {"polling", "pollingInterval", TAKES_DURATION, .fallback = "30s"},
    {"cooldown", "cooldownPeriod: the quiet time before it goes to no pods.", TAKES_DURATION,
     .fallback = "5m"},
    {"tolerance", "No change while the lag is within this share of what the pods stand for.", TAKES_NUMBER, 0,
     1, .fallback = "0.1"},
    {"behavior",
     "Whether the HPA has a behavior. By default it has one if a window, policy or select is given.",
     .takes = TAKES_FLAG},
    {"scale_up_window", "stabilizationWindowSeconds of scaleUp.", TAKES_DURATION, .fallback = "0"},
    {"scale_down_window", "stabilizationWindowSeconds of scaleDown.", TAKES_DURATION, .fallback = "5m"},
    {"scale_up_policies", "policies of scaleUp. By default 4 pods, or 100 percent, in 15s.", .least = 1,
     .most = MOST_POLICIES, .items = &(const Field){.fields = POLICY}},
    {"scale_down_policies", "policies of scaleDown. By default 100 percent in 15s.", .least = 1,
     .most = MOST_POLICIES, .items = &(const Field){.fields = POLICY}},
    {"scale_up_select", "selectPolicy of scaleUp.", .fallback = "max", .words = POLICY_CHOICES},
    {"scale_down_select", "selectPolicy of scaleDown.", .fallback = "max", .words = POLICY_CHOICES},
    POD_FIELDS,
    READINESS_FIELDS,
    {0},
};
