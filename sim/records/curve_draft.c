#include "records/curve_draft.h"

#include <math.h>

enum { PIECES_PER_WAVE = 96 }; /* they stay within 0.03% of the range from low to high */

CurveDraft curve_draft_new(int room)
{
    return (CurveDraft){.pieces = g_array_new(FALSE, FALSE, sizeof(CurvePiece)), .room = (guint)room};
}

void curve_draft_clear(CurveDraft *draft)
{
    g_array_unref(draft->pieces);
}

static RateCurve as_curve(const GArray *pieces)
{
    return (RateCurve){(int)pieces->len, &g_array_index(pieces, CurvePiece, 0)};
}

static CurvePiece *last_piece(const CurveDraft *draft)
{
    return &g_array_index(draft->pieces, CurvePiece, draft->pieces->len - 1);
}

static void append(CurveDraft *draft, CurvePiece piece)
{
    if (draft->pieces->len > 0 && last_piece(draft)->from == piece.from)
        *last_piece(draft) = piece;
    else
        g_array_append_val(draft->pieces, piece);
    draft->overflowed |= draft->pieces->len > draft->room;
}

void curve_draft_step_to(CurveDraft *draft, Micros time, double rate)
{
    if (draft->pieces->len == 0)
        append(draft, (CurvePiece){.rate = rate});
    append(draft, (CurvePiece){.from = time, .rate = rate});
}

void curve_draft_ramp_to(CurveDraft *draft, Micros time, double rate)
{
    CurvePiece *last = draft->pieces->len > 0 ? last_piece(draft) : NULL;
    if (last != NULL && time > last->from)
        last->slope = (rate - last->rate) / (double)(time - last->from);
    curve_draft_step_to(draft, time, rate);
}

void curve_draft_wave(CurveDraft *draft, double low, double high, Micros peak_at, Micros period)
{
    for (int i = 0; i <= PIECES_PER_WAVE; i++) {
        const Micros time = period * i / PIECES_PER_WAVE;
        const double height = (1 + cos(2 * G_PI * (double)(time - peak_at) / (double)period)) / 2;
        curve_draft_ramp_to(draft, time, low + (high - low) * height);
    }
}

/* A part of one curve, and what becomes of it in another. */
typedef struct CurvePart {
    Micros from;
    Micros until;
    Micros shift;
    double factor;
    double added;
} CurvePart;

static void copy_part(CurveDraft *draft, const GArray *source, CurvePart part)
{
    const RateCurve curve = as_curve(source);
    for (int i = curve_find(&curve, part.from, 0); i < curve.count; i++) {
        const CurvePiece *piece = &curve.pieces[i];
        const Micros from = MAX(piece->from, part.from);
        if (from >= part.until)
            return;
        append(draft, (CurvePiece){.from = from + part.shift,
                                   .rate = curve_piece_rate(piece, from) * part.factor + part.added,
                                   .slope = piece->slope * part.factor});
    }
}

static GArray *take_pieces(CurveDraft *draft)
{
    GArray *pieces = draft->pieces;
    draft->pieces = g_array_new(FALSE, FALSE, sizeof(CurvePiece));
    return pieces;
}

static void level_off(CurveDraft *draft, Micros time)
{
    append(draft, (CurvePiece){.from = time, .rate = curve_piece_rate(last_piece(draft), time)});
}

void curve_draft_cut(CurveDraft *draft, Micros from, Micros length, Micros period)
{
    if (draft->overflowed)
        return;
    g_autoptr(GArray) source = take_pieces(draft);
    for (Micros begin = -(from % period); begin < length && !draft->overflowed; begin += period)
        copy_part(draft, source, (CurvePart){MAX(-begin, 0), MIN(period, length - begin), begin, 1, 0});
    level_off(draft, length);
}

void curve_draft_burst(CurveDraft *draft, Burst burst, Micros length)
{
    if (draft->overflowed)
        return;
    g_autoptr(GArray) source = take_pieces(draft);
    Micros done = 0;
    for (Micros at = burst.at; at < length && !draft->overflowed; at += burst.every) {
        copy_part(draft, source, (CurvePart){done, at, 0, 1, 0});
        done = MIN(at + burst.length, length);
        copy_part(draft, source, (CurvePart){at, done, 0, burst.factor, burst.added});
    }
    copy_part(draft, source, (CurvePart){done, length, 0, 1, 0});
    level_off(draft, length);
}

RateCurve curve_draft_finish(CurveDraft *draft, double scale)
{
    RateCurve curve = as_curve(draft->pieces);
    curve.pieces = g_memdup2(curve.pieces, (size_t)curve.count * sizeof(CurvePiece));
    for (CurvePiece *piece = curve.pieces; piece < curve.pieces + curve.count; piece++) {
        piece->rate *= scale;
        piece->slope *= scale;
        if (piece == curve.pieces)
            continue;
        const CurvePiece *before = piece - 1;
        const double mean_rate = (before->rate + curve_piece_rate(before, piece->from)) / 2;
        piece->mass = before->mass + mean_rate * micros_to_seconds(piece->from - before->from);
    }
    return curve;
}
