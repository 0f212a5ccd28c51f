/* The descriptor of librdkafka and of Confluent's bindings. */
#include "model/client/rdkafka/family.h"

/* These keys and values are librdkafka's alone. */
#define SIGNS_IN_A_FILE                                                                                      \
    "(?m)^[ \t]*+(metadata\\.broker\\.list|sasl\\.(username|password|mechanisms)|"                           \
    "ssl\\.(ca|certificate|key)\\.location|enable\\.(partition\\.eof|auto\\.offset\\.store)|"                \
    "queued\\.m|queue\\.buffering\\.|fetch\\.(wait\\.max|error\\.backoff|message\\.max)|"                    \
    "topic\\.metadata\\.|statistics\\.interval|api\\.version\\.|socket\\.(keepalive|nagle|timeout)|"         \
    "coordinator\\.query|"                                                                                   \
    "partition\\.assignment\\.strategy[ \t]*+=[ \t]*+(range|roundrobin|cooperative-sticky)\\b|"              \
    "auto\\.offset\\.reset[ \t]*+=[ \t]*+(smallest|largest|beginning|end|error)\\b)"

static const char *const SPELLINGS[BINDING_COUNT + 1] = {[BINDING_NONE] = "librdkafka",
                                                         [BINDING_PYTHON] = "confluent-kafka-python",
                                                         [BINDING_GO] = "confluent-kafka-go",
                                                         [BINDING_DOTNET] = "confluent-kafka-dotnet"};

static const Version LINES[] = {
    VERSION(1, 0, 1),  VERSION(1, 1, 0),
    VERSION(1, 2, 2),  VERSION(1, 3, 0),
    VERSION(1, 4, 4),  VERSION(1, 5, 3),
    VERSION(1, 6, 2),  VERSION(1, 7, 0),
    VERSION(1, 8, 2),  VERSION(1, 9, 2),
    VERSION(2, 0, 2),  VERSION(2, 1, 1),
    VERSION(2, 2, 1),  VERSION(2, 3, 0),
    VERSION(2, 4, 0),  VERSION(2, 5, 3),
    VERSION(2, 6, 1),  VERSION(2, 7, 0),
    VERSION(2, 8, 0),  VERSION(2, 10, 1),
    VERSION(2, 11, 1), VERSION(2, 12, 1),
    VERSION(2, 13, 2), VERSION(2, 14, 2),
    VERSION(2, 15, 0), 0,
};

static const VersionHistory VERSIONS = {LINES, .standard = VERSION(2, 15, 0)};

static const char *const ENTRY_KEYS[] = {"batch", "rebalance_callback", NULL};

/* It goes by the assignors' names on the wire. */
const AssignorTable RDKAFKA_ASSIGNORS = {
    .rows =
        {
            [ASSIGNOR_RANGE] = {"range", 0},
            [ASSIGNOR_ROUND_ROBIN] = {"roundrobin", 0},
            [ASSIGNOR_COOPERATIVE_STICKY] = {"cooperative-sticky", VERSION(1, 6, 0)},
        },
    .takes_repeats = true,
    .refuses_mixed_list = true,
};

const ClientFamily RDKAFKA_FAMILY = {
    .id = "librdkafka",
    .name = "librdkafka",
    .spellings = SPELLINGS,
    .versions = &VERSIONS,
    .example_version = "2.6",
    .line_of_bindings_alone = VERSION(2, 9, 0), /* it bundles librdkafka 2.8 */
    .brokers = {.oldest_served_by_4 = VERSION(1, 8, 2)},
    .settings = &RDKAFKA_SETTINGS,
    .assignors = &RDKAFKA_ASSIGNORS,
    .wire = {VERSION(1, 6, 0), VERSION(1, 6, 0), SHORT_IS_LEFT_OUT},
    .batch_key = "batch",
    .entry_keys = ENTRY_KEYS,
    .behaviours = RDKAFKA_BEHAVIOURS,
    .own_behaviours = RDKAFKA_OWN_BEHAVIOURS,
    .log = &RDKAFKA_LOG,
    .files = {.name_pattern = "(rdkafka|kcat|kafkacat)[^/]*$",
              .text_pattern = SIGNS_IN_A_FILE,
              .assignor_rule = "range, roundrobin or both, or cooperative-sticky alone",
              .reads_leading_digits = true,
              .takes_empty_instance_id = true},
    .pitfalls = &RDKAFKA_PITFALLS,
    .entry_rules = &RDKAFKA_ENTRY_RULES,
    .driver = &RDKAFKA_DRIVER,
};
