/* What a scenario may ask for. Each is far above real use, and past it a scenario is refused at once. */
#pragma once

#include "engine/micros.h"

enum {
    LIMIT_FILE_BYTES = 4 << 20,
    LIMIT_JSON_DEPTH = 64,
    LIMIT_JSON_VALUES = 400000,
    LIMIT_NAME_LENGTH = 249, /* Kafka's, for a topic */
    LIMIT_BROKERS = 100,
    LIMIT_TOPICS = 10000,
    LIMIT_TOPIC_GROWTHS = 20,
    LIMIT_PATTERN_LENGTH = 1000,
    LIMIT_CURVE_POINTS = 1000000, /* of all topics, with repeats written out */
    LIMIT_CSV_ROWS = 50000,       /* of all topics: written into a scenario, they must fit its file */
    LIMIT_CSV_BYTES = 16 << 20,
    LIMIT_CSV_COLUMNS = 2000,
    LIMIT_BURSTS = 100,
    LIMIT_GROUPS = 1000,
    LIMIT_CONSUMERS = 50000,
    LIMIT_ENTRIES = 10000,         /* an event's own "set" counts as one */
    LIMIT_SUBSCRIPTIONS = 1000000, /* their topics, summed */
    LIMIT_PARTITIONS = 1000000,    /* also summed over the groups that read them */
    LIMIT_THREADS = 1000,
    LIMIT_WORKERS = 10000,
    LIMIT_BATCH = 1000000, /* that of the Python binding's consume() */
    LIMIT_ZIPF = 10,
    LIMIT_GC_KINDS = 8,
    LIMIT_DEPENDENCIES = 100,
    LIMIT_CONCURRENCY = 100000,
    LIMIT_EVENTS = 50000,
    LIMIT_MARKS = 5000, /* the values under "assumed" */
};

#define LIMIT_DURATION (366 * DAY)
#define LIMIT_RECORDS 1e13
#define LIMIT_SEED 999999999999999 /* the most that a JSON number carries exactly */
