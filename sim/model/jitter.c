#include "model/jitter.h"

#include "engine/assertion.h"

enum { QUANTILES = 8 };

/* The rarest hundredth is cut off, since it says more about the measuring machine than about Kafka. */
static const double SHARES[QUANTILES] = {0, 0.10, 0.25, 0.50, 0.75, 0.90, 0.95, 0.99};

/* These are the rows that scripts/measure-jitter printed. Only a new measurement may change them. */
static const double MEASURED_MS[JITTER_KIND_COUNT][QUANTILES] = {
    [JITTER_ROUTINE_MESSAGE] = {0.07, 0.20, 0.38, 0.72, 1.57, 3.16, 4.54, 8.80},
    [JITTER_OTHER_MESSAGE] = {0.09, 0.23, 0.55, 1.07, 2.55, 5.78, 8.91, 17.63},
    [JITTER_CONNECTION] = {1.11, 2.35, 4.29, 6.57, 13.24, 25.57, 33.13, 39.52},
    [JITTER_START] = {3.05, 4.01, 4.54, 21.68, 43.30, 76.92, 90.02, 123.22},
    [JITTER_WAKING] = {0.16, 0.18, 0.23, 0.89, 1.27, 2.22, 3.14, 5.30},
    [JITTER_CLIENT_TIMER] = {0.00, 0.00, 0.14, 0.68, 1.66, 3.74, 5.16, 16.11},
    [JITTER_BROKER_TIMER] = {0.07, 0.46, 0.79, 1.35, 1.99, 4.24, 4.91, 7.63},
    [JITTER_QUICK_START] = {0.91, 1.42, 1.99, 2.61, 4.37, 6.79, 7.92, 10.08},
    [JITTER_SLOW_START] = {7.10, 12.81, 15.29, 19.59, 24.89, 26.38, 26.91, 33.81},
};

/* A timer is as late wherever in such a span it is due, so that a slight shift seldom changes its draw. */
#define SPAN_OF_ONE_DRAW (250 * MILLISECOND)

Micros jitter_draw(JitterKind kind, RandomKey key, uint64_t number)
{
    const double *delays_ms = MEASURED_MS[kind];
    const double share = MIN(random_uniform(key + kind, number), SHARES[QUANTILES - 1]);
    int below = 0;
    for (int i = 1; i < QUANTILES - 1; i++)
        below += share > SHARES[i];
    const double part = (share - SHARES[below]) / (SHARES[below + 1] - SHARES[below]);
    return (Micros)((delays_ms[below] + part * (delays_ms[below + 1] - delays_ms[below])) * MILLISECOND);
}

Micros jitter_mean(JitterKind kind)
{
    const double *delays_ms = MEASURED_MS[kind];
    double mean_ms = (1 - SHARES[QUANTILES - 1]) * delays_ms[QUANTILES - 1];
    for (int i = 1; i < QUANTILES; i++)
        mean_ms += (SHARES[i] - SHARES[i - 1]) * (delays_ms[i] + delays_ms[i - 1]) / 2;
    return micros_round(mean_ms * MILLISECOND);
}

Micros jitter_most(JitterKind kind)
{
    return micros_round(MEASURED_MS[kind][QUANTILES - 1] * MILLISECOND);
}

/* The least of n draws lies at the share u with the density n (1 - u)^(n - 1). Simpson's rule is exact for
 * each straight piece, since with up to two draws no term is more than cubic. */
JitterSpread jitter_spread_of_first(JitterKind kind, int draws)
{
    static const double weights[] = {1.0 / 6, 4.0 / 6, 1.0 / 6};
    const double *delays_ms = MEASURED_MS[kind];
    double mean = 0;
    double square = 0;
    RUN_ASSERT(draws == 1 || draws == 2);
    for (int i = 0; i < QUANTILES; i++) {
        const double width = (i + 1 < QUANTILES ? SHARES[i + 1] : 1) - SHARES[i];
        const double rise = delays_ms[MIN(i + 1, QUANTILES - 1)] - delays_ms[i];
        for (int point = 0; point < 3; point++) {
            const double delay_us = (delays_ms[i] + rise * point / 2) * MILLISECOND;
            const double density = draws == 1 ? 1 : 2 * (1 - SHARES[i] - width * point / 2);
            mean += weights[point] * width * density * delay_us;
            square += weights[point] * width * density * delay_us * delay_us;
        }
    }
    return (JitterSpread){mean, square - mean * mean};
}

static Micros draw_lateness(const Timer *timer, Micros due)
{
    return jitter_draw(timer->gate != NULL ? JITTER_CLIENT_TIMER : JITTER_BROKER_TIMER,
                       random_bits(timer->noise_key, 0), (uint64_t)(due / SPAN_OF_ONE_DRAW));
}

static Micros draw_waking(const Timer *timer, Micros opening)
{
    return jitter_draw(JITTER_WAKING, random_bits(timer->noise_key, 1), (uint64_t)opening);
}

const TimerNoise JITTER_OF_TIMERS = {draw_lateness, draw_waking};
