/* A picture of several panels, laid out in pixels from the top down. */
#pragma once

#include "report/plot/gnuplot.h"

enum { CANVAS_WIDTH = 1100, CANVAS_CHARACTER = 8, CANVAS_LINE = 20 };

typedef struct Canvas {
    char *name;
    GString *commands;
    GString *data; /* NAME.dat */
    int blocks;
    int top; /* the pixel row at which the next part begins */
    int legend_x;
    int legend_left; /* where a legend that wraps goes on */
} Canvas;

/* The canvas begins with the title and the subtitle. `name` is that of its files, without an ending. */
Canvas *canvas_new(const char *name, const char *title, const char *subtitle);
void canvas_free(Canvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Canvas, canvas_free)

/* Adds gnuplot commands as they stand, so no text of a user's may be passed here. */
void canvas_add(Canvas *canvas, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These add any text as a gnuplot string of at most `longest` characters. gnuplot reads the label of a tic
 * as a format, so canvas_quote_tic also doubles each %. */
void canvas_quote(Canvas *canvas, const char *text, int longest);
void canvas_quote_tic(Canvas *canvas, const char *text, int longest);

/* Places any text at a pixel. `style` is gnuplot's options for the label. */
void canvas_text(Canvas *canvas, const char *text, int x, int y, const char *style);

/* Entries follow each other, and wrap. `style` is that of a point, a line or a box. */
typedef enum LegendKind { LEGEND_POINT, LEGEND_LINE, LEGEND_BOX } LegendKind;
void canvas_legend(Canvas *canvas, const char *text, LegendKind kind, int colour, const char *style);
void canvas_end_legend(Canvas *canvas);

typedef struct Frame {
    int left;
    int top;
    int width;
    int height;
} Frame;

/* The next plot fills this frame, which is in pixels. */
void canvas_place(Canvas *canvas, Frame frame);

/* Starts a block of NAME.dat, and returns its index. */
int canvas_block(Canvas *canvas, const char *columns);

/* A plot is canvas_begin_plot, then a canvas_plot for each layer with its `using` and `with` clauses, and
 * then canvas_end_plot. */
void canvas_begin_plot(Canvas *canvas);
void canvas_plot(Canvas *canvas, int block, const char *format, ...) G_GNUC_PRINTF(3, 4);
void canvas_end_plot(Canvas *canvas);

/* Writes the data and the script to `out`, and draws the picture. The canvas cannot be added to
 * afterwards. */
bool canvas_draw(Canvas *canvas, OutDir *out, GError **error);
