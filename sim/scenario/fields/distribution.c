/* The keys of each kind of distribution. */
#include "scenario/fields/fields.h"

const char *const DISTRIBUTION_NAMES[] = {"constant", "exponential", "lognormal", "uniform",
                                          "pareto",   "percentiles", NULL};

/* clang-format off */
#define KIND {"distribution", "The kind of distribution.", TAKES_TEXT, .required = true}
/* clang-format on */

static const Field CONSTANT[] = {KIND, {"value", "The time.", TAKES_DURATION, .required = true}, {0}};
static const Field EXPONENTIAL[] = {KIND, {"mean", "The mean.", TAKES_DURATION, .required = true}, {0}};

static const Field LOGNORMAL[] = {
    KIND,
    {"mean", "The mean.", TAKES_DURATION, .one_of = true},
    {"median", "The median.", TAKES_DURATION, .one_of = true},
    {"p99", "The 99th percentile.", TAKES_DURATION, .required = true},
    {0},
};

static const Field UNIFORM[] = {
    KIND,
    {"min", "The shortest time.", TAKES_DURATION, .required = true},
    {"max", "The longest time.", TAKES_DURATION, .required = true},
    {0},
};

static const Field PARETO[] = {
    KIND,
    {"min", "The shortest time.", TAKES_DURATION, .one_of = true},
    {"mean", "The mean.", TAKES_DURATION, .one_of = true},
    {"shape", "The nearer to 1, the heavier the tail.", TAKES_NUMBER, 1.01, 1000, .required = true},
    {0},
};

static const Field PERCENTILES[] = {
    KIND,
    {"min", "The shortest time. Without it, the first line runs down to 0.", .takes = TAKES_DURATION},
    {"median", "The same as p50.", .takes = TAKES_DURATION},
    {"mean", "The measured mean. The lines between the percentiles are bent to give it.",
     .takes = TAKES_DURATION},
    {"max", "The longest time. Without it, nothing exceeds the last percentile.", .takes = TAKES_DURATION},
    {0},
};

const FieldSet DISTRIBUTION_FORMS[] = {
    {"Always the same.", CONSTANT},
    {"Memoryless.", EXPONENTIAL},
    {"A hump with a long tail.", LOGNORMAL},
    {"Evenly between two times.", UNIFORM},
    {"A heavy tail.", PARETO},
    {"Two or more percentiles, such as p50 and p99.9, joined by straight lines.", PERCENTILES},
};
