/* A metric against two keys, with the region that passes outlined. */
#pragma once

#include "report/plot/scale.h"
#include "report/study_report.h"
#include "study/sweep/points.h"

typedef struct HeatMap {
    const KeyScale *x;
    const KeyScale *y;
    Metric metric;
    Extent extent;
    const Point *first; /* this panel's first point; the strides count points */
    size_t x_stride;
    size_t y_stride;
    bool labels_rows;
} HeatMap;

/* Whether the sizing rule's limit, at which a full batch takes the whole poll interval, runs through the
 * panel. */
bool heat_map_has_sizing_rule(const HeatMap *map);

void heat_map_legend(Canvas *canvas, const View *view, const GArray *points, Metric metric,
                     bool with_sizing_rule);

/* The colour bar stands at `bar`, unless that has no width. */
void heat_map_draw(const HeatMap *map, Canvas *canvas, Frame frame, Frame bar);
