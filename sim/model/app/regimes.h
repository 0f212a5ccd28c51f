/* Kinds of steady running. Consumers in one regime share a sample of played polls, which stands for the
 * records that any of them skips. */
#pragma once

#include "scenario/scenario.h"

/* How a consumer that keeps up is running just now. */
typedef struct Steadiness {
    const ConsumerSpec *spec;
    int partitions;
    int brokers;
    int pattern; /* with even arrivals, the spread of its partitions, which decides how they bunch */
    double rate;
    double load;
    double burstiness; /* 1 for work no more varied than an exponential's */
    Micros usual_wait;
} Steadiness;

typedef struct Regime {
    Steadiness like;
    int64_t budget; /* records to sample */
    int64_t sampled;
    double away_us; /* the lengths of the sample's batches, and their squares, summed */
    double away_squared_us2;
    int64_t promised; /* by windows that are open */
} Regime;

typedef struct Regimes {
    GArray *all;
} Regimes;

void regimes_init(Regimes *regimes);
void regimes_clear(Regimes *regimes);

/* The number of a regime that is close enough, made if need be; NO_REGIME when there are too many. */
int regimes_find(Regimes *regimes, const Steadiness *steadiness);

static inline Regime *regimes_get(const Regimes *regimes, int number)
{
    return &g_array_index(regimes->all, Regime, number);
}

static inline bool regime_needs_sample(const Regime *regime)
{
    return regime->sampled + regime->promised < regime->budget;
}
