/* One key that is to be fitted: where its search starts and ends, and how a value is written into a scenario.
 */
#pragma once

#include "scenario/override/override.h"
#include "study/range.h"

enum { MOST_UNKNOWNS = 4 };

/* Values are above 0, since they are searched by ratio. A duration is in milliseconds. */
typedef struct Unknown {
    char *key;
    QuantityKind kind; /* QUANTITY_FACTOR if what the key has now cannot be told as one number */
    bool is_whole;
    bool is_bounded; /* the user gave the two ends */
    /* A distribution keeps its shape, and is scaled so that its mean is the value. This is the value at which
     * the factor is 1, or 0 if the value is written as it is. */
    double unscaled;
    double present; /* may be 0, or beyond the ends */
    double least;
    double most;
} Unknown;

/* Reads KEY or KEY=FROM:TO. The unknown is to be cleared, also after an error. */
bool unknown_parse(const char *text, const Document *document, const Scenario *scenario, Unknown *unknown,
                   GError **error);
void unknown_clear(Unknown *unknown);

/* Returns the nearest value that the key takes, within its ends. */
double unknown_nearest(const Unknown *unknown, double value);

void unknown_add_override(const Unknown *unknown, double value, Overrides *overrides);

/* Writes a value for a reader, as in "37.2 ms" or "1.5 times the scenario's". */
Text unknown_format(const Unknown *unknown, double value);
