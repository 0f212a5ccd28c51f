/* The clock and the queue of timers, which between them make a run. Timers that are due at one time fire
 * in the order in which they were set, so a run depends on nothing but its inputs. */
#pragma once

#include "engine/micros.h"

#include <glib.h>
#include <stdbool.h>

/* Timers behind a closed gate wait until it opens, and then fire in the order in which they fell due. */
typedef struct Gate {
    Micros closed_until;
} Gate;

typedef void (*TimerFunction)(void *owner);

/* A timer lives inside its owner, which must cancel it before the owner is freed or moved. */
typedef struct Timer {
    Micros due;
    uint64_t order;     /* breaks ties: the engine numbers each setting of a timer */
    uint32_t place;     /* in the heap, from 1, or a mark for the wheel; 0 when not set */
    uint32_t noise_key; /* 0 if it is punctual */
    TimerFunction fire;
    TimerFunction prefetch; /* optional: called a little before, to start loading what `fire` will read */
    void *owner;
    const Gate *gate;
    struct Timer *next; /* this and `previous` link the timers of one slot of the wheel */
    struct Timer *previous;
} Timer;

/* How much later a noisy timer fires. Both are pure functions, so setting a timer again changes nothing. */
typedef struct TimerNoise {
    Micros (*lateness)(const Timer *timer, Micros due); /* not for a timer that is set to fire at once */
    Micros (*waking)(const Timer *timer,
                     Micros opening); /* after its gate has opened; below LONGEST_WAKING */
} TimerNoise;

#define LONGEST_WAKING SECOND

typedef struct QueueEntry QueueEntry;
typedef struct TimerWheel TimerWheel;

typedef struct Engine {
    Micros now;
    uint64_t seed;
    uint64_t next_order;
    QueueEntry *queue;
    uint32_t queued;
    uint32_t capacity;
    bool root_vacant;        /* queue[0] is the timer that is firing, and counts as unset */
    Micros gates_open_at;    /* from this time on, no gate holds a timer back */
    const TimerNoise *noise; /* it is set before any timer is made noisy */
    TimerWheel *wheel;
} Engine;

/* From engine_init to engine_clear the engine belongs to the calling thread, and must not be moved. */
void engine_init(Engine *engine, uint64_t seed);
void engine_clear(Engine *engine);

/* Unsets every timer, so that their owners can be freed in any order. */
void engine_drop_timers(Engine *engine);

/* Fires every timer due before `end`, and leaves the clock at `end`. */
void engine_run_until(Engine *engine, Micros end);

/* Closes the gate until that time, whatever time it had before. */
static inline void gate_close(Engine *engine, Gate *gate, Micros until)
{
    gate->closed_until = until;
    engine->gates_open_at = MAX(engine->gates_open_at, until + LONGEST_WAKING);
}

/* The timer will call `fire` with `owner`. It must not be set at present. `gate` may be NULL. */
static inline void timer_init(Timer *timer, TimerFunction fire, void *owner, const Gate *gate)
{
    *timer = (Timer){.fire = fire, .owner = owner, .gate = gate};
}

static inline void timer_make_noisy(Timer *timer, uint64_t key)
{
    timer->noise_key = (uint32_t)key | 1;
}

/* When the timer fires if it is set for `due`. */
static inline Micros timer_firing_time(const Engine *engine, const Timer *timer, Micros due)
{
    return timer->noise_key != 0 && due > engine->now ? due + engine->noise->lateness(timer, due) : due;
}

/* Sets or moves a timer. `due` is not in the past. Moving it later costs next to nothing. */
void timer_set(Engine *engine, Timer *timer, Micros due);

/* Does nothing if the timer is not set. */
void timer_cancel(Engine *engine, Timer *timer);

static inline bool timer_is_set(const Timer *timer)
{
    return timer->place != 0;
}

/* Makes the timer fire no later than if it were set for `due`. */
static inline void timer_set_by(Engine *engine, Timer *timer, Micros due)
{
    if (!timer_is_set(timer) || (due < timer->due && timer_firing_time(engine, timer, due) < timer->due))
        timer_set(engine, timer, due);
}

/* Prints the failed condition with the simulated time and the seed, and ends the process with status 3. */
_Noreturn void engine_fail(const Engine *engine, const char *condition, const char *file, int line);

/* This assertion stays on in release builds. Code with no engine at hand uses RUN_ASSERT (assertion.h). */
#define SIM_ASSERT(engine, condition)                                                                        \
    (G_LIKELY(condition) ? (void)0 : engine_fail((engine), #condition, __FILE__, __LINE__))

/* For a check that would slow a run. It is made only in a build with the meson option `costly_assertions`,
 * such as the one that the tests use. */
#define SIM_ASSERT_COSTLY(engine, condition)                                                                 \
    (COSTLY_ASSERTIONS && !(condition) ? engine_fail((engine), #condition, __FILE__, __LINE__) : (void)0)
