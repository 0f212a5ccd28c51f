/* Reads the consumer's workload from the Kubernetes objects: its pods, deploy, autoscaler and environment. */
#pragma once

#include "import/kubernetes/manifest.h"

/* Without a workload it reads an autoscaler and ConfigMaps for their own sake. */
bool kubernetes_read(Manifest *manifest, const Yaml *workload);
