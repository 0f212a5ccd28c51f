/* What the files that set drills up share. */
#pragma once

#include "study/drill.h"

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

/* drill_strains.c: the kinds from DRILL_PROTOCOLS_COUNT on. */
void drill_set_up_strain(Setup *setup, DrillKind kind);
