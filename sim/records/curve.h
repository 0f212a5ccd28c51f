/* A rate that changes with time, as straight pieces with jumps between them. Every kind of curve that a
 * scenario can name becomes one of these.
 *
 * A look-up takes a `hint`, which is the number of any piece, and leaves there the piece that it found. A
 * good hint saves the search, and no hint changes an answer. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

typedef struct CurvePiece {
    Micros from;
    double rate;  /* records a second, at `from` */
    double slope; /* its change in a microsecond */
    double mass;  /* the expected records before `from` */
} CurvePiece;

/* The first piece is from time 0. The last is level, and has no end. */
typedef struct RateCurve {
    int count;
    CurvePiece *pieces;
} RateCurve;

static inline double curve_piece_rate(const CurvePiece *piece, Micros time)
{
    const double rate = piece->rate + piece->slope * (double)(time - piece->from);
    return rate > 0 ? rate : 0;
}

/* The number of the piece that holds `time`. */
int curve_find(const RateCurve *curve, Micros time, int hint);

double curve_rate(const RateCurve *curve, Micros time, int *hint);

/* The integral of the rate from time 0. Rounding never makes it fall. */
double curve_mass(const RateCurve *curve, Micros time, int *hint);

/* The time, give or take rounding, at which the mass is first reached. It is NEVER if it is not reached. */
Micros curve_time_of_mass(const RateCurve *curve, double mass, int *hint);

/* For rising masses, the very first times at which curve_mass reaches them. It returns false where only a
 * search can tell: if they span pieces, if the rate is near 0, or if rounding could move one of the times. */
bool curve_times_of_masses(const RateCurve *curve, const double *masses, int count, Micros *times, int *hint);

/* A time before which the rate differs from that at `time` by no more than the share `tolerance`. It need
 * not be the latest such time. */
Micros curve_holds_until(const RateCurve *curve, Micros time, double tolerance, int *hint);

/* The part of the curve, before its last piece, in which the rate is above some level. */
typedef struct CurveExcess {
    Micros length;
    double mass;
} CurveExcess;

CurveExcess curve_above(const RateCurve *curve, double level);

/* The highest rate before the last piece. */
double curve_peak(const RateCurve *curve);
