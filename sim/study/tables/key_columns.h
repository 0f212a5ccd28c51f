/* The column that repeats a varied key's value as a plain number, since a spreadsheet takes "10s" for text.
 */
#pragma once

#include "study/range.h"

/* Each of these appends one cell for a duration or a factor, and none for any other kind. The header names
 * the unit, as in "processing (ms)". A value of another kind than its column's is an empty cell. */
void csv_key_number_header(GString *row, const char *key, QuantityKind kind);
void csv_key_number(GString *row, const char *key, QuantityKind kind, const char *value);

/* Returns the kind of column that suits a key's values, which are texts as --set takes them. */
QuantityKind key_column_kind(const char *key, const GPtrArray *values);

bool is_key_number_header(const char *name);
