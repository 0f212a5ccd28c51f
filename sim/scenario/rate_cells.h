/* Times and rates as Grafana and spreadsheets write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A cell can mean two things: 01/02/2026 by the order of day and month, and 1,234 by the decimal mark. The
 * rest of its column decides. A reading that does not fit is NaN. */
typedef struct Readings {
    double as[2];
} Readings;

typedef struct RateCells RateCells;

RateCells *rate_cells_new(void);
void rate_cells_free(RateCells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RateCells, rate_cells_free)

/* Microseconds, with the month first and with the day first. False if neither fits. */
bool rate_cells_time(const RateCells *cells, const char *text, Readings *time);

/* Records a second, with a decimal point and with a decimal comma. False if neither fits. */
bool rate_cells_rate(const RateCells *cells, const char *text, Readings *rate);

/* Whether the cell says that nothing was measured. */
bool rate_cells_is_gap(const char *text);
