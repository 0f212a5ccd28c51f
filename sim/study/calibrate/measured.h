/* What was measured on the real group, thinned to the points at which a run is compared with it. */
#pragma once

#include "scenario/rates/table.h"

typedef enum Gauge { GAUGE_LAG, GAUGE_CONSUMED, GAUGE_COUNT } Gauge;

enum { MOST_MEASUREMENTS = 300 };

/* A lag holds at a moment, so its two times are the same. A consumed rate is the mean between them. */
typedef struct Measurement {
    Micros from;
    Micros to;
    double value;
} Measurement;

typedef struct Measured {
    GArray *points[GAUGE_COUNT]; /* of Measurement; empty for a gauge that was not given */
    char *read_as[GAUGE_COUNT];  /* may be NULL */
    double origin;               /* the time of the lag's first row, on that file's clock */
    double first_lag;
    Micros start; /* earlier rows are left out */
    Micros end;
} Measured;

Measured measured_new(void);
void measured_clear(Measured *measured);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measured, measured_clear)

/* Both take the text of a CSV or of a Prometheus range query's answer, and the lag is read first. Errors do
 * not name the file. A simulated group forms at time 0 while the real one may have been running, so the rows
 * of the first seconds, or of the `warmup`, are left out. */
bool measured_read_lag(Measured *measured, const char *text, RateOptions options, Micros warmup,
                       GError **error);
bool measured_read_consumed(Measured *measured, const char *text, RateOptions options, GError **error);

static inline const Measurement *measured_at(const Measured *measured, Gauge gauge, guint index)
{
    return &g_array_index(measured->points[gauge], Measurement, index);
}

/* The root mean square of a gauge's values, but at least 1. */
double measured_size(const Measured *measured, Gauge gauge);
