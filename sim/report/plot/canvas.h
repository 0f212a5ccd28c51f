/* A picture of several panels, laid out in pixels from the top down. */
#pragma once

#include "report/plot/gnuplot.h"

enum { CANVAS_WIDTH = 1100, CANVAS_CHARACTER = 8, CANVAS_LINE = 20 };

typedef struct Canvas {
    char *name;
    GString *commands;
    GString *data; /* NAME.dat */
    int blocks;
    int top; /* of what comes next */
    int legend_x;
    int legend_left; /* where a legend that wraps goes on */
} Canvas;

Canvas *canvas_new(const char *name, const char *title, const char *subtitle);
void canvas_free(Canvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Canvas, canvas_free)

void canvas_add(Canvas *canvas, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds `text` as a string of at most `longest` characters. A tic's label is a format, and so differs. */
void canvas_quote(Canvas *canvas, const char *text, int longest);
void canvas_quote_tic(Canvas *canvas, const char *text, int longest);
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

void canvas_place(Canvas *canvas, Frame frame);

/* Starts a block of NAME.dat, and returns its index. */
int canvas_block(Canvas *canvas, const char *columns);

/* `canvas_begin_plot`, any number of `canvas_plot`, then `canvas_end_plot`. */
void canvas_begin_plot(Canvas *canvas);
void canvas_plot(Canvas *canvas, int block, const char *format, ...) G_GNUC_PRINTF(3, 4);
void canvas_end_plot(Canvas *canvas);

bool canvas_draw(Canvas *canvas, OutDir *out, GError **error);
