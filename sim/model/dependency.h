/* A dependency that consumers share, such as a database: one queue, first come first served, in front of a
 * fixed number of places.
 *
 * Nothing that comes later can overtake a call, and the scenario says beforehand when the dependency is slow
 * or failing. So the whole fate of a call is known at the moment when it is made, and no timer is needed. A
 * call keeps its place even if its caller dies, as a query goes on running in a database.
 *
 * What must hold: calls are made in order of time, each at its own instant. A consumer that calls a
 * dependency therefore has every record played. */
#pragma once

#include "model/world.h"

typedef struct DependencyCall {
    Micros length;      /* until the caller has its answer: the wait and the service */
    TraceCause failure; /* CAUSE_NONE, CAUSE_DEPENDENCY_FAILED or CAUSE_DEPENDENCY_TIMEOUT */
} DependencyCall;

/* Returns the state of all the scenario's dependencies, for the World to keep. */
Dependency *dependencies_new(const World *world);
void dependencies_free(const World *world);

/* Makes one call, now. */
DependencyCall dependency_call(World *world, const DependencySpec *spec, int group, int consumer);

/* Tells the trace that the scenario's "fail" or "slow" of a dependency begins now. */
void dependency_announce(const World *world, const EventSpec *event);
