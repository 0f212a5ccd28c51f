/* Reads the `behavior` that a ScaledObject hands to its HorizontalPodAutoscaler. */
#pragma once

#include "import/kubernetes/manifest.h"

/* The manifest must have a scaler. */
bool keda_read_behavior(const Manifest *manifest);
