/* What every party of one run shares: the clock, the scenario, the logs and the trace. */
#pragma once

#include "assign/assign.h"
#include "engine/engine.h"
#include "model/race_watch.h"
#include "records/arrivals.h"
#include "scenario/scenario.h"
#include "trace/trace.h"

typedef struct Dependency Dependency; /* dependency.h */

typedef struct World {
    Engine *engine;
    const Scenario *scenario;
    Arrivals *logs;           /* by partition id */
    Dependency *dependencies; /* as in the scenario */
    TraceSink sink;
    RaceWatch *races;       /* NULL unless races are noted, or one is reversed */
    bool exact;             /* every poll is played */
    GStringChunk *names;    /* client and instance ids, which outlive their clients */
    const char **pod_names; /* by process; NULL where it is the replica's */
} World;

static inline Micros world_now(const World *world)
{
    return world->engine->now;
}

/* The key of one named entity's random numbers for one purpose. */
static inline RandomKey world_key(const World *world, const char *entity, const char *purpose)
{
    return random_key(world->engine->seed, entity, purpose);
}

/* A setting's text for the consumer's present process. It lasts as long as the run. NULL stays NULL. */
static inline const char *world_expand(const World *world, const char *text, int consumer)
{
    g_autofree char *expanded = scenario_expand_in_pod(
        world->scenario, text, consumer, world->pod_names[world->scenario->consumers[consumer].process]);
    return expanded != NULL ? g_string_chunk_insert_const(world->names, expanded) : NULL;
}

/* The topics as they were at `time`, for an assignor. The caller frees the array. */
static inline TopicExtent *world_topic_extents(const World *world, Micros time)
{
    const Scenario *scenario = world->scenario;
    TopicExtent *extents = g_new(TopicExtent, (size_t)scenario->topic_count);
    for (int i = 0; i < scenario->topic_count; i++) {
        const TopicSpec *topic = &scenario->topics[i];
        extents[i] =
            (TopicExtent){topic->first_partition, traffic_partitions_at(&topic->traffic, time), topic->name};
    }
    return extents;
}

/* Stamps the event with the present time, and passes it to the trace. */
static inline void world_trace(const World *world, TraceEvent *event)
{
    event->at = world_now(world);
    race_watch_event(world->races, event);
    world->sink.event(world->sink.context, event);
}

/* Traces an event that belongs to no group and no consumer. */
static inline void world_trace_cluster(const World *world, TraceEvent *event)
{
    event->group = event->consumer = TRACE_NOBODY;
    world_trace(world, event);
}
