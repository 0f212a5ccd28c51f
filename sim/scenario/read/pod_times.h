/* Reads the times that Kubernetes has for pods, which deploys, scale events and the autoscaler share. */
#pragma once

#include "scenario/json/node.h"

/* The node is an object with POD_FIELDS and READINESS_FIELDS. */
PodTimes read_pod_times(const Node *node);

/* Refuses a duration outside the bounds, which are themselves allowed. */
Micros read_duration_within(const Node *node, Micros least, Micros greatest);
