/* Plays the scenario's starts and events. */
#pragma once

#include "model/app/process.h"

typedef struct Cue Cue;

typedef struct Script {
    Fleet *fleet;
    Cue *cues;
} Script;

void script_init(Script *script, Fleet *fleet);
void script_clear(Script *script);
