/* The series of a run's timeline as CSV. New columns go at the end, since scripts count on the places of the
 * others. */
#include "report/run/summary.h"

#include <math.h>

static void append_count_range(GString *csv, CountRange range)
{
    g_string_append_printf(csv, ",%.0f,%.0f", (double)range.least, (double)range.most);
}

static void append_latency(GString *csv, double latency_s)
{
    g_string_append_c(csv, ',');
    if (!isnan(latency_s))
        g_string_append_printf(csv, "%.15g", latency_s);
}

static void append_point(GString *csv, const SeriesPoint *point)
{
    g_string_append_printf(csv, "%.15g,%.0f,%.0f,%.0f,%.0f,%d,%d,%d", micros_to_seconds(point->at),
                           (double)point->produced, (double)point->processed, (double)point->unprocessed,
                           (double)point->lag, point->unowned, point->overlapping, point->pods);
    append_count_range(csv, point->step.lag);
    append_count_range(csv, point->step.pods);
    append_count_range(csv, point->step.unprocessed);
    append_count_range(csv, point->step.unowned);
    append_count_range(csv, point->step.overlapping);
    append_latency(csv, point->latency.p50_s);
    append_latency(csv, point->latency.p99_s);
    append_latency(csv, point->latency.max_s);
}

char *summary_series_csv(const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    const Timeline *timeline = result->timeline;
    GString *csv = g_string_new(
        "time_s,produced,processed,unprocessed,lag,unowned_partitions,overlapping_partitions,pods,"
        "lag_min,lag_max,pods_min,pods_max,unprocessed_min,unprocessed_max,unowned_partitions_min,"
        "unowned_partitions_max,overlapping_partitions_min,overlapping_partitions_max,"
        "latency_p50_s,latency_p99_s,latency_max_s");
    for (int topic = 0; topic < lineup->topic_count; topic++)
        g_string_append_printf(csv, ",lag_of_%s", lineup->topics[topic].name);
    g_string_append(csv, lineup->clock.known ? ",clock\n" : "\n");
    for (int row = 0; row < (int)timeline->series->len; row++) {
        const SeriesPoint *point = &g_array_index(timeline->series, SeriesPoint, row);
        append_point(csv, point);
        for (int topic = 0; topic < lineup->topic_count; topic++)
            g_string_append_printf(csv, ",%.0f", (double)*timeline_topic_lag(timeline, row, topic));
        if (lineup->clock.known)
            g_string_append_printf(csv, ",%s",
                                   wall_clock_has_date(lineup->clock)
                                       ? wall_clock_in_full(lineup->clock, point->at, 3).text
                                       : wall_clock_time_of_day(lineup->clock, point->at, 3).text);
        g_string_append_c(csv, '\n');
    }
    return g_string_free(csv, FALSE);
}
