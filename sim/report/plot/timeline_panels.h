/* The panels of a timeline, which are laid out from the top down on one time axis. */
#pragma once

#include "report/plot/canvas.h"
#include "report/plot/timeline.h"

typedef struct Plot {
    Canvas *canvas;
    const Scenario *scenario;
    GString *marks; /* commands for what runs through every panel */
    int left;       /* in pixels */
    int width;
    Micros duration; /* of the axis */
    Micros unit;
} Plot;

/* A title, after which the panel's legend may follow; then the panel itself, ready for its plots. */
void panel_begin(const Plot *plot, const char *title);
void panel_place(const Plot *plot, int height);

/* In pixels: what the labels of the rows need. */
int panel_label_breadth(const Scenario *scenario, const Timeline *timeline);

/* A row for each consumer, and then one for each partition. */
void panel_add_rows(const Plot *plot, const Timeline *timeline);

/* The rate of writing, if that varies. */
void panel_add_rate(const Plot *plot);

/* The pods, if any are deployed or scaled, and then the lag, which has the labels of the time axis. */
void panel_add_series(const Plot *plot, const RunResult *result, int64_t most_records);
