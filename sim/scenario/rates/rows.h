/* Reads the rows of a CSV of measured traffic into the series that the scenario wants. */
#pragma once

#include "scenario/rates/table.h"

/* `text` is UTF-8. Errors name the line. The table is to be cleared, also after one. */
bool rate_table_read(const char *text, const RateOptions *options, RateTable *table, GError **error);
void rate_table_clear(RateTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RateTable, rate_table_clear)
