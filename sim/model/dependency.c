#include "model/dependency.h"

/* The trace hears of a consumer's delays whenever they add up to this much. */
#define DELAY_WORTH_TELLING SECOND

/* No run lasts until then, and it keeps the sums of a long queue from overflowing. */
#define LATEST_END ((Micros)1 << 52)

/* A stretch in which a dependency fails, or is slow. */
typedef struct Trouble {
    Micros from;
    Micros until;
    double factor;
} Trouble;

/* What the dependency has cost one consumer since the trace last heard of it. */
typedef struct CallDelays {
    Micros since;
    Micros total;
    int64_t calls;
} CallDelays;

struct Dependency {
    Micros *free_at; /* when each place falls free, as a heap with the earliest first */
    RandomStream lengths;
    GArray *failing;    /* of Trouble, in order of time and without overlaps */
    GArray *slow;       /* of Trouble, in order of time; each replaces the one before it */
    CallDelays *delays; /* by consumer; NULL until the first call */
};

static Micros length_of_trouble(const World *world, const EventSpec *event)
{
    return distribution_draw(&event->length, world_key(world, event->dependency->name, "event lengths"),
                             (uint64_t)event->at);
}

static void add_trouble(const World *world, Dependency *dependency, const EventSpec *event)
{
    const Trouble trouble = {event->at, event->at + length_of_trouble(world, event), event->factor};
    GArray *list = event->kind == EVENT_FAIL ? dependency->failing : dependency->slow;
    Trouble *last = list->len > 0 ? &g_array_index(list, Trouble, list->len - 1) : NULL;
    if (event->kind == EVENT_FAIL && last != NULL && trouble.from <= last->until)
        last->until = MAX(last->until, trouble.until);
    else
        g_array_append_val(list, trouble);
}

Dependency *dependencies_new(const World *world)
{
    const Scenario *scenario = world->scenario;
    Dependency *all = g_new0(Dependency, (size_t)scenario->dependency_count);
    for (int i = 0; i < scenario->dependency_count; i++) {
        const DependencySpec *spec = &scenario->dependencies[i];
        all[i] = (Dependency){.free_at = g_new0(Micros, (size_t)spec->concurrency),
                              .lengths = {.key = world_key(world, spec->name, "calls")},
                              .failing = g_array_new(FALSE, FALSE, sizeof(Trouble)),
                              .slow = g_array_new(FALSE, FALSE, sizeof(Trouble))};
        for (int n = 0; n < scenario->event_count; n++)
            if (scenario->events[n].dependency == spec)
                add_trouble(world, &all[i], &scenario->events[n]);
    }
    return all;
}

void dependencies_free(const World *world)
{
    for (int i = 0; i < world->scenario->dependency_count; i++) {
        Dependency *dependency = &world->dependencies[i];
        g_free(dependency->free_at);
        g_array_unref(dependency->failing);
        g_array_unref(dependency->slow);
        g_free(dependency->delays);
    }
    g_free(world->dependencies);
}

/* The last trouble to have begun by `time`, unless that is over. */
static const Trouble *trouble_at(const GArray *list, Micros time)
{
    guint low = 0;
    for (guint high = list->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (g_array_index(list, Trouble, middle).from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    const Trouble *last = low > 0 ? &g_array_index(list, Trouble, low - 1) : NULL;
    return last != NULL && time < last->until ? last : NULL;
}

/* The place that falls free first is taken until `end`. */
static void take_earliest_place(Micros *heap, int size, Micros end)
{
    int place = 0;
    for (int child = 1; child < size; child = 2 * place + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= end)
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = end;
}

/* `delay` is what the call takes beyond its service in a healthy dependency. */
static void note_delay(World *world, const DependencySpec *spec, TraceEvent caller, Micros delay)
{
    Dependency *dependency = &world->dependencies[spec->number];
    if (dependency->delays == NULL)
        dependency->delays = g_new0(CallDelays, (size_t)world->scenario->consumer_count);
    CallDelays *delays = &dependency->delays[caller.consumer];
    if (delays->calls++ == 0)
        delays->since = world_now(world);
    delays->total += MAX(delay, 0);
    if (delays->total < DELAY_WORTH_TELLING)
        return;
    caller.kind = TRACE_DEPENDENCY_DELAYED;
    caller.dependency = spec->number;
    caller.since = delays->since;
    caller.length = delays->total;
    caller.records = delays->calls;
    *delays = (CallDelays){0};
    world_trace(world, &caller);
}

DependencyCall dependency_call(World *world, const DependencySpec *spec, int group, int consumer)
{
    Dependency *dependency = &world->dependencies[spec->number];
    const TraceEvent caller = {.group = group, .consumer = consumer};
    const Micros now = world_now(world);
    const Micros begin = MAX(now, dependency->free_at[0]);
    if (begin - now > spec->timeout) {
        note_delay(world, spec, caller, spec->timeout);
        return (DependencyCall){spec->timeout, CAUSE_DEPENDENCY_TIMEOUT};
    }
    const Micros usual = distribution_next(&spec->takes, &dependency->lengths);
    const Trouble *slowness = trouble_at(dependency->slow, begin);
    const double service_us = (double)usual * (slowness != NULL ? slowness->factor : 1);
    const Micros end = MIN(begin + micros_round(fmin(service_us, (double)LATEST_END)), LATEST_END);
    take_earliest_place(dependency->free_at, spec->concurrency, end);
    note_delay(world, spec, caller, end - now - usual);
    return (DependencyCall){end - now, trouble_at(dependency->failing, end) != NULL ? CAUSE_DEPENDENCY_FAILED
                                                                                    : CAUSE_NONE};
}

void dependency_announce(const World *world, const EventSpec *event)
{
    const bool fails = event->kind == EVENT_FAIL;
    world_trace_cluster(world,
                        &(TraceEvent){.kind = fails ? TRACE_DEPENDENCY_FAILING : TRACE_DEPENDENCY_SLOWED,
                                      .dependency = event->dependency->number,
                                      .length = length_of_trouble(world, event),
                                      .factor = fails ? 0 : event->factor});
}
