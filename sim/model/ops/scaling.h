/* Which pods come and go when a workload's size changes, as a ReplicaSet and a StatefulSet choose them. */
#pragma once

#include "model/ops/workload.h"

/* Sets the size, and decides which replicas are wanted at it. It touches no pod. */
void scaling_choose_replicas(Workload *workload, int size);

/* Deletes the pods that are not wanted, all at once. */
void scaling_remove_surplus(Workload *workload);

/* A StatefulSet under OrderedReady creates a pod only once all below it are available, and then deletes the
 * surplus one by one from the top. It returns true once nothing is left to do or to wait for. */
bool scaling_advance_in_order(Workload *workload, const PodTimes *times, TraceCause cause);
