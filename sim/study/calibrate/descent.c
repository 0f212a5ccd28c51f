#include "study/calibrate/descent.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

/* The first scan of an unknown steps by this ratio, and gaps are then halved down to the second. */
#define SCAN_RATIO 4.0
#define FINEST_RATIO 1.005

/* A scan stops where the curves are this many times the measured size away, and still moving off. */
#define HOPELESS_COST 25.0

/* A gap is searched only if it could lower the cost to this share. */
#define WORTHWHILE 0.95

#define SLOPE_RATIO 1.04
#define DAMPING 1e-4

enum { MOST_HALVINGS = 40, MOST_STEP_CUTS = 3 };

static double weight_of(const Measured *measured, Gauge gauge)
{
    return 1 / (pow(measured_size(measured, gauge), 2) * MAX(measured->points[gauge]->len, 1));
}

/* Lag hardly moves until a consumer nears its capacity, and then grows fast. So the best value lies in a
 * narrow valley that a scan steps over. But the curves of the values in a gap lie between those of its ends,
 * which gives the least cost that the gap can hide. */
static double least_cost_between(const Measured *measured, const FitCandidate *a, const FitCandidate *b)
{
    if (isinf(a->cost) || isinf(b->cost))
        return HUGE_VAL;
    double cost = 0;
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        const double weight = weight_of(measured, gauge);
        for (guint i = 0; i < measured->points[gauge]->len; i++) {
            const double one = a->gauges[gauge].mean[i];
            const double other = b->gauges[gauge].mean[i];
            const double value = measured_at(measured, gauge, i)->value;
            cost += weight * pow(fmax(fmax(fmin(one, other) - value, value - fmax(one, other)), 0), 2);
        }
    }
    return cost;
}

static void scan(Fitting *fitting, GPtrArray *line, int unknown, bool is_upward)
{
    for (const FitCandidate *last = line->pdata[is_upward ? line->len - 1 : 0];;) {
        const double value = last->guess.of[unknown] * (is_upward ? SCAN_RATIO : 1 / SCAN_RATIO);
        const FitCandidate *next = fitting_try_with(fitting, last->guess, unknown, value);
        if (next == last)
            return;
        g_ptr_array_insert(line, is_upward ? -1 : 0, (FitCandidate *)next);
        if (next->cost > HOPELESS_COST && next->cost > 2 * last->cost)
            return;
        last = next;
    }
}

static double middle_of(const Fitting *fitting, const FitCandidate *a, const FitCandidate *b, int unknown)
{
    return unknown_nearest(&fitting->unknowns[unknown], sqrt(a->guess.of[unknown] * b->guess.of[unknown]));
}

/* Returns the place of the upper end of the most promising gap, or 0 if none is worth a search. */
static guint choose_gap(const Fitting *fitting, const GPtrArray *line, int unknown, const FitCandidate *best)
{
    guint chosen = 0;
    double lowest = WORTHWHILE * best->cost;
    for (guint i = 1; i < line->len; i++) {
        const FitCandidate *a = line->pdata[i - 1];
        const FitCandidate *b = line->pdata[i];
        const double middle = middle_of(fitting, a, b, unknown);
        const double cost = least_cost_between(fitting->measured, a, b);
        if (cost < lowest && b->guess.of[unknown] > FINEST_RATIO * a->guess.of[unknown] &&
            middle > a->guess.of[unknown] && middle < b->guess.of[unknown]) {
            lowest = cost;
            chosen = i;
        }
    }
    return chosen;
}

static const FitCandidate *best_of(const GPtrArray *line, const FitCandidate *best)
{
    for (guint i = 0; i < line->len; i++)
        if (((const FitCandidate *)line->pdata[i])->cost < best->cost)
            best = line->pdata[i];
    return best;
}

const FitCandidate *descent_along(Fitting *fitting, const FitCandidate *start, int unknown)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_ptr_array_add(line, (FitCandidate *)start);
    scan(fitting, line, unknown, false);
    scan(fitting, line, unknown, true);
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        const guint gap = choose_gap(fitting, line, unknown, best_of(line, start));
        if (gap == 0)
            break;
        const double middle = middle_of(fitting, line->pdata[gap - 1], line->pdata[gap], unknown);
        g_ptr_array_insert(line, (int)gap,
                           (FitCandidate *)fitting_try_with(fitting, start->guess, unknown, middle));
    }
    return best_of(line, start);
}

