/* Reads how the workload replaces its pods, and when a new one counts as available. */
#pragma once

#include "import/kubernetes/manifest.h"

/* The manifest must have a workload. */
bool manifest_read_deploy(const Manifest *manifest);
