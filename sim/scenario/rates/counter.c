#include "scenario/rates/counter.h"

#include <math.h>

/* Few topics have so many records in a second, or in a bucket, and most counters do. */
#define HIGH_FOR_A_RATE 1e5
#define HIGH_FOR_ANYTHING 1e7
#define HIGH_FOR_A_RAMP 1e4

/* A series creeps if its first value is already this share of its highest. */
#define CREEPING_SHARE 0.9

enum {
    LONG_RISE_STEPS = 12, /* real traffic seldom rises for this many rows without a dip */
    STEPS_PER_RESET = 50, /* a series that falls more often than this is not taken for a counter unasked */
    STEPS_PER_FALL = 5,   /* one that falls more often than this is no counter at all */
    REBOUND_FACTOR = 5,
};

typedef struct Trend {
    int steps;
    int rises;
    int falls;
    int collapses; /* falls to less than half */
    double first;
    double highest;
    bool has_fractions;
} Trend;

static Trend trend_of(const RateSeries *series)
{
    Trend trend = {.steps = -1};
    double before = 0;
    for (guint i = 0; i < series->samples->len; i++) {
        if (series_sample(series, i)->is_gap)
            continue;
        const double value = *sample_value(series_sample(series, i));
        if (++trend.steps == 0)
            trend.first = before = value;
        trend.rises += value > before;
        trend.falls += value < before;
        trend.collapses += value < before / 2;
        trend.highest = fmax(trend.highest, value);
        trend.has_fractions |= value != floor(value);
        before = value;
    }
    return trend;
}

bool rate_counter_is_likely(const RateSeries *series, const RateUnit *unit)
{
    const UnitKind kind = unit->kind;
    const Trend trend = trend_of(series);
    if (trend.rises < 2 || trend.has_fractions ||
        trend.falls > trend.steps / STEPS_PER_RESET + (trend.collapses > 0))
        return false;
    /* Bytes, and the records of a minute or more, are many in any case, but then they do not creep
     * upwards. */
    if (unit->period > SECOND || (unit->is_bytes && unit->period > 0))
        return trend.highest >= HIGH_FOR_ANYTHING && trend.first > CREEPING_SHARE * trend.highest;
    if (trend.highest >= (kind == UNIT_UNNAMED ? HIGH_FOR_A_RATE : HIGH_FOR_ANYTHING))
        return true;
    return kind != UNIT_RATE &&
           (trend.rises >= LONG_RISE_STEPS ||
            (trend.highest >= HIGH_FOR_A_RAMP && trend.first < trend.highest / trend.steps));
}

bool rate_counter_is_possible(const RateSeries *series, bool is_stated)
{
    const Trend trend = trend_of(series);
    return trend.steps > (is_stated ? 1 : 2) * trend.falls &&
           trend.falls <= MAX(1, trend.steps / STEPS_PER_FALL) && (is_stated || !trend.has_fractions);
}

static void fill_with_rate(const RateSeries *series, guint from, guint until, double rate)
{
    for (guint i = from; i < until; i++) {
        series_sample(series, i)->is_gap = false;
        *sample_value(series_sample(series, i)) = rate;
    }
}

/* A counter falls when its process restarts, and a sum of counters falls in part, so what came in that step
 * is unknown and the rate beside it stands in. A sum that lost a term for a while jumps back up when the term
 * returns, which is no traffic either. */
int rate_counter_differentiate(const RateSeries *series)
{
    guint last = 0;
    while (series_sample(series, last)->is_gap)
        last++;
    guint filled = last;
    double before = *sample_value(series_sample(series, last));
    double fell_from = HUGE_VAL;
    double rate = 0;
    int resets = 0;
    for (guint i = last + 1; i < series->samples->len; i++) {
        RateSample *sample = series_sample(series, i);
        if (sample->is_gap)
            continue;
        const double value = *sample_value(sample);
        const double growth = (value - before) / micros_to_seconds(sample_time(sample) -
                                                                   sample_time(series_sample(series, last)));
        const bool is_rebound = value >= fell_from && growth > REBOUND_FACTOR * rate && rate > 0;
        if (value >= fell_from || value < before)
            fell_from = value < before ? before : HUGE_VAL;
        resets += value < before;
        if (value >= before && !is_rebound) {
            rate = growth;
            fill_with_rate(series, filled, i, rate);
            filled = i;
        }
        before = value;
        last = i;
    }
    fill_with_rate(series, filled, last + 1, rate);
    return resets;
}
