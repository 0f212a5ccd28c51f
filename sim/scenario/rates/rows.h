/* The rows of a CSV of measured traffic, sorted into series. A wide table has a column for each series, and a
 * long one has labels that say which series a row belongs to. */
#pragma once

#include "scenario/rates/layout.h"
#include "scenario/rates/unit.h"

/* What the scenario says of the file. */
typedef struct RateOptions {
    const char *column;   /* names the series, or with * and ? several to add up; NULL where there is one */
    const RateUnit *unit; /* NULL leaves it to the file */
    Micros time_unit;     /* of bare numbers; 0 leaves it to the file */
    int date_reading;     /* which of the Readings holds; -1 leaves it to the file */
    int decimal_reading;  /* which of the Readings holds; -1 leaves it to the file */
    double record_bytes;  /* 0 where the topic does not state it */
    const char *file_name;
} RateOptions;

typedef struct RateSample {
    int line;
    bool is_gap;
    Readings time;
    RateValue value;
} RateSample;

typedef struct RateSeries {
    guint column;
    GPtrArray *row;  /* its first, for the labels; NULL in a wide table */
    GArray *samples; /* in the file's order */
    char *fault;     /* the first value that could not be read, as a message; it matters only once chosen */
} RateSeries;

typedef struct RateTable {
    RateLayout layout;
    GPtrArray *series;  /* those that were chosen */
    TimeForm time_form; /* of the first row */
    Readings earliest;  /* of all rows, so that the series of one file stay in step */
} RateTable;

/* `text` is UTF-8. Errors name the line. The table is to be cleared, also after one. */
bool rate_table_read(const char *text, const RateOptions *options, RateTable *table, GError **error);
void rate_table_clear(RateTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RateTable, rate_table_clear)

/* Keeps the series that `wanted` names, which may be NULL. */
bool rate_table_choose(RateTable *table, const char *wanted, GError **error);

/* Decides between the Readings of times and values by their whole columns, and leaves the right one first.
 * Times then count from the earliest row, and each series is in their order. `assumes_thousands` is set if
 * only the separator showed that a comma parts thousands. */
bool rate_table_settle(RateTable *table, const RateOptions *options, bool *assumes_thousands, GError **error);

static inline RateSample *series_sample(const RateSeries *series, guint index)
{
    return &g_array_index(series->samples, RateSample, index);
}
