/* The picture of one run: events, generations, consumers, partitions, pods, latency and lag on one time axis.
 */
#pragma once

#include "observe/result.h"
#include "report/out/dir.h"

/* What the pictures of several runs share, so that they can be read against each other. */
typedef struct TimelineScale {
    Micros duration;
    int64_t records;
    int64_t pods;
    double shortest_latency_s; /* 0 while there is none */
    double longest_latency_s;
    int left; /* margin, in pixels */
} TimelineScale;

/* Widens the scale, which starts as all zeros, to fit this result. The result must have a timeline. */
void timeline_scale_fit(TimelineScale *scale, const RunResult *result);

typedef struct TimelinePlot {
    const char *name; /* of its files, without an ending */
    const char *title;
    TimelineScale scale;
    const GArray *checks; /* of Check, whose targets for latency are drawn; may be NULL */
} TimelinePlot;

/* Draws the panels that the result can fill: without accounts there are only consumers and partitions. */
bool timeline_draw(OutDir *out, const TimelinePlot *picture, const RunResult *result, GError **error);

/* The picture's words and colours, which report.html's explorer shares. STATE_DOWN has neither. */
const char *timeline_state_label(const Lineup *lineup, ConsumerState state);
int timeline_state_colour(ConsumerState state);
char *timeline_partition_label(const Lineup *lineup, int group_partition);
