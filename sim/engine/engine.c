/* Timers fire by due time, and then in the order of setting. Those that are set for the next few milliseconds
 * go on a wheel (timer_wheel.h), and the others into a 4-ary heap. Two short cuts keep the heap cheap.
 *
 * A timer that is moved to a later time keeps its place, since most are moved many times and never fire.
 * Its entry is put right only when it reaches the root. A timer that fires leaves the root vacant, since
 * most events set another timer that can take that place.
 *
 * What always holds: no entry comes before its parent, no entry is later than its timer, each timer in the
 * heap knows its place there, and no timer is due in the past. */
#include "engine/engine.h"

#include "engine/assertion.h"
#include "engine/prefetch.h"
#include "engine/timer_wheel.h"

#include <stdlib.h>
#include <string.h>

enum { ARITY = 4, FIRST_CAPACITY = 64 };

/* With more timers than this, their owners do not fit the cache, and the next one is worth prefetching. */
enum { CROWDED = 4096 };

/* With more than this on the wheel, their owners do not fit the nearest cache. */
enum { BUSY = 16 };

/* The `place` of a timer that is on the wheel. */
#define ON_WHEEL UINT32_MAX

/* The engine of this thread's run, or NULL. Only the message of a failed assertion reads it. */
static _Thread_local const Engine *playing;

struct QueueEntry {
    Micros due;
    uint64_t order;
    Timer *timer;
};

static inline bool is_before(const QueueEntry *a, const QueueEntry *b)
{
    /* Branch-free: the outcome cannot be predicted. */
    return a->due < b->due + (a->order < b->order);
}

static inline void put(Engine *engine, uint32_t index, QueueEntry entry)
{
    engine->queue[index] = entry;
    entry.timer->place = index + 1;
}

static void sift_up(Engine *engine, uint32_t index, QueueEntry entry)
{
    while (index > 0) {
        uint32_t parent = (index - 1) / ARITY;
        if (!is_before(&entry, &engine->queue[parent]))
            break;
        put(engine, index, engine->queue[parent]);
        index = parent;
    }
    put(engine, index, entry);
}

static inline uint32_t earliest_child(const QueueEntry *queue, uint32_t first, uint32_t queued)
{
    if (first + ARITY <= queued) {
        uint32_t left = first + is_before(&queue[first + 1], &queue[first]);
        uint32_t right = first + 2 + is_before(&queue[first + 3], &queue[first + 2]);
        return left + (right - left) * is_before(&queue[right], &queue[left]);
    }
    uint32_t earliest = first;
    for (uint32_t child = first + 1; child < queued; child++)
        if (is_before(&queue[child], &queue[earliest]))
            earliest = child;
    return earliest;
}

static void sift_down(Engine *engine, uint32_t index, QueueEntry entry)
{
    const uint32_t queued = engine->queued;
    for (uint32_t first = index * ARITY + 1; first < queued; first = index * ARITY + 1) {
        uint32_t child = earliest_child(engine->queue, first, queued);
        if (!is_before(&engine->queue[child], &entry))
            break;
        put(engine, index, engine->queue[child]);
        index = child;
    }
    put(engine, index, entry);
}

static void fill_root(Engine *engine)
{
    if (!engine->root_vacant)
        return;
    engine->root_vacant = false;
    if (--engine->queued > 0)
        sift_down(engine, 0, engine->queue[engine->queued]);
}

static inline QueueEntry entry_for(Timer *timer)
{
    return (QueueEntry){timer->due, timer->order, timer};
}

static bool queue_is_sound(const Engine *engine)
{
    for (uint32_t index = 0; index < engine->queued; index++) {
        const QueueEntry *entry = &engine->queue[index];
        if (entry->timer->place != index + 1 || entry->due > entry->timer->due ||
            entry->timer->due < engine->now ||
            (index > 0 && is_before(entry, &engine->queue[(index - 1) / ARITY])))
            return false;
    }
    return true;
}

void engine_init(Engine *engine, uint64_t seed)
{
    *engine = (Engine){.seed = seed, .wheel = g_new(TimerWheel, 1)};
    memset(engine->wheel, 0, offsetof(TimerWheel, first));
    playing = engine;
}

void engine_clear(Engine *engine)
{
    if (playing == engine)
        playing = NULL;
    g_free(engine->queue);
    g_free(engine->wheel);
    *engine = (Engine){0};
}

void engine_drop_timers(Engine *engine)
{
    while (engine->wheel->count > 0)
        timer_cancel(engine, wheel_first_from(engine->wheel, engine->now));
    for (; engine->queued > 0; engine->queued--)
        engine->queue[engine->queued - 1].timer->place = 0;
}

static void set_in_heap(Engine *engine, Timer *timer, Micros due)
{
    const bool is_earlier = due < timer->due;
    timer->due = due;
    timer->order = engine->next_order++;
    if (timer_is_set(timer)) {
        SIM_ASSERT_COSTLY(engine,
                          timer->place <= engine->queued && engine->queue[timer->place - 1].timer == timer);
        if (is_earlier && due < engine->queue[timer->place - 1].due) {
            fill_root(engine);
            sift_up(engine, timer->place - 1, entry_for(timer));
        }
    } else if (engine->root_vacant) {
        engine->root_vacant = false;
        sift_down(engine, 0, entry_for(timer));
    } else {
        if (engine->queued == engine->capacity) {
            engine->capacity = MAX(engine->capacity * 2, FIRST_CAPACITY);
            engine->queue = g_renew(QueueEntry, engine->queue, engine->capacity);
        }
        sift_up(engine, engine->queued++, entry_for(timer));
    }
}

