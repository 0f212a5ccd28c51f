/* The life of one pod, from its creation until its process has ended. In each function `cause` is
 * CAUSE_DEPLOY, CAUSE_SCALING or what befell its node, and `times` outlives the pod. */
#pragma once

#include "model/ops/workload.h"

/* The pod counts as running from the start if its replica is within the workload's first size. */
void pod_init(Pod *pod, Workload *workload, Process *process);

/* Creates a pod of the present revision for the replica, and returns true. It does nothing if the replica
 * is not wanted, has such a pod, or has no place free. */
bool pod_fill_replica(Workload *workload, int replica, const PodTimes *times, TraceCause cause);

/* The pod is live. It terminates if its process is running, and is gone at once otherwise. */
void pod_delete(Pod *pod, const PodTimes *times, TraceCause cause);

/* Deletes a live pod whose node is going or gone, and has the workload replace it. */
void pod_evict(Pod *pod, const PodTimes *times, TraceCause cause);

/* Evicts the pod after `delay`, unless it is deleted or its process is started before. */
void pod_evict_after(Pod *pod, Micros delay, const PodTimes *times, TraceCause cause);

/* Takes away, without a trace, a pod whose process was never started. */
void pod_forget(Pod *pod);

/* Sends the running process SIGTERM, and kills it if it outlasts `grace` or its own shutdown timeout. */
void pod_stop_process(Pod *pod, Micros grace);
