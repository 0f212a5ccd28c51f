/* The events of a replay while they are still on the logs' clock. */
#pragma once

#include "diagnose/staging/staging.h"

typedef struct ReplayCue {
    Micros at; /* -NEVER for the scenario's time 0 */
    EventKind kind;
    int seat;      /* NOT_LOGGED for an event of the cluster */
    int thread;    /* NOT_LOGGED for the whole process */
    Micros until;  /* 0 for an event that has no length; NEVER if it outlasts the logs */
    double factor; /* of a slowing, whose pod needs a full batch waiting */
    int64_t batch;
    const char *topic;
    int partitions;
    bool is_guess; /* the logs allow another kind of event */
} ReplayCue;

typedef struct CueSheet {
    ReplayStaging *staging;
    const Scenario *settings;
    GArray *cues; /* of ReplayCue */
} CueSheet;

static inline ReplayCue *cues_add(const CueSheet *sheet, Micros at, EventKind kind, int seat)
{
    g_array_append_vals(sheet->cues, &(ReplayCue){at, kind, seat, .thread = NOT_LOGGED}, 1);
    return &g_array_index(sheet->cues, ReplayCue, sheet->cues->len - 1);
}

/* Adds the cues of every fault, and writes into the scenario what else they need. */
void cues_add_faults(const CueSheet *sheet);
