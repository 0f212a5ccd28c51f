/* A study that plays its own faults drops the scenario's events and autoscalers. These keep, in a copy of its
 * JSON, the size that those would have brought. */
#pragma once

#include "scenario/document.h"

/* The most pods that the entry's autoscaler or `scale` events ask for, or else its `count`. */
int steady_size(const Scenario *scenario, const EntrySpec *entry);

/* Makes every entry and topic of `document`, which `scenario` was read from, start at its largest size.
 * Returns whether that changed any. */
bool steady_sizes(Document *document, const Scenario *scenario);

/* Turns every curve of `document` into the rate of its busiest five minutes. Returns whether there was one.
 */
bool steady_rates(Document *document, const Scenario *scenario);

/* Every entry and topic starts at its largest size. True if that changed any. */
bool steady_group(cJSON *json, const Scenario *scenario);

/* Every curve becomes the rate of its busiest five minutes. True if there was one. */
bool steady_traffic(cJSON *json, const Scenario *scenario);

/* Only deploys stay, as the pattern for that drill. */
void steady_events(cJSON *json);
