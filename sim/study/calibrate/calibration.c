#include "study/calibrate/calibration.h"

#include "engine/failure.h"
#include "scenario/assumed.h"
#include "scenario/override/derive.h"
#include "study/calibrate/descent.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* A misfit of up to this many times chance is close. A larger one is rough up to this share of the series'
 * size. */
#define CLOSE_IN_CHANCES 3.0
#define ROUGH_SHARE 0.25

/* A value is ruled out only once it moves the curve further than chance does in this share of runs. */
#define CONFIDENCE 0.99

/* An exporter does not read the ends of the logs and the commits at one instant. So a lag is not trusted to
 * within what arrives in this many seconds. */
#define READING_S 1.0

/* A value counts as pinned if the ends of its range are within this ratio. */
#define PINNED_RATIO 2.0

#define FIRST_STRIDE 1.02

enum { MOST_ROUNDS = 3, STEPS_TOGETHER = 8, STEPS_IN_PROFILE = 3, END_HALVINGS = 3 };

static const FitCandidate *find_best(Fitting *fitting)
{
    Guess start = {0};
    for (int i = 0; i < fitting->unknown_count; i++) {
        const Unknown *unknown = &fitting->unknowns[i];
        start.of[i] = unknown->present > 0 ? unknown->present : sqrt(unknown->least * unknown->most);
    }
    runner_begin_stage(fitting->runner, 0, "playing the present values");
    const FitCandidate *best = fitting_try(fitting, start);
    for (int round = 0; round < (fitting->unknown_count > 1 ? MOST_ROUNDS : 1); round++) {
        const FitCandidate *before = best;
        /* Each unknown leads in turn, since the first to move can take the blame for the others. */
        for (int i = 0; i < fitting->unknown_count; i++) {
            runner_begin_stage(fitting->runner, 0.05 + 0.15 * round, "searching %s",
                               fitting->unknowns[i].key);
            descent_together(fitting, descent_along(fitting, before, i), -1, STEPS_TOGETHER);
        }
        best = fitting_best(fitting);
        if (!(best->cost < 0.8 * before->cost))
            break;
    }
    return best;
}

/* Both gauges count whole records, so neither is known to within one. */
static double grain_of(const FitCandidate *candidate, Gauge gauge)
{
    return fmax(gauge == GAUGE_LAG ? READING_S * candidate->arrival_rate : 0, 1);
}

static Agreement agreement_of(const Fitting *fitting, const FitCandidate *candidate, Gauge gauge)
{
    const GaugeRuns *runs = &candidate->gauges[gauge];
    if (runs->misfit <= fmax(CLOSE_IN_CHANCES * runs->chance, grain_of(candidate, gauge)))
        return AGREEMENT_CLOSE;
    return runs->misfit <= ROUGH_SHARE * measured_size(fitting->measured, gauge) ? AGREEMENT_ROUGH
                                                                                 : AGREEMENT_NONE;
}

/* Whatever the best leaves unexplained could also have pulled it aside, so that widens the range as chance
 * does. */
static bool does_as_well(const Fitting *fitting, const FitCandidate *candidate, const FitCandidate *best)
{
    const double chances = gsl_cdf_tdist_Pinv((1 + CONFIDENCE) / 2, fitting->runs - 1);
    bool is_within = isfinite(candidate->cost);
    for (Gauge gauge = 0; gauge < GAUGE_COUNT && is_within; gauge++) {
        const double misfit = best->gauges[gauge].misfit;
        const double leeway = fmax(chances * fitting_chance_towards(fitting, best, candidate, gauge),
                                   fmax(grain_of(best, gauge), misfit));
        is_within = candidate->gauges[gauge].misfit <= hypot(misfit, leeway);
    }
    return is_within;
}

/* A walk of one unknown away from the best, in which the others make up for it as well as they can. */
typedef struct Walk {
    Fitting *fitting;
    const FitCandidate *best;
    int unknown;
    const FitCandidate *inside; /* the furthest that does as well */
    const FitCandidate *before; /* the one before that */
} Walk;

static const FitCandidate *walk_to(Walk *walk, double value)
{
    const double from = walk->inside->guess.of[walk->unknown];
    const double last_stride = log(from / walk->before->guess.of[walk->unknown]);
    const FitCandidate *next = fitting_try_with(walk->fitting, walk->inside->guess, walk->unknown, value);
    if (!does_as_well(walk->fitting, next, walk->best) && walk->fitting->unknown_count > 1) {
        /* The others go on the way that they have come. */
        Guess guess = next->guess;
        for (int i = 0; i < walk->fitting->unknown_count && last_stride != 0; i++)
            if (i != walk->unknown)
                guess.of[i] *= pow(guess.of[i] / walk->before->guess.of[i], log(value / from) / last_stride);
        const FitCandidate *carried = fitting_try(walk->fitting, guess);
        next = descent_together(walk->fitting, carried->cost < next->cost ? carried : next, walk->unknown,
                                STEPS_IN_PROFILE);
    }
    if (does_as_well(walk->fitting, next, walk->best) && next->guess.of[walk->unknown] != from) {
        walk->before = walk->inside;
        walk->inside = next;
    }
    return next;
}

