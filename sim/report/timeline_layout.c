#include "report/timeline_layout.h"

#include "report/gnuplot.h"

#include <string.h>

double plot_screen_y(const Plot *plot, int pixels_down)
{
    return 1 - (double)pixels_down / plot->height;
}

void plot_place_panel(Plot *plot, int height)
{
    g_string_append_printf(plot->commands, "set tmargin at screen %.5f\nset bmargin at screen %.5f\n",
                           plot_screen_y(plot, plot->top), plot_screen_y(plot, plot->top + height));
    plot->top += height;
}

void plot_add_text(Plot *plot, const char *text, int x, int y, const char *style)
{
    g_autofree char *quoted = gnuplot_quote(text);
    g_string_append_printf(plot->commands, "set label %s at screen %.5f,%.5f %s\n", quoted, (double)x / WIDTH,
                           plot_screen_y(plot, y), style);
}

int plot_add_legend_entry(Plot *plot, const char *label, int colour, int x)
{
    const int y = plot->top + LEGEND_HEIGHT - 13;
    g_string_append_printf(plot->commands,
                           "set object rectangle from screen %.5f,%.5f to screen %.5f,%.5f noclip fillcolor "
                           "rgb '#%06x' fillstyle solid noborder\n",
                           (double)x / WIDTH, plot_screen_y(plot, y + 6), (double)(x + 14) / WIDTH,
                           plot_screen_y(plot, y - 6), (unsigned)colour);
    plot_add_text(plot, label, x + 19, y, "");
    return x + 34 + (int)strlen(label) * (CHARACTER_WIDTH - 1);
}
