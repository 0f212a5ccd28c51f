/* The rows that say when a new pod counts as available, for every table that has POD_FIELDS. */
#pragma once

#include "scenario/fields/fields.h"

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
