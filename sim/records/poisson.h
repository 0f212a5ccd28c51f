/* A Poisson process of rate 1 that can be read anywhere, in any order, with the same answers. Its axis is
 * "mass", the expected number of points so far. The arrival map turns a time into a mass, so one process
 * serves any rate curve. */
#pragma once

#include "engine/random.h"

#define POISSON_MAX_MASS 0x1p44

typedef struct PoissonProcess PoissonProcess;

/* Only masses up to `reach`, which is below POISSON_MAX_MASS, may be asked for. The reach sizes the caches
 * and changes no answer. */
PoissonProcess *poisson_new(RandomKey key, double reach);
void poisson_free(PoissonProcess *process);

/* Readies memory for a look-up that follows soon. */
void poisson_prefetch(const PoissonProcess *process);

/* How many points lie at or below `mass`. */
int64_t poisson_count(PoissonProcess *process, double mass);

/* The mass of point `index`, from 0. For a point past the reach it is some mass past the reach. */
double poisson_mass(PoissonProcess *process, int64_t index);

/* The masses of `count` points from `first` on, as poisson_mass gives them. */
void poisson_masses(PoissonProcess *process, int64_t first, int count, double *masses);
