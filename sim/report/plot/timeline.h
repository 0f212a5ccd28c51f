/* The picture of one run: generations, consumers, partitions and lag on one time axis. */
#pragma once

#include "observe/result.h"
#include "report/out/dir.h"

/* What the pictures of several runs share, so that they can be read against each other. */
typedef struct TimelineScale {
    Micros duration;
    int64_t records;
    int left; /* margin, in pixels */
} TimelineScale;

/* Start from zeros. `result` has a timeline. */
void timeline_scale_include(TimelineScale *scale, const Scenario *scenario, const RunResult *result);

typedef struct TimelinePlot {
    const char *name; /* of its files, without an ending */
    const char *title;
    const char *series_file; /* which must be written first */
    TimelineScale scale;
} TimelinePlot;

bool timeline_plot_write(OutDir *out, const TimelinePlot *picture, const Scenario *scenario,
                         const RunResult *result, GError **error);
