/* Pictures, drawn by gnuplot from a script and data that are saved beside them. */
#pragma once

#include "report/out/dir.h"

/* Okabe and Ito's colours, which stay apart for colour-blind readers. */
#define COLOUR_ORANGE 0xe69f00
#define COLOUR_SKY 0x56b4e9
#define COLOUR_GREEN 0x009e73
#define COLOUR_YELLOW 0xf0e442
#define COLOUR_BLUE 0x0072b2
#define COLOUR_VERMILION 0xd55e00
#define COLOUR_PURPLE 0xcc79a7

typedef struct Picture {
    const char *name; /* of the script and the images, without an ending */
    int width;
    int height;
    GString *commands; /* may use `font bold` */
} Picture;

/* A gnuplot string, in which nothing is expanded or run. The SVG gets the whole text, which its viewer draws,
 * and the PNG gets what the installed fonts can draw. */
char *gnuplot_quote(const char *text);

/* Writes NAME.gp, and has gnuplot make NAME.svg and NAME.png. Without gnuplot it says how to install it, and
 * succeeds. */
bool gnuplot_draw(OutDir *out, const Picture *picture, GError **error);
