/* A Poisson process of rate 1 that can be read anywhere, in any order, with the same answers.
 *
 * Its axis is "mass": the expected number of points so far. A fixed span of mass gets a keyed count, which
 * keyed binomial draws halve down to leaves of about 16 points, placed by keyed uniform numbers. */
#pragma once

#include "engine/random.h"

#define POISSON_MAX_MASS 0x1p44

typedef struct PoissonProcess PoissonProcess;

/* Only masses up to `reach` will be asked for. It sizes the caches and changes no answer. */
PoissonProcess *poisson_new(RandomKey key, double reach);
void poisson_free(PoissonProcess *process);
void poisson_prefetch(const PoissonProcess *process);

/* How many points lie at or below `mass`. */
int64_t poisson_count(PoissonProcess *process, double mass);

/* The mass of point `index`, from 0. For a point past the reach it is some mass past the reach. */
double poisson_mass(PoissonProcess *process, int64_t index);
