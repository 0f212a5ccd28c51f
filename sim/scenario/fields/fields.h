/* Each key of a scenario is one row of these tables. The reader and --set take its type, bounds and default
 * from there, and so does the JSON Schema. */
#pragma once

#include "engine/failure.h"
#include "scenario/scenario.h"

/* From TAKES_DURATION on, each is a definition that the schema has once. */
typedef enum Takes {
    TAKES_ONLY_PARTS, /* nothing but what `words`, `fields`, `items` or `named` allow */
    TAKES_TEXT,
    TAKES_WHOLE,
    TAKES_NUMBER,
    TAKES_FLAG,
    TAKES_DURATION,
    TAKES_DURATION_OR_NEVER,
    TAKES_DISTRIBUTION,
    TAKES_SHARE,
    TAKES_POINT,
    TAKES_CLIENT,
    TAKES_BROKER_RELEASE,
    TAKES_BROKER_CONFIG,
    TAKES_CLIENT_CONFIG,
    TAKES_CONSUMER,
    TAKES_CONSUMER_CHANGE,
    TAKES_EVENT,
    TAKES_EXPECT,
    TAKES_MARKS,
    TAKES_COUNT,
} Takes;

/* A table ends with a row of zeros. */
typedef struct Field {
    const char *key;
    const char *help;
    Takes takes;
    double least; /* of a number, or else of the items of a list; no bounds if `most` is 0 */
    double most;
    const char *fallback;       /* the default, as --set would write it */
    const char *const *words;   /* it may be one of these */
    const struct Field *fields; /* or an object with these */
    const struct Field *items;  /* or a list of such */
    const struct Field *named;  /* or an object of such, under names that the user chooses */
    bool required;
    bool one_of;   /* exactly one of the table's fields that say so is given */
    bool is_fixed; /* an event's "set" cannot change it */
} Field;

/* One kind of event or distribution. */
typedef struct FieldSet {
    const char *help;
    const Field *fields;
} FieldSet;

extern const Field SCENARIO_FIELDS[], BOUND_FIELDS[], CLUSTER_FIELDS[];
extern const Field TOPIC_FIELDS[], POISON_FIELDS[], WEIGHTS_FIELDS[], CURVE_FIELDS[], DAILY_FIELDS[],
    BURST_FIELDS[];
extern const Field CONSUMER_FIELDS[], SLOW_RECORDS_FIELDS[], GC_FIELDS[], WORKERS_FIELDS[];
extern const Field AUTOSCALE_FIELDS[], FAULTS_FIELDS[], CRASH_FAULT_FIELDS[], PAUSE_FAULT_FIELDS[];
extern const char *const COMMIT_MODES[], *const SHUTDOWNS[];

extern const FieldSet EVENT_FORMS[EVENT_KIND_COUNT];

/* In the same order. The last, "percentiles", also takes any key that matches PERCENTILE_PATTERN. */
extern const char *const DISTRIBUTION_NAMES[];
extern const FieldSet DISTRIBUTION_FORMS[];
#define PERCENTILE_PATTERN "^p(100|\\d\\d?(\\.\\d+)?|999+)$"

const Field *fields_find(const Field *fields, const char *key);
bool fields_have(const Field *fields, const char *key);
void fields_offer(const Field *fields, Nearest *nearest);

/* The row of an object's member, or of a list's item if `key` is NULL or no member. NULL in, or no row, is
 * NULL. */
const Field *field_inside(const Field *container, const char *key);

/* These take a key as --set does. A Kafka setting has no row, and its numbers are whole. */
const Field *field_of_key(const char *key);
bool key_takes_whole_numbers(const char *key);
bool key_takes_durations(const char *key);

/* clang-format off */
#define POD_FIELDS                                                                                           \
    {"startup", "From a pod's creation until it subscribes.", TAKES_DISTRIBUTION, .fallback = "0"},          \
    {"grace", "From SIGTERM until SIGKILL.", TAKES_DURATION, .fallback = "30s"},                         \
    {"shutdown", "Whether the consumer is closed.", .fallback = "graceful", .words = SHUTDOWNS}
/* clang-format on */