/* Returns the furthest value that is not ruled out, or NaN if nothing that can be played is. */
static double find_end(Fitting *fitting, const FitCandidate *best, int number, double direction)
{
    const Unknown *unknown = &fitting->unknowns[number];
    Walk walk = {fitting, best, number, best, best};
    for (guint i = 0; i < fitting->tried->len; i++) {
        const FitCandidate *known = fitting->tried->pdata[i];
        if (does_as_well(fitting, known, best) &&
            direction * (known->guess.of[number] - walk.inside->guess.of[number]) > 0)
            walk.inside = known;
    }
    const FitCandidate *outside = NULL;
    for (int strides = 0; outside == NULL; strides++) {
        const double from = walk.inside->guess.of[number];
        if (from == unknown_nearest(unknown, direction > 0 ? unknown->most : unknown->least))
            return (double)NAN;
        const FitCandidate *next =
            walk_to(&walk, unknown_nearest(unknown, from * pow(FIRST_STRIDE, ldexp(direction, strides))));
        outside = does_as_well(fitting, next, best) ? NULL : next;
    }
    for (int i = 0; i < END_HALVINGS; i++) {
        const FitCandidate *next = walk_to(
            &walk, unknown_nearest(unknown, sqrt(walk.inside->guess.of[number] * outside->guess.of[number])));
        outside = does_as_well(fitting, next, best) ? outside : next;
    }
    const double last = walk.inside->guess.of[number];
    const bool is_next = unknown->is_whole && fabs(outside->guess.of[number] - last) <= 1;
    return isinf(outside->cost) ? (double)NAN : is_next ? last : outside->guess.of[number];
}

static Fitted find_range(Fitting *fitting, const FitCandidate *best, int number)
{
    const Unknown *unknown = &fitting->unknowns[number];
    runner_begin_stage(fitting->runner, 0.5 + 0.5 * number / fitting->unknown_count,
                       "finding the range of %s", unknown->key);
    Fitted fitted = {.low = find_end(fitting, best, number, -1), .high = find_end(fitting, best, number, 1)};
    fitted.is_cut = unknown->is_bounded && (isnan(fitted.low) || isnan(fitted.high));
    fitted.low = isnan(fitted.low) ? 0 : fitted.low;
    fitted.high = isnan(fitted.high) ? HUGE_VAL : fitted.high;
    fitted.is_pinned = fitted.high <= PINNED_RATIO * fitted.low;
    return fitted;
}

/* Among values that do equally well, the least misfit is an accident. So the user's own values stay. */
static void keep_what_is_not_pinned(Fitting *fitting, Calibration *calibration)
{
    const FitCandidate *best = calibration->chosen;
    for (int i = 0; i < fitting->unknown_count; i++) {
        const Unknown *unknown = &fitting->unknowns[i];
        Fitted *fitted = &calibration->fitted[i];
        if (fitted->is_pinned || unknown->present > unknown->most ||
            (unknown->is_bounded && unknown->present < unknown->least))
            continue;
        const FitCandidate *kept = fitting_try_with(fitting, calibration->chosen->guess, i, unknown->present);
        if (!does_as_well(fitting, kept, best))
            kept = descent_together(fitting, kept, i, STEPS_TOGETHER);
        fitted->is_kept = does_as_well(fitting, kept, best);
        calibration->chosen = fitted->is_kept ? kept : calibration->chosen;
    }
}

bool calibrate(Fitting *fitting, Calibration *calibration, GError **error)
{
    g_assert(fitting->runs > 1 && fitting->unknown_count > 0);
    const FitCandidate *best = find_best(fitting);
    if (isinf(best->cost))
        return refuse(error, "%s: no value can be played for the length of the series: %s",
                      fitting->document->origin, fitting->first_refusal);
    *calibration = (Calibration){.chosen = best};
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        if (agreement_of(fitting, best, gauge) > calibration->agreement) {
            calibration->agreement = agreement_of(fitting, best, gauge);
            calibration->worst_gauge = gauge;
        }
    }
    for (int i = 0; i < fitting->unknown_count; i++)
        calibration->fitted[i] = calibration->agreement != AGREEMENT_NONE
                                     ? find_range(fitting, best, i)
                                     : (Fitted){.low = (double)NAN, .high = (double)NAN};
    if (calibration->agreement != AGREEMENT_NONE)
        keep_what_is_not_pinned(fitting, calibration);
    for (int i = 0; i < fitting->unknown_count; i++) {
        const Unknown *unknown = &fitting->unknowns[i];
        Fitted *fitted = &calibration->fitted[i];
        fitted->is_kept &= calibration->chosen->guess.of[i] == unknown_nearest(unknown, unknown->present);
        fitted->value = fitted->is_kept ? unknown->present : calibration->chosen->guess.of[i];
    }
    return true;
}

Document *calibration_document(const Fitting *fitting, const Calibration *calibration)
{
    Document *document = document_copy(fitting->document);
    for (int i = 0; i < fitting->unknown_count; i++) {
        const Fitted *fitted = &calibration->fitted[i];
        g_autoptr(Overrides) overrides = overrides_new();
        unknown_add_override(&fitting->unknowns[i], fitted->value, overrides);
        const bool is_applied = fitted->is_kept || override_apply(overrides_at(overrides, 0), document, NULL);
        g_assert(is_applied);
        if (!fitted->is_pinned)
            document_assume(document, fitting->unknowns[i].key);
    }
    derive_unset(document, in_scenario(), "expect");
    return document;
}
