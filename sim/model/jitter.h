/* The timing noise of real clients and brokers, for `cluster.jitter: typical`. docs/races.md says how it was
 * measured.
 *
 * Each delay is a pure function of a key and a number, so that no draw moves another. The number counts one
 * kind of request, or else names a moment. Runs that differ in a setting, or in whether polls are skipped,
 * therefore meet the same noise wherever they do the same thing. */
#pragma once

#include "engine/engine.h"
#include "engine/random.h"

typedef enum JitterKind {
    JITTER_ROUTINE_MESSAGE, /* one way, for a fetch, a heartbeat or a commit */
    JITTER_OTHER_MESSAGE,   /* one way, for a request whose code seldom runs */
    JITTER_CONNECTION,
    JITTER_START,  /* of the Java client or librdkafka */
    JITTER_WAKING, /* of a thread, after a pause */
    JITTER_CLIENT_TIMER,
    JITTER_BROKER_TIMER,
    JITTER_QUICK_START,
    JITTER_SLOW_START,
    JITTER_KIND_COUNT,
} JitterKind;

Micros jitter_draw(JitterKind kind, RandomKey key, uint64_t number);
Micros jitter_mean(JitterKind kind);
Micros jitter_most(JitterKind kind);

typedef struct JitterSpread {
    double mean_us;
    double variance_us2;
} JitterSpread;

/* Of the least of so many draws. */
JitterSpread jitter_spread_of_first(JitterKind kind, int draws);

/* For an engine's `noise`. A timer behind a gate is late as a client's is, and any other as a broker's. */
extern const TimerNoise JITTER_OF_TIMERS;
