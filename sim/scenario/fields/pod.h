/* The rows on a pod that a deploy, a scale event and the autoscaler share. */
#pragma once

#include "scenario/fields/fields.h"

/* When a pod subscribes, and how it is stopped. */
/* clang-format off */
#define POD_FIELDS                                                                                           \
    {"startup", "From a pod's creation until it subscribes.", TAKES_DISTRIBUTION, .fallback = "0"},          \
    {"grace", "From SIGTERM until SIGKILL.", TAKES_DURATION, .fallback = "30s"},                         \
    {"shutdown", "Whether the consumer is closed.", .fallback = "graceful", .words = SHUTDOWNS}
/* clang-format on */

/* When a new pod counts as available. */
/* clang-format off */
#define READINESS_FIELDS                                                                                     \
    {"readiness_probe", "Whether a probe keeps a new pod from being Ready until it has subscribed.",         \
     TAKES_FLAG, .fallback = "true"},                                                                        \
    {"earliest_ready",                                                                                       \
     "From a pod's creation until it can be Ready: its container's start, and a probe's "                    \
     "initialDelaySeconds.",                                                                                 \
     TAKES_DURATION, .fallback = "0"},                                                                       \
    {"ready", "From being Ready until the pod counts as available: minReadySeconds.", TAKES_DURATION,        \
     .fallback = "0"}
/* clang-format on */
