/* One key of a sweep, with the values that it takes. */
#pragma once

#include "study/range.h"

typedef struct Axis {
    char *key;
    GPtrArray *values; /* as --set takes them */
} Axis;

Axis *axis_new(const char *key);

/* KEY=A,B,C, where any item may be a range. */
Axis *axis_parse(const char *text, GError **error);
void axis_free(Axis *axis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Axis, axis_free)

/* The key of KEY=..., with `rest` set to what follows the sign. */
char *axis_read_key(const char *text, const char **rest, GError **error);
