/* The descriptor of the Java client. */
#include "model/client/java/family.h"

const AssignorTable JAVA_ASSIGNORS = {
    .rows =
        {
            [ASSIGNOR_RANGE] = {"RangeAssignor", 0},
            [ASSIGNOR_ROUND_ROBIN] = {"RoundRobinAssignor", 0},
            [ASSIGNOR_STICKY] = {"StickyAssignor", VERSION(0, 11, 0)},
            [ASSIGNOR_COOPERATIVE_STICKY] = {"CooperativeStickyAssignor", VERSION(2, 4, 0)},
        },
    .package = ASSIGNOR_PACKAGE,
};

const ClientFamily JAVA_FAMILY = {
    .id = "java",
    .name = "the Java client",
    .versions = &KAFKA_VERSIONS,
    .example_version = "3.9",
    .brokers = {.oldest_served_by_4 = VERSION(2, 1, 0),
                .drops_old_since = VERSION(4, 0, 0),
                .oldest_kept = VERSION(2, 1, 0),
                .speaks_to_older_since = VERSION(0, 10, 2)},
    .settings = &JAVA_SETTINGS,
    .assignors = &JAVA_ASSIGNORS,
    .wire = {VERSION(2, 4, 0), VERSION(2, 4, 0), SHORT_IS_FATAL},
    .batch_key = "max.poll.records",
    .behaviours = JAVA_BEHAVIOURS,
    .own_behaviours = JAVA_OWN_BEHAVIOURS,
    .log = &JAVA_LOG,
    .files = {.text_pattern = "org\\.apache\\.kafka\\.|sasl\\.jaas\\.config",
              .assignor_rule = "the full names of assignor classes, with commas between them",
              .has_escapes = true},
    .pitfalls = &JAVA_PITFALLS,
    .entry_rules = &JAVA_ENTRY_RULES,
    .driver = &JAVA_DRIVER,
};
