#include "model/dependency.h"

struct Dependency {
    Micros *free_at; /* when each place falls free, as a heap with the earliest first */
    RandomStream lengths;
};

Dependency *dependencies_new(const World *world)
{
    const Scenario *scenario = world->scenario;
    Dependency *all = g_new(Dependency, (size_t)scenario->dependency_count);
    for (int i = 0; i < scenario->dependency_count; i++) {
        const DependencySpec *spec = &scenario->dependencies[i];
        all[i] = (Dependency){.free_at = g_new0(Micros, (size_t)spec->concurrency),
                              .lengths = {.key = world_key(world, spec->name, "calls")}};
    }
    return all;
}

void dependencies_free(const World *world)
{
    for (int i = 0; i < world->scenario->dependency_count; i++)
        g_free(world->dependencies[i].free_at);
    g_free(world->dependencies);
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

DependencyCall dependency_call(World *world, const DependencySpec *spec, int group, int consumer)
{
    (void)group;
    (void)consumer;
    Dependency *dependency = &world->dependencies[spec->number];
    const Micros now = world_now(world);
    const Micros begin = MAX(now, dependency->free_at[0]);
    if (begin - now > spec->timeout)
        return (DependencyCall){spec->timeout, CAUSE_DEPENDENCY_TIMEOUT};
    const Micros end = begin + distribution_next(&spec->takes, &dependency->lengths);
    take_earliest_place(dependency->free_at, spec->concurrency, end);
    return (DependencyCall){end - now, CAUSE_NONE};
}