/* How the curves move with the logarithm of one unknown. */
typedef struct Slope {
    const FitCandidate *moved; /* NULL if the unknown is to stay */
    double by;
} Slope;

static Slope slope_of(Fitting *fitting, const FitCandidate *at, int unknown)
{
    const double value = at->guess.of[unknown];
    const double step = fmax(value * (SLOPE_RATIO - 1), fitting->unknowns[unknown].is_whole);
    const FitCandidate *moved = fitting_try_with(fitting, at->guess, unknown, value + step);
    if (moved == at || isinf(moved->cost))
        moved = fitting_try_with(fitting, at->guess, unknown, value - step);
    return moved == at || isinf(moved->cost) ? (Slope){0}
                                             : (Slope){moved, log(moved->guess.of[unknown] / value)};
}

static double slope_at(Slope slope, const FitCandidate *at, Gauge gauge, guint i)
{
    return slope.moved != NULL ? (slope.moved->gauges[gauge].mean[i] - at->gauges[gauge].mean[i]) / slope.by
                               : 0;
}

/* Returns Gauss and Newton's step in the logarithms of the unknowns. */
static Guess solve_step(const Fitting *fitting, const FitCandidate *at, const Slope *slopes)
{
    double normal[MOST_UNKNOWNS][MOST_UNKNOWNS] = {0};
    Guess step = {0};
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        const double weight = weight_of(fitting->measured, gauge);
        for (guint i = 0; i < fitting->measured->points[gauge]->len; i++) {
            const double miss = measured_at(fitting->measured, gauge, i)->value - at->gauges[gauge].mean[i];
            for (int row = 0; row < MOST_UNKNOWNS; row++) {
                const double slope = weight * slope_at(slopes[row], at, gauge, i);
                step.of[row] += slope * miss;
                for (int column = 0; column < MOST_UNKNOWNS; column++)
                    normal[row][column] += slope * slope_at(slopes[column], at, gauge, i);
            }
        }
    }
    /* The damping keeps the matrix positive definite where an unknown has no effect. */
    for (int row = 0; row < MOST_UNKNOWNS; row++)
        normal[row][row] += DAMPING * (DAMPING + normal[row][row]);
    gsl_matrix_view matrix = gsl_matrix_view_array(&normal[0][0], MOST_UNKNOWNS, MOST_UNKNOWNS);
    gsl_vector_view vector = gsl_vector_view_array(step.of, MOST_UNKNOWNS);
    gsl_linalg_cholesky_decomp1(&matrix.matrix);
    gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector);
    return step;
}

/* Takes the step, or as large a part of it as lowers the cost. No value more than doubles or halves. */
static const FitCandidate *take_step(Fitting *fitting, const FitCandidate *at, Guess step)
{
    double share = 1;
    for (int i = 0; i < fitting->unknown_count; i++)
        share = fmin(share, G_LN2 / fmax(fabs(step.of[i]), G_LN2));
    for (int cuts = 0; cuts <= MOST_STEP_CUTS; cuts++) {
        Guess guess = at->guess;
        for (int i = 0; i < fitting->unknown_count; i++)
            guess.of[i] *= exp(ldexp(share, -cuts) * step.of[i]);
        const FitCandidate *next = fitting_try(fitting, guess);
        if (next->cost < at->cost)
            return next;
    }
    return at;
}

const FitCandidate *descent_together(Fitting *fitting, const FitCandidate *start, int held, int steps)
{
    const FitCandidate *at = start;
    for (bool gains = isfinite(at->cost); gains && steps-- > 0;) {
        Slope slopes[MOST_UNKNOWNS] = {0};
        for (int i = 0; i < fitting->unknown_count; i++)
            slopes[i] = i != held ? slope_of(fitting, at, i) : (Slope){0};
        const FitCandidate *next = take_step(fitting, at, solve_step(fitting, at, slopes));
        gains = next->cost < WORTHWHILE * at->cost;
        at = next;
    }
    return at;
}
