/* What a ScaledObject and a HorizontalPodAutoscaler have in common. */
#pragma once

#include "import/kubernetes/manifest.h"

/* Reads the `behavior` at the path, and states the first size and the times of new pods. The deploy and
 * autoscale/min must have been read. */
bool autoscaler_finish(const Manifest *manifest, const Yaml *scaler, const char *behavior);
