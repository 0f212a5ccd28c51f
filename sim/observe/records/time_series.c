#include "observe/records/time_series.h"

#include <math.h>

/* A trend is read from the last of this many equal parts of the run. */
enum { TREND_PARTS = 8 };

static void take_counts(TimeSeries *series)
{
    const Observer *observer = series->books->observer;
    series->unowned = observer->ownership.unowned;
    series->overlapping = observer->ownership.overlapping;
    series->pods = observer->operations.pod_count;
}

void time_series_init(TimeSeries *series, Books *books, Lag *lag)
{
    *series = (TimeSeries){.books = books, .lag = lag};
    take_counts(series);
}

static void include_counts(const TimeSeries *series)
{
    SeriesStep *step = &series->books->step;
    count_range_include(&step->unowned, series->unowned);
    count_range_include(&step->overlapping, series->overlapping);
    count_range_include(&step->pods, series->pods);
}

/* A count that lasts no time, between two events of one moment, is left out. */
void time_series_note_counts(TimeSeries *series, Micros now)
{
    if (now > series->changed_at)
        include_counts(series);
    series->changed_at = now;
    take_counts(series);
}

void time_series_add_point(TimeSeries *series, SeriesPoint point)
{
    GArray *points = series->books->result->series;
    point.unowned = series->unowned;
    point.overlapping = series->overlapping;
    point.pods = series->pods;
    const SeriesStep next = {.lag = {point.lag, point.lag},
                             .unprocessed = {point.unprocessed, point.unprocessed},
                             .unowned = {point.unowned, point.unowned},
                             .overlapping = {point.overlapping, point.overlapping},
                             .pods = {point.pods, point.pods}};
    include_counts(series);
    if (points->len > 0)
        lag_end_step(series->lag, &g_array_index(points, SeriesPoint, points->len - 1), &point);
    point.step = points->len > 0 ? series->books->step : next;
    g_array_append_val(points, point);
    series->books->step = next;
    series->changed_at = point.at;
}

/* The point with the fewest waiting records in one part of the run after its warm-up, or NULL. */
static const SeriesPoint *trough(const RunResult *result, int part)
{
    const Micros length = (result->lineup->duration - result->lineup->warmup) / TREND_PARTS;
    const Micros from = result->lineup->warmup + part * length;
    const SeriesPoint *lowest = NULL;
    for (guint i = 0; i < result->series->len; i++) {
        const SeriesPoint *point = &g_array_index(result->series, SeriesPoint, i);
        if (point->at > from && point->at <= from + length &&
            (lowest == NULL || point->unprocessed < lowest->unprocessed))
            lowest = point;
    }
    return lowest;
}

/* Troughs ignore a passing spike, and the rise must be beyond the chance swings of the arrivals. */
static bool troughs_rise(const RunResult *result)
{
    const SeriesPoint *first = trough(result, TREND_PARTS - 3);
    const SeriesPoint *second = trough(result, TREND_PARTS - 2);
    const SeriesPoint *third = trough(result, TREND_PARTS - 1);
    return first != NULL && second != NULL && third != NULL && first->unprocessed < second->unprocessed &&
           second->unprocessed < third->unprocessed &&
           (double)(third->unprocessed - first->unprocessed) >
               3 * sqrt((double)(third->produced - first->produced));
}

static bool backlog_falls(const GArray *points)
{
    if (points->len < 2)
        return false; /* the run was abandoned at its start */
    const SeriesPoint *last = &g_array_index(points, SeriesPoint, points->len - 1);
    const SeriesPoint *earlier = last - MAX(points->len / TREND_PARTS, 1);
    return (double)last->unprocessed < 0.98 * (double)earlier->step.unprocessed.least;
}

void time_series_finish(const TimeSeries *series)
{
    RunResult *result = series->books->result;
    result->accounts.backlog_rises = troughs_rise(result);
    result->accounts.backlog_falls = backlog_falls(result->series);
}
