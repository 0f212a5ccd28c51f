/* How a run's late records came about: what each is put down to, and when they arrived. It is all zeros
 * without a deadline. observe/records/late.h works it out. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* The least and the most that a figure of a fast-forwarded run may be under --exact. */
typedef struct LateRange {
    double least;
    double greatest;
} LateRange;

/* The stretch of arrivals with the greatest share of late records. */
typedef struct WorstWindow {
    Micros from;
    Micros until;
    int64_t late;
    int64_t records;
} WorstWindow;

typedef struct Budget {
    Micros deadline; /* 0 if there is none */
    Micros window;   /* 0 if the run is one window */
    WorstWindow worst;

    /* How far fast-forward's samples can be trusted. A saved trace does not keep this. */
    double standard_error; /* of `late` */
    LateRange late_range;
    LateRange worst_share_range;
} Budget;
