/* The picture of an error budget: how it burns down as the records arrive, and on what. With windows, a
 * second panel has the share of late records in each. */
#pragma once

#include "observe/result.h"
#include "report/plot/canvas.h"

typedef struct BurnDown {
    const char *name;      /* of its files, without an ending */
    double allowed;        /* the share that may be late over the run; NaN if there is no target */
    double allowed_window; /* the same for each window */
} BurnDown;

/* The result's budget has steps. */
bool burn_down_draw(OutDir *out, const BurnDown *picture, const RunResult *result, GError **error);
