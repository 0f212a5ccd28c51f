/* Kafka's ExponentialBackoff. The wait doubles up to a ceiling, with 20% of jitter. If the ceiling leaves it
 * no room to grow, it is fixed. */
#pragma once

#include "engine/micros.h"
#include "engine/random.h"

#include <glib.h>

typedef struct Backoff {
    int failures;
    Micros until;
} Backoff;

/* Counts a failure, and sets `until`. A retry always advances time, even with a back-off of 0. */
static inline void backoff_fail(Backoff *backoff, Micros now, Micros first, Micros ceiling,
                                RandomStream *jitter)
{
    Micros wait = first;
    if (ceiling > first) {
        double grown = (double)MIN(first << MIN(backoff->failures, 16), ceiling);
        Micros jittered = micros_round(grown * (0.8 + 0.4 * random_next_uniform(jitter)));
        wait = MIN(jittered, ceiling);
    }
    backoff->failures++;
    backoff->until = now + MAX(wait, MILLISECOND);
}
