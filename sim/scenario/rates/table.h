/* A CSV of measured traffic, sorted into series. A wide table has a column for each series, and a long one
 * has labels that say which series a row belongs to.
 *
 * Such a file comes with no description, so it is worked out in stages, and refused wherever two meanings
 * remain. The layout is found first (layout.h). The rows are then read into the series that are wanted
 * (rows.h, choice.h), and each cell keeps both of its possible readings. Whole columns decide between those
 * (settle.h). Last, the unit is worked out (unit.h, series.h), and the series become the points of one curve
 * (points.h). */
#pragma once

#include "scenario/rates/cells.h"
#include "scenario/rates/layout.h"
#include "scenario/rates/times.h"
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
    bool is_lag; /* the values are a number of records that wait, and no rate */
} RateOptions;

typedef struct RateSample {
    int line;
    bool is_gap;
    Readings time;
    RateValue value;
} RateSample;

typedef struct RateSeries {
    guint column;
    GPtrArray *row;  /* its first row, for the labels; NULL in a wide table */
    GArray *samples; /* in the file's order */
    char *bad_value; /* the first value that could not be read, as a message; it matters only once chosen */
} RateSeries;

typedef struct RateTable {
    RateLayout layout;
    GPtrArray *series;  /* of RateSeries; once the table is read, only the chosen ones */
    TimeForm time_form; /* of the first row */
    Readings earliest;  /* of all rows, so that the series of one file stay in step */
} RateTable;

static inline RateSample *series_sample(const RateSeries *series, guint index)
{
    return &g_array_index(series->samples, RateSample, index);
}

/* Both give the first reading, which is the right one once the table is settled. */
static inline double *sample_value(RateSample *sample)
{
    return &sample->value.number.as[0];
}

static inline Micros sample_time(const RateSample *sample)
{
    return (Micros)sample->time.as[0];
}
