#include "model/app/regimes.h"

#include "trace/trace.h"

#include <math.h>

enum {
    MOST_REGIMES = 400,
    BASE_BUDGET = 3000, /* records at no load: some 30 of them lie above the p99 */
};

#define RATE_TOLERANCE 0.04
#define HEADROOM_TOLERANCE 0.04

void regimes_init(Regimes *regimes)
{
    regimes->all = g_array_new(FALSE, FALSE, sizeof(Regime));
}

void regimes_clear(Regimes *regimes)
{
    g_array_unref(regimes->all);
}

static bool is_like(const Steadiness *a, const Steadiness *b)
{
    return a->spec == b->spec && a->partitions == b->partitions && a->brokers == b->brokers &&
           a->pattern == b->pattern && fabs(a->rate - b->rate) <= RATE_TOLERANCE * a->rate &&
           fabs(a->load - b->load) <= HEADROOM_TOLERANCE * MIN(a->load, 1 - a->load);
}

/* A queue forgets its state in about 1 / (1 - load)^2 records, so that many count as one observation. */
int regimes_find(Regimes *regimes, const Steadiness *steadiness)
{
    const int count = (int)regimes->all->len;
    for (int number = 0; number < count; number++)
        if (is_like(&regimes_get(regimes, number)->like, steadiness))
            return number;
    if (count == MOST_REGIMES)
        return NO_REGIME;
    const double headroom = 1 - steadiness->load;
    const Regime regime = {.like = *steadiness,
                           .budget = (int64_t)(BASE_BUDGET * steadiness->burstiness / (headroom * headroom))};
    g_array_append_val(regimes->all, regime);
    return count;
}
