/* A metric against one key: lines with bands, the target, and which values pass. */
#pragma once

#include "report/plot/scale.h"
#include "report/study_report.h"

#include <math.h>

enum { MOST_CURVES = 7 };

typedef struct Curve {
    const Summary *first; /* there is one for each of the scale's values, `stride` bytes apart */
    size_t stride;
} Curve;

typedef struct LineChart {
    const KeyScale *x;
    const View *view;
    Metric metric;
    Extent extent;
    int curve_count;
    Curve curves[MOST_CURVES];
} LineChart;

/* Widens the chart's extent to hold its present curves and its targets. */
void line_chart_measure(LineChart *chart);

/* `labels` name the curves, if there are several. */
void line_chart_legend(const LineChart *chart, Canvas *canvas, char *const *labels);
void line_chart_draw(const LineChart *chart, Canvas *canvas, Frame frame);

/* A mean over only some of the runs would flatter a point, so it is not drawn. */
static inline double mean_to_draw(const Summary *summary, Metric metric)
{
    return summary->metrics[metric].count == summary->runs ? summary->metrics[metric].mean : (double)NAN;
}
