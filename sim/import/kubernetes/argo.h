/* Reads the strategy of an Argo Rollout as the steps of a rolling deploy. No Service stands between a pod and
 * Kafka, so a new pod consumes from its start, whatever traffic Argo sends to it. */
#pragma once

#include "import/kubernetes/manifest.h"

/* Whether the Rollout starts new pods without regard to maxSurge and maxUnavailable. */
bool argo_ignores_shares(const Yaml *rollout);

/* The manifest's workload must be a Rollout. */
bool argo_read_steps(const Manifest *manifest);
