/* A target as teams state it: "99.9% within 5s", over the run or "per 1h". It is a deadline for the scenario
 * together with a bound on the share of records that miss it. */
#pragma once

#include "engine/micros.h"
#include "metric/metric.h"

typedef struct Promise {
    Bound bound; /* on late_share or, with a window, on late_share_max */
    Micros deadline;
    Micros window; /* 0 if it holds over the whole run */
} Promise;

/* Whether the text is meant as a promise, however wrongly it is written, and not as METRIC<=VALUE. */
bool promise_is_meant(const char *text);

bool promise_parse(const char *text, Promise *promise, GError **error);

/* Joins the promises among these targets, which may be NULL and must be valid otherwise. They must agree on
 * the deadline and on any window. Without a promise both come out as 0. The bound is left alone. */
bool promises_join(char *const *targets, Promise *joined, GError **error);
