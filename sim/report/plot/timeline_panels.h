/* The panels of a timeline, which are laid out from the top down on one time axis. */
#pragma once

#include "report/plot/canvas.h"
#include "report/plot/timeline.h"

typedef struct Plot {
    Canvas *canvas;
    const Lineup *lineup;
    GString *marks; /* commands for what runs through every panel */
    int left;       /* in pixels */
    int width;
    Micros from; /* these two are of the axis */
    Micros duration;
    Micros unit; /* in which the axis is labelled */
} Plot;

/* Writes a panel's title. Its legend may follow. */
void panel_begin(const Plot *plot, const char *title);

/* Ends the legend and places the panel below it, ready for its plots. */
void panel_place(const Plot *plot, int height);

/* Gives the panel that has just been placed the labels of the time axis. Only the lowest has them. */
void panel_label_time(const Plot *plot);

/* The pixels that the labels of the rows need. */
int panel_label_breadth(const Lineup *lineup, const Timeline *timeline);

/* Adds a panel with a row for each consumer, and one with a row for each partition if there are any. */
void panel_add_rows(const Plot *plot, const Timeline *timeline, bool are_lowest);

/* Adds the rate of writing, if that varies. */
void panel_add_rate(const Plot *plot, const Timeline *timeline);

/* Adds the labels of what was played, and if those are few, a line for each through the panels that follow.
 */
void panel_add_marks(const Plot *plot, const RunResult *result);

/* Adds the pods, the latency, and then the lag as the lowest panel. */
void panel_add_series(const Plot *plot, const RunResult *result, const TimelinePlot *picture);
