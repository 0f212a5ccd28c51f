/* The three ways to replace a workload's pods, as Kubernetes' controllers go about them. */
#pragma once

#include "model/ops/workload.h"

/* Does whatever the deploy that is under way can do at present, and returns whether it is complete. */
bool rollout_advance(Workload *workload);
