/* Finds the consumer among a manifest's workloads, and among that workload's containers. */
#pragma once

#include "import/kubernetes/manifest.h"

/* Fills in the manifest's nodes. Those that no file has stay NULL. */
bool manifest_choose_consumer(Manifest *manifest);
