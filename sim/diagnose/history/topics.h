/* Finds the topics that a group reads, and their sizes, from what its members subscribe to and are given. */
#pragma once

#include "diagnose/incident.h"

/* The faults must have been found, since a topic is taken to have grown only at a change of topics. */
void topics_find(GroupIncident *incident);
