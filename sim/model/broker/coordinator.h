/* A group's coordinator as a whole. It follows the group from broker to broker, and passes each request to
 * the protocol that the group is using, or to the store of offsets that both protocols share. */
#pragma once

#include "model/broker/group.h"

/* The group starts empty and classic, already loaded on its coordinator. It must not be moved afterwards. */
void coordinator_init(Group *group, Cluster *cluster, int number);
void coordinator_clear(Group *group);

/* Takes over any request that names the group. Its reply may come much later, as that of a join does. */
void coordinator_serve(Group *group, Exchange *exchange);

/* Unloads the group, and begins to load it elsewhere, if its partition of __consumer_offsets has changed
 * leader or lost it. The cluster's watchers must have been told of the change first. */
void coordinator_follow_leader(Group *group);
