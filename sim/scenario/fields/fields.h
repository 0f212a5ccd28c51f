/* Each key of a scenario is one row of these tables. The reader and --set take its type, bounds and default
 * from there, and so does the JSON Schema. */
#pragma once

#include "engine/failure.h"
#include "scenario/scenario.h"

/* The type of a key's value. Each from TAKES_DURATION on is a definition of its own in the JSON Schema. */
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
    TAKES_FRAMEWORK,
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

/* One key. A table of them ends with a row of zeros. Besides what `takes` names, the value may be any of the
 * four things that `words`, `fields`, `items` and `named` describe. */
typedef struct Field {
    const char *key;
    const char *help;
    Takes takes;
    double least; /* of a number, or else of the items of a list; no bounds if `most` is 0 */
    double most;
    const char *fallback;       /* the default, as --set would write it */
    const char *const *words;   /* one of these words */
    const struct Field *fields; /* an object with these keys */
    const struct Field *items;  /* a list of such values */
    const struct Field *named;  /* an object of such values, under names that the user chooses */
    bool required;
    bool one_of;   /* exactly one of the table's fields that say so is given */
    bool by_topic; /* it may also be an object with such a value for each topic */
    bool is_fixed; /* an event's "set" cannot change it */
} Field;

/* One kind of event or distribution. */
typedef struct FieldSet {
    const char *help;
    const Field *fields;
} FieldSet;

extern const Field SCENARIO_FIELDS[], BOUND_FIELDS[], CLUSTER_FIELDS[], DEPENDENCY_FIELDS[];
extern const Field TOPIC_FIELDS[], POISON_FIELDS[], WEIGHTS_FIELDS[], CURVE_FIELDS[], DAILY_FIELDS[],
    BURST_FIELDS[];
extern const Field CONSUMER_FIELDS[], SLOW_RECORDS_FIELDS[], RETRY_FIELDS[], GC_FIELDS[], WORKERS_FIELDS[];
extern const Field AUTOSCALE_FIELDS[], FAULTS_FIELDS[], CRASH_FAULT_FIELDS[], PAUSE_FAULT_FIELDS[];
extern const char *const COMMIT_MODES[], *const RETRY_WAITS[], *const SHUTDOWNS[];

/* The keys of a curve that say how its CSV is to be read. They are used up when the file is loaded. */
extern const char *const RATE_FILE_KEYS[];

/* The values of "times" and of "decimal". Each list begins with the names of a cell's two Readings, in their
 * order. */
extern const char *const RATE_FILE_TIMES[], *const RATE_FILE_DECIMALS[];

extern const FieldSet EVENT_FORMS[EVENT_KIND_COUNT];

/* These two lists have the same order. The last kind, "percentiles", also takes any key that matches
 * PERCENTILE_PATTERN. */
extern const char *const DISTRIBUTION_NAMES[];
extern const FieldSet DISTRIBUTION_FORMS[];
#define PERCENTILE_PATTERN "^p(100|\\d\\d?(\\.\\d+)?|999+)$"

/* NULL if the table has no such key. */
const Field *fields_find(const Field *fields, const char *key);
bool fields_have(const Field *fields, const char *key);

/* Whether the key is a framework's name for an entry's "threads", such as Spring's listener.concurrency. */
bool fields_key_means_threads(const char *key);

/* Offers each key of the table as what a mistyped one may have meant. */
void fields_offer(const Field *fields, Nearest *nearest);

/* The row of an object's member, or of a list's item if `key` is NULL or no member. The result is NULL if
 * there is no such row, or if `container` is NULL. */
const Field *field_inside(const Field *container, const char *key);

/* `key` is written as for --set. The result is NULL for a Kafka setting, which has no row. */
const Field *field_of_key(const char *key);

/* Both take a key as --set does. A Kafka setting's numbers are whole, and are durations if its name ends in
 * ".ms". A framework's setting has the type of its row. */
bool key_takes_whole_numbers(const char *key);
bool key_takes_durations(const char *key);
