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

/* During a burst the rate is multiplied by `factor`, and then raised by `added`. */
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

/* These add a point, which is reached by a jump or by a straight line. The first point's rate holds before
 * it, and the last one's after it. A draft with a point that is earlier than the one before is of no use. */
void curve_draft_step_to(CurveDraft *draft, Micros time, double rate);
void curve_draft_ramp_to(CurveDraft *draft, Micros time, double rate);

/* Draws one period of a cosine, from time 0. */
void curve_draft_wave(CurveDraft *draft, double low, double high, Micros peak_at, Micros period);

/* Keeps `length` of the curve, beginning at `from`, which becomes time 0. Unless `period` is NEVER, the
 * curve first repeats with that period. */
void curve_draft_cut(CurveDraft *draft, Micros from, Micros length, Micros period);

/* Lays a burst over a curve that has been cut to this `length`. */
void curve_draft_burst(CurveDraft *draft, Burst burst, Micros length);

/* Returns the curve with every rate multiplied by `scale`. The caller frees its pieces with g_free, and
 * still clears the draft. */
RateCurve curve_draft_finish(CurveDraft *draft, double scale);
