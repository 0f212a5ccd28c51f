/* A workload's controller. Whenever the wanted size, the revision or one of the pods changes, it takes the
 * pods as far towards what is wanted as the rules allow. */
#pragma once

#include "model/ops/workload.h"

/* The workload must not be moved afterwards. */
void workload_init(Workload *workload, Fleet *fleet, const EntrySpec *entry);
void workload_clear(Workload *workload);

/* Begins a new revision, in the place of any deploy that is under way. `deploy` outlives the workload's
 * run. */
void workload_deploy(Workload *workload, const EventSpec *deploy);

/* `lag` is what the autoscaler saw, or negative for an event. */
void workload_scale(Workload *workload, int size, const PodTimes *times, int64_t lag);
