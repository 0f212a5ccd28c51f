/* Weighs a manifest's workloads as consumers, and finds the consumer among the containers of one. */
#pragma once

#include "import/containers/candidates.h"
#include "import/kubernetes/manifest.h"

/* Whether the object is of a kind whose deploys are modelled. */
bool manifest_is_workload(const Yaml *object);

/* Appends a Candidate for each workload and each sink connector. */
bool manifest_list_candidates(const Manifest *manifest, GArray *candidates);

/* The object that has the workload's pod template, as an Argo Rollout may borrow that of a Deployment. NULL
 * if no file has it. */
const Yaml *manifest_pod_owner(const Manifest *manifest, const Yaml *workload);

/* Fills in the manifest's nodes for the workload, which may be NULL. Those that no file has stay NULL. */
bool manifest_set_workload(Manifest *manifest, const Yaml *workload);
