/* What the values of a CSV are, by the words of its header or of the key "unit". */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* An amount of data: B, kB, MiB, bytes, Mbit, Mb. */
#define SIZE_PATTERN "(?:[kKMGT]i?)?(?:B|[Bb]ytes?|bits?|b)"

typedef enum UnitKind {
    UNIT_UNNAMED,    /* the words name no unit, as when they are a topic's name */
    UNIT_RATE,       /* each value holds at its moment */
    UNIT_COUNT,      /* each value is what came in the bucket that begins at its moment */
    UNIT_COUNTER,    /* each value is all that has come so far */
    UNIT_UNCLEAR,    /* the words fit more than one of these */
    UNIT_NO_TRAFFIC, /* the values are a lag, a latency or the like */
} UnitKind;

typedef struct RateUnit {
    UnitKind kind;
    Micros period;   /* what a rate is "per", or the length of a bucket; 0 if the words do not say */
    double multiple; /* the records or bytes that a value of 1 stands for */
    bool is_bytes;
    bool rests_on_a_name;   /* the words that give the unit may be only part of a topic's name */
    bool may_be_estimated;  /* a count that the query works out, and that so may have fractions */
    bool needs_its_step;    /* the period is certain only if the rows are that far apart */
    bool speaks_of_records; /* the heading is like "Incoming Messages", and so is no topic's name */
} RateUnit;

/* `name` is a column's heading: words, a metric's name, or a query of Prometheus or Datadog. */
RateUnit rate_unit_of_name(const char *name);

/* Reads the value of the key "unit", such as "per minute", "MB/s", "per row" or "counter". */
bool rate_unit_parse(const char *text, RateUnit *unit);

/* What the heading of a column of times says of its step, as "elapsed (s)" or "@timestamp per 5 minutes" do;
 * or 0. */
Micros rate_unit_of_times(const char *name);

/* The length of a unit of time, such as "s", "min" or "Stunde". The word must name one. */
Micros rate_unit_length(const char *word);

/* The bytes in one unit of data. `size` must match SIZE_PATTERN. */
double rate_unit_bytes(const char *size);
