/* A cell alone may have two Readings. Here its whole column decides between them. */
#pragma once

#include "scenario/rates/table.h"

/* Decides between the Readings of times and values by their whole columns, and leaves the right one first.
 * Times then count from the earliest row, and each series is in their order. `assumes_thousands` is set if
 * only the separator showed that a comma parts thousands. */
bool rate_table_settle(RateTable *table, const RateOptions *options, bool *assumes_thousands, GError **error);
