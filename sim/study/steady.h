/* A study that plays its own faults drops the scenario's events and autoscalers. These keep, in the derived
 * scenario, the size that those would have brought. */
#pragma once

#include "scenario/document.h"

/* The most pods that the entry's autoscaler or `scale` events ask for, or else its `count`. */
int steady_size(const Scenario *scenario, const EntrySpec *entry);

/* Makes every entry and topic of `document`, which `scenario` was read from, start at its largest size.
 * Returns whether that changed any. */
bool steady_sizes(Document *document, const Scenario *scenario);

/* The peak is a mean over this long, since the lag absorbs a shorter burst. */
#define PEAK_WINDOW (5 * MINUTE)

typedef struct TrafficPeak {
    double rate;
    Micros at; /* the middle of its window */
} TrafficPeak;

/* The highest mean rate over a window. The windows end at `duration`, and at each `step` before it. */
TrafficPeak steady_peak(const Traffic *traffic, Micros duration, Micros window, Micros step);

/* Turns every curve of `document` into the rate of its busiest five minutes. Returns whether there was one.
 */
bool steady_rates(Document *document, const Scenario *scenario);

/* The partitions that a topic has at the start, or when it is created. */
int steady_first_size(const Traffic *traffic);
