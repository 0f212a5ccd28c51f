#include "study/calibrate/measured.h"

#include "engine/failure.h"
#include "engine/units.h"
#include "scenario/rates/points.h"
#include "scenario/rates/prometheus.h"

#include <math.h>
#include <string.h>

#define FORMING (15 * SECOND)

/* A consumed rate jumps with each batch, so it is compared as a mean over stretches. */
#define SHORTEST_STRETCH (10 * SECOND)
enum { FEWEST_ROWS = 5, MOST_STRETCHES = 40 };

Measured measured_new(void)
{
    Measured measured = {0};
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        measured.points[gauge] = g_array_new(FALSE, FALSE, sizeof(Measurement));
    return measured;
}

void measured_clear(Measured *measured)
{
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        g_array_unref(measured->points[gauge]);
        g_free(measured->read_as[gauge]);
    }
}

/* Returns a new array with a Measurement for each row. */
static GArray *read_rows(const char *text, RateOptions options, RatePoints *points, GError **error)
{
    g_autofree char *csv = NULL;
    bool are_parts = false;
    if (text[strspn(text, " \t\r\n")] == '{' && (csv = prometheus_as_csv(text, &are_parts, error)) == NULL)
        return NULL;
    if (are_parts && options.column == NULL)
        options.column = "*";
    if (!rate_points_read(csv != NULL ? csv : text, &options, points, error))
        return NULL;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Measurement));
    g_autoptr(GArray) read = rate_points_as_array(points);
    for (guint i = 0; i < read->len; i++) {
        const RatePoint point = g_array_index(read, RatePoint, i);
        const Measurement row = {point.at, point.at, point.value};
        g_array_append_val(rows, row);
    }
    return rows;
}

bool measured_read_lag(Measured *measured, const char *text, RateOptions options, Micros warmup,
                       GError **error)
{
    g_auto(RatePoints) points = {0};
    options.is_lag = true;
    g_autoptr(GArray) rows = read_rows(text, options, &points, error);
    if (rows == NULL)
        return false;
    if (rows->len < FEWEST_ROWS)
        return refuse(error, "it has %u row%s of lag, and a fit needs at least %d", rows->len,
                      rows->len == 1 ? "" : "s", FEWEST_ROWS);
    const Measurement *all = &g_array_index(rows, Measurement, 0);
    measured->origin = points.origin;
    measured->first_lag = all[0].value;
    measured->end = all[rows->len - 1].to;
    measured->start = MIN(MAX(warmup, FORMING), measured->end / 4);
    measured->read_as[GAUGE_LAG] = g_steal_pointer(&points.read_as);
    guint first = 0;
    while (all[first].to < measured->start)
        first++;
    const guint count = MIN(rows->len - first, MOST_MEASUREMENTS);
    for (guint i = 0; i < count; i++)
        g_array_append_val(measured->points[GAUGE_LAG],
                           all[first + (i + 1) * (rows->len - first) / count - 1]);
    return true;
}

/* The records between two rows. A step's value holds until the next row, and others are joined by a line. */
static double records_between(const Measurement *row, bool are_steps)
{
    return (are_steps ? row[0].value : (row[0].value + row[1].value) / 2) *
           micros_to_seconds(row[1].to - row[0].to);
}

bool measured_read_consumed(Measured *measured, const char *text, RateOptions options, GError **error)
{
    g_assert(measured->points[GAUGE_LAG]->len > 0);
    g_auto(RatePoints) points = {0};
    g_autoptr(GArray) rows = read_rows(text, options, &points, error);
    if (rows == NULL)
        return false;
    const Micros shift =
        micros_round(fabs(points.origin - measured->origin)) * (points.origin < measured->origin ? -1 : 1);
    const Micros length = MAX(measured->end / MOST_STRETCHES, SHORTEST_STRETCH);
    Measurement stretch = {-1, -1, 0};
    for (guint i = 0; i + 1 < rows->len; i++) {
        const Measurement *row = &g_array_index(rows, Measurement, i);
        if (row[0].to + shift < measured->start || row[1].to + shift > measured->end)
            continue;
        stretch = (Measurement){stretch.from >= 0 ? stretch.from : row[0].to + shift, row[1].to + shift,
                                stretch.value + records_between(row, points.are_steps)};
        if (stretch.to - stretch.from < length)
            continue;
        stretch.value /= micros_to_seconds(stretch.to - stretch.from);
        g_array_append_val(measured->points[GAUGE_CONSUMED], stretch);
        stretch = (Measurement){-1, -1, 0};
    }
    measured->read_as[GAUGE_CONSUMED] = g_steal_pointer(&points.read_as);
    return measured->points[GAUGE_CONSUMED]->len > 0 ||
           refuse(
               error,
               "its rows do not cover %s of the lag's time; export both for the same time, in one time zone",
               units_readable(length).text);
}

double measured_size(const Measured *measured, Gauge gauge)
{
    double squares = 0;
    for (guint i = 0; i < measured->points[gauge]->len; i++)
        squares += pow(measured_at(measured, gauge, i)->value, 2) / measured->points[gauge]->len;
    return fmax(sqrt(squares), 1);
}
