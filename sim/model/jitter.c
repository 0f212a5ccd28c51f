#include "model/jitter.h"

enum { QUANTILES = 8 };

/* The rarest hundredth is cut off, since it says more about the measuring machine than about Kafka. */
static const double SHARES[QUANTILES] = {0, 0.10, 0.25, 0.50, 0.75, 0.90, 0.95, 0.99};

/* These are the rows that scripts/measure-jitter printed. Only a new measurement may change them. */
static const double MEASURED_MS[JITTER_KIND_COUNT][QUANTILES] = {
    [JITTER_ROUTINE_MESSAGE] = {0.09, 0.37, 0.96, 2.15, 5.21, 10.30, 14.46, 24.66},
    [JITTER_OTHER_MESSAGE] = {0.12, 0.52, 1.51, 3.14, 6.46, 13.39, 16.89, 32.10},
    [JITTER_CONNECTION] = {2.14, 5.78, 8.31, 16.93, 31.93, 46.24, 47.96, 82.86},
    [JITTER_START] = {2.17, 5.97, 8.89, 28.69, 88.81, 134.96, 147.21, 152.60},
    [JITTER_WAKING] = {0.20, 0.26, 0.50, 1.25, 2.51, 4.89, 6.35, 10.79},
    [JITTER_CLIENT_TIMER] = {0.00, 0.00, 0.39, 1.35, 2.96, 6.07, 8.94, 19.32},
    [JITTER_BROKER_TIMER] = {0.40, 1.48, 2.27, 3.64, 6.12, 11.80, 16.81, 24.73},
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
