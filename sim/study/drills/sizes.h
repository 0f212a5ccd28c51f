/* The figures of a scenario by which its drills are sized. Each counts only the entries that start by
 * themselves before the scenario ends. */
#pragma once

#include "scenario/scenario.h"

/* Steps through those entries. Start with NULL. */
static inline bool next_starting_entry(const Scenario *scenario, const EntrySpec **entry)
{
    g_assert(scenario->entries != NULL);
    const EntrySpec *end = scenario->entries + scenario->entry_count;
    *entry = *entry != NULL ? *entry + 1 : scenario->entries;
    while (*entry < end && (*entry)->start >= scenario->duration)
        ++*entry;
    return *entry < end;
}

int drill_process_count(const Scenario *scenario);

/* When the last entry starts; 0 if none does. */
Micros drill_last_start(const Scenario *scenario);

/* The first of the entries with the most processes. There must be an entry. */
const EntrySpec *drill_largest_entry(const Scenario *scenario);

/* The largest full batch of any entry. */
int64_t drill_largest_batch(const Scenario *scenario);

/* The records for each partition in the backlog drill: a minute of traffic, or two full batches if that is
 * more. */
int64_t drill_backlog(const Scenario *scenario);

/* The longest that a consumer's two rebalance callbacks usually take together. A sink task flushes in one. */
Micros drill_callback_time(const Scenario *scenario);

/* How much longer a run must last before it can be judged, where a single record takes seconds or more. */
Micros drill_patience(const Scenario *scenario);

/* How long consumers that start together take to get their partitions. */
Micros drill_time_to_join(const Scenario *scenario);
