/* The candidates of a fit: values for the unknowns, each played on the same seeds and held against what was
 * measured. */
#pragma once

#include "study/calibrate/measured.h"
#include "study/calibrate/unknown.h"
#include "study/runner.h"
#include "study/variant.h"

typedef struct Guess {
    double of[MOST_UNKNOWNS];
} Guess;

/* What the runs give for one gauge, at each of its measurements. */
typedef struct GaugeRuns {
    double mean[MOST_MEASUREMENTS];
    double least[MOST_MEASUREMENTS];
    double most[MOST_MEASUREMENTS];
    double *runs;  /* each run's values, one run after another */
    double misfit; /* the root mean square of the mean's distance from the measured */
    double chance; /* the misfit that one more run of this very candidate would have */
} GaugeRuns;

typedef struct FitCandidate {
    Guess guess;
    GaugeRuns gauges[GAUGE_COUNT];
    double
        cost; /* the sum of the squared misfits, each over its gauge's size; infinite if it was not played */
    double arrival_rate; /* in records a second, over the series */
} FitCandidate;

/* The caller sets all members but the last two. */
typedef struct Fitting {
    const Document *document;
    const Scenario *scenario;
    const Measured *measured;
    const Runner *runner;
    int runs;
    int unknown_count;
    Unknown unknowns[MOST_UNKNOWNS];
    GPtrArray *tried; /* of FitCandidate */
    char *first_refusal;
} Fitting;

void fitting_clear(Fitting *fitting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fitting, fitting_clear)

/* Plays the nearest values that the keys take, unless they have been tried. The fitting owns the result. */
const FitCandidate *fitting_try(Fitting *fitting, Guess guess);

/* The same, with one value changed. */
const FitCandidate *fitting_try_with(Fitting *fitting, Guess guess, int unknown, double value);

/* Returns how far one run's chance tends to move a gauge's curve in the direction from `one` to `other`, as a
 * root mean square. A sawtooth hardly does, while arrivals that came early do so for long. */
double fitting_chance_towards(const Fitting *fitting, const FitCandidate *one, const FitCandidate *other,
                              Gauge gauge);

/* Returns the candidate with the least cost so far. There must be one. */
const FitCandidate *fitting_best(const Fitting *fitting);
