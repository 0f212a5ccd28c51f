/* Values as dashboards and spreadsheets write them in a CSV: 1,234.5 or 1234,5 or 1.2K msg/s. */
#pragma once

#include "engine/micros.h"

#include <glib.h>
#include <stdbool.h>

/* A cell can mean two things: 01/02/2026 by the order of day and month, and 1,234 by the decimal mark. The
 * rest of its column decides. A reading that does not fit is NaN. */
typedef struct Readings {
    double as[2];
} Readings;

typedef struct RateValue {
    Readings number; /* with a decimal point and with a decimal comma; a prefix such as K or Mi is applied */
    Micros period;   /* the time that its own unit is "per", or 0 */
    bool is_bytes;
    bool is_rounded; /* it has a prefix, and so few digits */
} RateValue;

/* The compiled patterns for values. */
typedef struct RateCells RateCells;

RateCells *rate_cells_new(void);
void rate_cells_free(RateCells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RateCells, rate_cells_free)

/* Reads a cell in both ways. Returns false if neither reading fits. */
bool rate_cells_value(const RateCells *cells, const char *text, RateValue *value);

/* Whether the cell says that nothing was measured. */
bool rate_cells_is_gap(const char *text);
