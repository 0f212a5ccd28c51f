/* What each consumer or partition was at any moment, as rows of stretches of time. A row is exact until it is
 * full. Its short stretches are then merged, and marked as such, so that memory does not grow with time. */
#pragma once

#include "engine/micros.h"

#include <glib.h>
#include <stdbool.h>

enum { NOT_MERGED = -1 };

/* It lasts until the next of its row begins. A greater value is a graver one. */
typedef struct RowStretch {
    Micros from;
    int64_t value;   /* of a merged one, that of its longest part */
    int64_t gravest; /* among its parts, or NOT_MERGED */
    Micros longest;  /* of its parts, if it is merged */
} RowStretch;

typedef struct StretchRow {
    GArray *stretches; /* of RowStretch; the value before the first is 0 */
    Micros grain;      /* no merged stretch is as long as this */
} StretchRow;

typedef struct Stretches {
    Micros from;
    Micros to;
    int row_count;
    guint most_in_row;
    StretchRow *rows;
} Stretches;

/* It keeps what lies between the two times. */
Stretches *stretches_new(int row_count, Micros from, Micros to);
void stretches_free(Stretches *stretches);

/* It must be called before any value is set for a later time than its first. */
void stretches_narrow(Stretches *stretches, Micros from, Micros to);

/* From `now` on, the row has this value. A row's times must not go back. */
void stretches_set(Stretches *stretches, int row, int64_t value, Micros now);

/* Merges short stretches until the row has no more than `most`, or than a handful. */
void stretch_row_thin(StretchRow *row, guint most);

/* The values of a partition's row, in a lineup of so many consumers. It is 0 before the partition exists. */
static inline int64_t held_by_one(int consumer)
{
    return 1 + consumer;
}

static inline int64_t held_by_none(int consumers)
{
    return 1 + consumers;
}

static inline int64_t held_by_several(int consumers, int first, int second, bool by_more)
{
    return held_by_none(consumers) + 1 + 2 * ((int64_t)first * consumers + second) + by_more;
}
