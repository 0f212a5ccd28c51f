/* What the files that draw a timeline share. It is laid out from the top down. */
#pragma once

#include "report/timeline_plot.h"

/* In pixels. */
enum {
    WIDTH = 1200,
    RIGHT_MARGIN = 30,
    CHARACTER_WIDTH = 8,
    LINE_HEIGHT = 16,
    HEADING_HEIGHT = 62,
    GENERATIONS_HEIGHT = 22,
    LEGEND_HEIGHT = 36,
    LAG_HEIGHT = 150,
    ARRIVALS_HEIGHT = 70,
    AXIS_HEIGHT = 68,
};

typedef struct Plot {
    const TimelinePlot *picture;
    const Scenario *scenario;
    const RunResult *result;
    GString *commands;
    GString *marks;
    int height;
    int left;
    int top; /* of what comes next */
    double unit_s;
} Plot;

/* timeline_layout.c */
double plot_screen_y(const Plot *plot, int pixels_down);
void plot_place_panel(Plot *plot, int height);
void plot_add_text(Plot *plot, const char *text, int x, int y, const char *style);

/* Returns where the next entry goes. */
int plot_add_legend_entry(Plot *plot, const char *label, int colour, int x);

/* timeline_panels.c */
int panel_height(const Raster *raster);
void panel_widen_for_labels(TimelineScale *scale, const Scenario *scenario, const Raster *raster,
                            bool of_partitions);
bool panel_add(Plot *plot, OutDir *out, const Raster *raster, bool of_partitions, GError **error);
