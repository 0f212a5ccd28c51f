/* Reads a HorizontalPodAutoscaler. One with a metric of lag becomes the consumer's autoscaler. */
#pragma once

#include "import/kubernetes/manifest.h"

/* The first metric of the HPA that is a consumer group's lag, or NULL. `hpa` may be NULL. */
const Yaml *hpa_lag_metric(const Yaml *hpa);

/* The manifest's count and deploy must have been read. */
bool hpa_read(const Manifest *manifest, const Yaml *hpa);
