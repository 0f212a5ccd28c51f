/* One key of a sweep, with the values that it takes. */
#pragma once

#include "study/range.h"

typedef struct Axis {
    char *key;
    GPtrArray *values;    /* spelled as in the flag, in sweep.json and in every table */
    GPtrArray *overrides; /* by value; NULL for one that axis_override has not been asked for */
    QuantityKind column;  /* of the column that repeats the values as numbers */
} Axis;

Axis *axis_new(const char *key);

/* Reads KEY=A,B,C, where any item may be a range. */
Axis *axis_parse(const char *text, GError **error);
void axis_free(Axis *axis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Axis, axis_free)

/* Returns the override for one of the values, which is parsed only the first time. The axis owns it. */
const Override *axis_override(const Axis *axis, guint value, GError **error);

/* Returns the key of KEY=..., with `rest` set to what follows the sign. */
char *axis_read_key(const char *text, const char **rest, GError **error);
