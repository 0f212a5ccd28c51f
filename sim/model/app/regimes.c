#include "model/app/regimes.h"

#include "trace/trace.h"

#include <math.h>

enum {
    MOST_REGIMES = 1000,
    BASE_BUDGET = 3000, /* records at no load: some 30 of them lie above the p99 */
    BUDGET_PARTS = 8,
};

#define RATE_TOLERANCE 0.04
#define HEADROOM_TOLERANCE 0.04
#define WIDEST_TOLERANCE 0.25

void regimes_init(Regimes *regimes)
{
    regimes->all = g_array_new(FALSE, FALSE, sizeof(Regime));
}

void regimes_clear(Regimes *regimes)
{
    g_array_unref(regimes->all);
}

/* Records that seldom meet one another wait much the same at any rate. */
double regimes_tolerance(double load, double cycles)
{
    const double for_queueing = HEADROOM_TOLERANCE * (1 - load) / MAX(load, 0.01);
    const double for_batching = RATE_TOLERANCE / CLAMP(cycles, RATE_TOLERANCE / WIDEST_TOLERANCE, 1);
    return MIN(for_queueing, for_batching);
}

static bool is_same_kind(const Steadiness *a, const Steadiness *b)
{
    return a->partitions == b->partitions && a->brokers == b->brokers && a->spec == b->spec &&
           a->pattern == b->pattern && a->varies == b->varies;
}

static int find_first(const Regimes *regimes, const Steadiness *steadiness)
{
    for (int number = 0; number < (int)regimes->all->len; number++) {
        const Steadiness *like = &regimes_get(regimes, number)->like;
        if (is_same_kind(like, steadiness) &&
            fabs(like->rate - steadiness->rate) <= RATE_TOLERANCE * like->rate &&
            fabs(like->load - steadiness->load) <= HEADROOM_TOLERANCE * MIN(like->load, 1 - like->load))
            return number;
    }
    return NO_REGIME;
}

/* A curve makes a ladder of regimes, and the rate will drift further from the one that is chosen. */
static int find_nearest(const Regimes *regimes, const Steadiness *steadiness)
{
    int nearest = NO_REGIME;
    double least = steadiness->tolerance * steadiness->rate;
    for (int number = 0; number < (int)regimes->all->len; number++) {
        const Steadiness *like = &regimes_get(regimes, number)->like;
        const double distance = fabs(like->rate - steadiness->rate);
        if (distance <= least && is_same_kind(like, steadiness) &&
            fabs(like->load - steadiness->load) <= HEADROOM_TOLERANCE * (1 - like->load)) {
            nearest = number;
            least = distance;
        }
    }
    return nearest;
}

/* The many regimes of a curve are pooled in the end, so each starts with a part of the budget, and earns the
 * rest by standing for that part of all the records. */
void regime_note_skipped(Regime *regime, int64_t records)
{
    if (!regime->like.varies)
        return;
    regime->skipped += (double)records;
    const double earned = regime->skipped / regime->skipped_for_full_budget;
    regime->budget = (int64_t)((double)regime->full_budget * CLAMP(earned, 1.0 / BUDGET_PARTS, 1));
}

/* A queue forgets its state in about 1 / (1 - load)^2 records, so that many count as one observation. */
static Regime new_regime(const Steadiness *steadiness, const Scenario *scenario)
{
    const double headroom = 1 - steadiness->load;
    const int64_t budget = (int64_t)(BASE_BUDGET * steadiness->burstiness / (headroom * headroom));
    Regime regime = {
        .like = *steadiness, .full_budget = budget, .budget = budget, .skipped_for_full_budget = 1};
    const TopicSet *topics = &steadiness->spec->topics;
    for (int i = 0; i < topics->count; i++)
        regime.skipped_for_full_budget +=
            traffic_mass(&scenario->topics[topics->topics[i]].traffic, scenario->duration) / BUDGET_PARTS;
    regime_note_skipped(&regime, 0);
    return regime;
}

int regimes_find(Regimes *regimes, const Steadiness *steadiness, const Scenario *scenario)
{
    const int found =
        steadiness->varies ? find_nearest(regimes, steadiness) : find_first(regimes, steadiness);
    if (found != NO_REGIME || regimes->all->len == MOST_REGIMES)
        return found;
    const Regime regime = new_regime(steadiness, scenario);
    g_array_append_val(regimes->all, regime);
    return (int)regimes->all->len - 1;
}
