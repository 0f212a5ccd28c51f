#include "records/curve.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

enum { MOST_PIECES_AHEAD = 64 }; /* so that a long, level curve is not read through at every question */

static bool is_last(const RateCurve *curve, int number)
{
    return number == curve->count - 1;
}

int curve_find(const RateCurve *curve, Micros time, int hint)
{
    if (curve->pieces[hint].from <= time && (is_last(curve, hint) || time < curve->pieces[hint + 1].from))
        return hint;
    const CurvePiece *piece = curve->pieces;
    for (int left = curve->count; left > 1; left -= left / 2)
        piece += piece[left / 2].from <= time ? left / 2 : 0;
    return (int)(piece - curve->pieces);
}

static const CurvePiece *piece_at(const RateCurve *curve, Micros time, int *hint)
{
    *hint = curve_find(curve, time, *hint);
    return &curve->pieces[*hint];
}

double curve_rate(const RateCurve *curve, Micros time, int *hint)
{
    return curve_piece_rate(piece_at(curve, time, hint), time);
}

static double mass_of_rise(double rate, double slope, Micros length)
{
    return (rate + slope / 2 * (double)length) * 1e-6 * (double)length;
}

/* A falling piece is measured back from its end. No term then shrinks as another grows, so rounding cannot
 * make the mass fall. */
double curve_mass(const RateCurve *curve, Micros time, int *hint)
{
    const CurvePiece *piece = piece_at(curve, time, hint);
    if (is_last(curve, *hint))
        return piece->mass + mass_of_rise(piece->rate, 0, time - piece->from);
    const CurvePiece *next = piece + 1;
    const double mass = piece->slope >= 0
                            ? piece->mass + mass_of_rise(piece->rate, piece->slope, time - piece->from)
                            : next->mass - mass_of_rise(curve_piece_rate(piece, next->from), -piece->slope,
                                                        next->from - time);
    return CLAMP(mass, piece->mass, next->mass);
}

/* The last piece that begins below the mass, or else the first. */
static int find_mass(const RateCurve *curve, double mass, int hint)
{
    if (curve->pieces[hint].mass < mass && (is_last(curve, hint) || mass <= curve->pieces[hint + 1].mass))
        return hint;
    const CurvePiece *piece = curve->pieces;
    for (int left = curve->count; left > 1; left -= left / 2)
        piece += piece[left / 2].mass < mass ? left / 2 : 0;
    return (int)(piece - curve->pieces);
}

Micros curve_time_of_mass(const RateCurve *curve, double mass, int *hint)
{
    *hint = find_mass(curve, mass, *hint);
    const CurvePiece *piece = &curve->pieces[*hint];
    const double to_go = (mass - piece->mass) * (double)SECOND;
    if (to_go <= 0)
        return piece->from;
    const double final_rate = sqrt(MAX(piece->rate * piece->rate + 2 * piece->slope * to_go, 0));
    const double mean_rate = (piece->rate + final_rate) / 2;
    return mean_rate > 0 ? micros_round((double)piece->from + to_go / mean_rate) : NEVER;
}

/* The masses of a piece are sums and products of a few terms, none larger than the mass at its end. So this
 * and curve_mass agree to within some roundings of that mass, and of the time. */
bool curve_times_of_masses(const RateCurve *curve, const double *masses, int count, Micros *times, int *hint)
{
    *hint = find_mass(curve, masses[0], *hint);
    const CurvePiece *piece = &curve->pieces[*hint];
    if (is_last(curve, *hint) || masses[0] <= piece->mass || masses[count - 1] >= piece[1].mass)
        return false;
    const double least_rate = MIN(piece->rate, curve_piece_rate(piece, piece[1].from));
    const double length_us = (double)(piece[1].from - piece->from);
    if (2 * least_rate < piece->rate + fabs(piece->slope) * length_us / 2)
        return false;
    const double reach = 0.5 - ((piece[1].mass + 1) * (double)SECOND / least_rate + length_us) * 0x1p-46;
    bool is_clear = true;
    for (int i = 0; i < count; i++) {
        const double to_go = (masses[i] - piece->mass) * (double)SECOND;
        const double time_us =
            2 * to_go / (piece->rate + sqrt(piece->rate * piece->rate + 2 * piece->slope * to_go));
        const Micros before = (Micros)time_us;
        times[i] = piece->from + before + 1;
        is_clear &= fabs(time_us - (double)before - 0.5) < reach;
    }
    return is_clear;
}

static Micros time_of_rate(const CurvePiece *piece, double rate)
{
    return micros_round((double)piece->from + (rate - piece->rate) / piece->slope);
}

Micros curve_holds_until(const RateCurve *curve, Micros time, double tolerance, int *hint)
{
    const double rate = curve_rate(curve, time, hint);
    const double least = rate * (1 - tolerance);
    const double most = rate * (1 + tolerance);
    for (int number = *hint; !is_last(curve, number); number++) {
        const CurvePiece *piece = &curve->pieces[number];
        const CurvePiece *next = piece + 1;
        const double final_rate = curve_piece_rate(piece, next->from);
        if (final_rate < least || final_rate > most)
            return time_of_rate(piece, CLAMP(final_rate, least, most));
        if (next->rate < least || next->rate > most || number - *hint == MOST_PIECES_AHEAD)
            return next->from;
    }
    return NEVER;
}

CurveExcess curve_above(const RateCurve *curve, double level)
{
    CurveExcess excess = {0};
    for (const CurvePiece *piece = curve->pieces; piece < curve->pieces + curve->count - 1; piece++) {
        const double final_rate = curve_piece_rate(piece, piece[1].from);
        const double low = MIN(piece->rate, final_rate);
        const double high = MAX(piece->rate, final_rate);
        if (high <= level)
            continue;
        const double share = low >= level ? 1 : (high - level) / (high - low);
        const Micros length = micros_round(share * (double)(piece[1].from - piece->from));
        excess.length += length;
        excess.mass += (MAX(low, level) + high) / 2 * micros_to_seconds(length);
    }
    return excess;
}

double curve_peak(const RateCurve *curve)
{
    double peak = 0;
    for (const CurvePiece *piece = curve->pieces; piece < curve->pieces + curve->count - 1; piece++)
        peak = fmax(peak, fmax(piece->rate, curve_piece_rate(piece, piece[1].from)));
    return peak;
}
