/* Builds a curve: a shape is drawn point by point, and then repeated, moved and overlaid with bursts. */
#pragma once

#include "records/curve.h"

#include <glib.h>
#include <stdbool.h>

typedef struct CurveDraft {
    GArray *pieces;
    guint room; /* it stops growing past this many pieces, and is then of no use */
    bool overflowed;
} CurveDraft;

typedef struct Burst {
    Micros at;
    Micros length;
    Micros every; /* at least `length`; NEVER for a single burst */
    double factor;
    double added;
} Burst;

CurveDraft curve_draft_new(int room);
void curve_draft_clear(CurveDraft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CurveDraft, curve_draft_clear)

/* Times never go back. The first point's rate holds before it, and the last's after it. */
void curve_draft_step_to(CurveDraft *draft, Micros time, double rate);
void curve_draft_ramp_to(CurveDraft *draft, Micros time, double rate);

/* One period of a cosine. */
void curve_draft_wave(CurveDraft *draft, double low, double high, Micros peak_at, Micros period);

/* Keeps `length` of it, beginning at `from`. Unless `period` is NEVER, that first part of it repeats. */
void curve_draft_cut(CurveDraft *draft, Micros from, Micros length, Micros period);

/* After the cut, to the same `length`. */
void curve_draft_burst(CurveDraft *draft, Burst burst, Micros length);

/* The caller frees the pieces. */
RateCurve curve_draft_finish(CurveDraft *draft, double scale);
