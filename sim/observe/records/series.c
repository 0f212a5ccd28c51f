/* The time series. Each point also has the least and the most of the step that it ends, since a step of a
 * long run can hold many rises and falls. */
#include "observe/internal.h"
#include "observe/records/swings.h"

static void include_counts(Observer *observer)
{
    count_range_include(&observer->step.unowned, observer->unowned);
    count_range_include(&observer->step.overlapping, observer->overlapping);
    count_range_include(&observer->step.pods, observer->pod_count);
}

/* A count that lasts no time, between two events of one moment, is left out. */
void series_note_counts(Observer *observer, Micros now)
{
    if (now > observer->step_changed_at)
        include_counts(observer);
    observer->step_changed_at = now;
}

void series_add_point(Observer *observer, SeriesPoint point)
{
    GArray *series = observer->result->series;
    point.unowned = observer->unowned;
    point.overlapping = observer->overlapping;
    point.pods = observer->pod_count;
    const SeriesStep next = {.lag = {point.lag, point.lag},
                             .unprocessed = {point.unprocessed, point.unprocessed},
                             .unowned = {point.unowned, point.unowned},
                             .overlapping = {point.overlapping, point.overlapping},
                             .pods = {point.pods, point.pods}};
    include_counts(observer);
    if (series->len > 0)
        lag_end_step(observer, &g_array_index(series, SeriesPoint, series->len - 1), &point);
    point.step = series->len > 0 ? observer->step : next;
    g_array_append_val(series, point);
    observer->step = next;
    observer->step_changed_at = point.at;
}
