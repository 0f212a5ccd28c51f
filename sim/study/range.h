/* FROM:TO[:STEP] over numbers, durations, scale factors or percentages. */
#pragma once

#include "engine/units.h"
#include "scenario/override/override.h"

#include <glib.h>

typedef enum QuantityKind {
    QUANTITY_NUMBER,
    QUANTITY_DURATION,
    QUANTITY_FACTOR,
    QUANTITY_PERCENT
} QuantityKind;

typedef struct Quantity {
    QuantityKind kind;
    double number; /* a duration is in milliseconds, as a scenario's bare numbers are */
    char unit[4];  /* as typed */
} Quantity;

/* Reads "12", "1.5s", "*3" or "25%". It returns false for anything else, and for a key that takes a release.
 */
bool quantity_parse(const char *key, const char *text, Quantity *quantity);

typedef struct Range {
    Quantity from; /* its unit is that of every value */
    double to;
    double step; /* 0 if none is given */
    bool step_multiplies;
    bool whole; /* the key takes whole numbers only */
} Range;

/* Whether `text` is meant as a range, valid or not. */
bool range_is_meant(const char *key, const char *text);
bool range_parse(const char *key, const char *text, Range *range, GError **error);

/* Rounds to so many significant digits, and to a whole number where the key needs one. */
double range_round(const Range *range, double number, int digits);

/* Writes a number of the range in the range's unit, as --set takes it. */
Text range_format(const Range *range, double number);

/* Appends the override that gives `key` a number of the range. */
void range_add_override(const Range *range, const char *key, double number, Overrides *overrides);

/* Appends its numbers to a GArray of double, both ends included. */
bool range_expand(const Range *range, GArray *numbers, GError **error);

/* Returns the last step of a key, as "count" is of "consumers/app/count". */
const char *key_field(const char *key);

enum { LIMIT_AXIS_VALUES = 100000 };
