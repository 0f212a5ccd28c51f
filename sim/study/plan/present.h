/* What a scenario has for the key that a plan searches. The advice starts from there. */
#pragma once

#include "scenario/document.h"
#include "study/range.h"

typedef struct PresentValue {
    double value;       /* in the range's unit; NaN unless every place has the same plain number */
    int places;         /* that the key is written to */
    bool is_of_topics;  /* those places are topics, rather than consumer entries */
    bool is_made_plain; /* the search puts one number in place of a curve or a distribution */
} PresentValue;

/* Where the scenario leaves the key out, its value is the default. */
PresentValue present_value_of(const Document *document, const char *key, const Range *range);
