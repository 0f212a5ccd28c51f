/* Fits a scenario's unknowns to what was measured, and finds how far each could be off. */
#pragma once

#include "study/calibrate/candidates.h"

typedef struct Fitted {
    double value;
    double low;  /* 0 if the series sets no lower end */
    double high; /* infinite if it sets no upper end */
    bool is_pinned;
    bool is_cut;  /* the range reaches an end that the user gave */
    bool is_kept; /* it is not pinned, and the scenario's own value does as well as any */
} Fitted;

typedef enum Agreement {
    AGREEMENT_CLOSE, /* the measured series could be one more run of the fitted scenario */
    AGREEMENT_ROUGH,
    AGREEMENT_NONE, /* no values explain it, and the ranges mean nothing */
} Agreement;

typedef struct Calibration {
    const FitCandidate *chosen; /* the fitting owns it */
    Agreement agreement;
    Gauge worst_gauge;
    Fitted fitted[MOST_UNKNOWNS];
} Calibration;

/* It fails if the scenario can be played with none of the values. */
bool calibrate(Fitting *fitting, Calibration *calibration, GError **error);

/* Returns a new document with the fitted values. Those that are not pinned are marked as assumed. */
Document *calibration_document(const Fitting *fitting, const Calibration *calibration);
