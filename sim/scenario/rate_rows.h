/* The rows of a CSV file of measured rates. */
#pragma once

#include "scenario/rate_cells.h"

typedef enum RateField { FIELD_TIME, FIELD_RATE, FIELD_COUNT } RateField;

typedef struct RateRow {
    int line;
    bool is_gap;
    Readings fields[FIELD_COUNT];
} RateRow;

typedef struct RateRows {
    GArray *all;
    bool has_decimal_points; /* as far as the separator shows: it is a comma, and no rate holds one */
} RateRows;

/* `text` is UTF-8. `column` names the series, or several to add up, with * and ?; it is NULL where there must
 * be just one. Errors name the line. The caller frees `rows->all`, also after one. */
bool rate_rows_parse(const char *text, const char *column, RateRows *rows, GError **error);