static void remove_from_heap(Engine *engine, Timer *timer)
{
    fill_root(engine);
    uint32_t index = timer->place - 1;
    SIM_ASSERT(engine, index < engine->queued && engine->queue[index].timer == timer);
    timer->place = 0;
    QueueEntry last = engine->queue[--engine->queued];
    if (index == engine->queued)
        return;
    if (index > 0 && is_before(&last, &engine->queue[(index - 1) / ARITY]))
        sift_up(engine, index, last);
    else
        sift_down(engine, index, last);
}

void timer_cancel(Engine *engine, Timer *timer)
{
    if (timer->place == ON_WHEEL) {
        wheel_remove(engine->wheel, timer);
        timer->place = 0;
    } else if (timer_is_set(timer)) {
        remove_from_heap(engine, timer);
    }
}

static inline void set_on_wheel(Engine *engine, Timer *timer, Micros due)
{
    timer->due = due;
    timer->order = engine->next_order++;
    timer->place = ON_WHEEL;
    wheel_add(engine->wheel, timer);
}

static void set_exactly(Engine *engine, Timer *timer, Micros due)
{
    SIM_ASSERT(engine, due >= engine->now);
    const bool is_near = due - engine->now < WHEEL_SLOTS;
    if (is_near || timer->place == ON_WHEEL)
        timer_cancel(engine, timer);
    if (is_near)
        set_on_wheel(engine, timer, due);
    else
        set_in_heap(engine, timer, due);
}

/* This is kept out of timer_set, whose usual case then calls nothing and saves no registers. */
__attribute__((noinline)) static void set_any(Engine *engine, Timer *timer, Micros due)
{
    set_exactly(engine, timer, timer_firing_time(engine, timer, due));
}

void timer_set(Engine *engine, Timer *timer, Micros due)
{
    if (!timer_is_set(timer) && timer->noise_key == 0 && (uint64_t)(due - engine->now) < WHEEL_SLOTS)
        set_on_wheel(engine, timer, due);
    else
        set_any(engine, timer, due);
}

/* Takes out the next timer that is due before `end`, if there is one. Of two that are due together, the one
 * in the heap was set from further off, and so first. */
static inline Timer *take_next(Engine *engine, Micros end)
{
    Timer *near = engine->wheel->count > 0 ? wheel_first_from(engine->wheel, engine->now) : NULL;
    const Micros latest = near != NULL ? MIN(near->due, end - 1) : end - 1;
    while (engine->queued > 0 && engine->queue[0].due <= latest) {
        Timer *root = engine->queue[0].timer;
        if (engine->queue[0].order == root->order) {
            engine->root_vacant = true;
            root->place = 0;
            return root;
        }
        sift_down(engine, 0, entry_for(root));
    }
    if (near == NULL || near->due >= end)
        return NULL;
    wheel_remove(engine->wheel, near);
    near->place = 0;
    return near;
}

/* A timer lives inside its owner, so what lies around it is likely to be read when it fires. The addresses
 * are worked out as numbers, because they may lie outside the owner. */
static inline void prefetch_around(const Timer *timer)
{
    for (ptrdiff_t line = -2; line <= 2; line++)
        __builtin_prefetch((const void *)((uintptr_t)timer + (uintptr_t)(line * CACHE_LINE)));
}

static void prefetch_next(const Engine *engine)
{
    const Timer *next = NULL;
    if (engine->root_vacant) {
        const uint32_t child = earliest_child(engine->queue, 1, engine->queued);
        next = engine->queue[child].timer;
        for (uint32_t i = 1; i <= ARITY; i++)
            __builtin_prefetch(engine->queue[child * ARITY + i].timer);
    } else if (engine->wheel->count > 0) {
        next = wheel_first_from(engine->wheel, engine->now);
        prefetch_object(wheel_after(engine->wheel, next), sizeof(Timer));
    }
    if (next != NULL && next->prefetch != NULL)
        next->prefetch(next->owner);
}

/* Until when the timer's gate holds it back. That may be in the past. */
static Micros held_until(const Engine *engine, const Timer *timer)
{
    const Micros opening = timer->gate->closed_until;
    return timer->noise_key != 0 && opening > 0 ? opening + engine->noise->waking(timer, opening) : opening;
}

void engine_run_until(Engine *engine, Micros end)
{
    SIM_ASSERT(engine, end >= engine->now);
    SIM_ASSERT(engine, !engine->root_vacant); /* no timer may run the engine */
    for (Timer *timer; (timer = take_next(engine, end)) != NULL; fill_root(engine)) {
        if (timer->due < engine->gates_open_at && timer->gate != NULL &&
            held_until(engine, timer) > timer->due) {
            set_exactly(engine, timer, held_until(engine, timer));
        } else {
            SIM_ASSERT_COSTLY(engine, timer->due >= engine->now);
            engine->now = timer->due;
            if (engine->queued > CROWDED)
                prefetch_next(engine);
            else if (engine->wheel->count > BUSY)
                prefetch_around(wheel_first_from(engine->wheel, engine->now));
            timer->fire(timer->owner);
        }
    }
    engine->now = end;
    SIM_ASSERT_COSTLY(engine, queue_is_sound(engine));
}

void engine_fail(const Engine *engine, const char *condition, const char *file, int line)
{
    g_autofree char *when = engine == NULL
                                ? g_strdup("")
                                : g_strdup_printf(" at %.6f s of simulated time, seed %" G_GUINT64_FORMAT,
                                                  micros_to_seconds(engine->now), (guint64)engine->seed);
    g_printerr(
        "rebalsim: internal error%s: %s:%d: %s\n  Please report it with the scenario and the command.\n",
        when, file, line, condition);
    _Exit(3);
}

void assertion_fail(const char *condition, const char *file, int line)
{
    engine_fail(playing, condition, file, line);
}
