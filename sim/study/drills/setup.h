/* What the files that set drills up share. */
#pragma once

#include "study/drills/drill.h"

typedef struct Setup {
    const Document *original;
    const Scenario *scenario;
    const DrillOptions *options;
    cJSON *json; /* of the drill */
    cJSON *events;
    Micros warmup;
    Micros at;
    Micros length; /* until the last thing is done */
    Micros aftermath;
    GString *description;
} Setup;

cJSON *drill_add_event(Setup *setup, EventKind kind, const char *who, Micros after);

/* The name of the process that a fault hits. Some entry must start by itself. */
const char *drill_victim(const Setup *setup);

/* Steps through the entries that start by themselves. Start with NULL. */
static inline bool drill_next_entry(const Scenario *scenario, const EntrySpec **entry)
{
    const EntrySpec *end = scenario->entries + scenario->entry_count;
    *entry = *entry != NULL ? *entry + 1 : scenario->entries;
    while (*entry < end && (*entry)->start >= scenario->duration)
        ++*entry;
    return *entry < end;
}

/* work_sizes.c: the largest full batch of any entry. */
int64_t drill_largest_batch(const Scenario *scenario);

/* strains.c: the kinds from DRILL_PROTOCOLS_COUNT on. */
void drill_set_up_strain(Setup *setup, DrillKind kind);
