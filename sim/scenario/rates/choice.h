/* Chooses the series of a CSV that the key "column" means. */
#pragma once

#include "scenario/rates/table.h"

/* Keeps the series that `wanted` names, and removes the others. If `wanted` is NULL, there must be just
 * one. */
bool rate_table_choose(RateTable *table, const char *wanted, GError **error);
