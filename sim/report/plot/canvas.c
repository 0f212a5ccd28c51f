#include "report/plot/canvas.h"

enum { EDGE = 16, SYMBOL_WIDTH = 26, LONGEST_LINE = 145, LONGEST_BOLD_LINE = 125, LONGEST_ENTRY = 110 };

void canvas_add(Canvas *canvas, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(canvas->commands, format, arguments);
    va_end(arguments);
}

/* Names that share a beginning or an end stay apart. */
static char *quote_within(const char *text, int longest)
{
    const long length = g_utf8_strlen(text, -1);
    if (length <= longest)
        return gnuplot_quote(text);
    g_autofree char *head = g_utf8_substring(text, 0, longest / 2);
    g_autofree char *shortened =
        g_strconcat(head, "…", g_utf8_offset_to_pointer(text, length - (longest - 1) / 2), NULL);
    return gnuplot_quote(shortened);
}

void canvas_quote(Canvas *canvas, const char *text, int longest)
{
    g_autofree char *quoted = quote_within(text, longest);
    g_string_append(canvas->commands, quoted);
}

void canvas_quote_tic(Canvas *canvas, const char *text, int longest)
{
    g_autofree char *quoted = quote_within(text, longest);
    g_autoptr(GString) label = g_string_new(quoted);
    g_string_replace(label, "%", "%%", 0);
    g_string_append(canvas->commands, label->str);
}

void canvas_text(Canvas *canvas, const char *text, int x, int y, const char *style)
{
    canvas_add(canvas, "set label ");
    canvas_quote(canvas, text, LONGEST_LINE);
    canvas_add(canvas, " at screen X(%d),Y(%d) %s\n", x, y, style);
}

/* The end of as much of the text as fits. A Chinese, Japanese or Korean character takes two columns. */
static const char *end_of_columns(const char *text, int columns)
{
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        columns -= g_unichar_iswide(g_utf8_get_char(text)) ? 2 : 1;
        if (columns < 0)
            break;
    }
    return text;
}

static void add_paragraph(Canvas *canvas, const char *text, const char *style, int columns)
{
    while (*text != '\0') {
        const char *end = end_of_columns(text, columns);
        const char *space = *end != '\0' ? g_utf8_strrchr(text, end - text, ' ') : NULL;
        end = space != NULL ? space + 1 : end;
        g_autofree char *line = g_strndup(text, (size_t)(end - text));
        canvas_text(canvas, line, EDGE, canvas->top + CANVAS_LINE / 2, style);
        canvas->top += CANVAS_LINE;
        text = end;
    }
}

Canvas *canvas_new(const char *name, const char *title, const char *subtitle)
{
    Canvas *canvas = g_new(Canvas, 1);
    *canvas = (Canvas){g_strdup(name), g_string_new(""), g_string_new(""), 0, EDGE - 6, EDGE, EDGE};
    canvas_add(canvas, "set multiplot\nunset key\nset border 3 linecolor rgb '#777777'\n"
                       "set tics out nomirror scale 0.5 textcolor rgb 'black'\n");
    g_autofree char *heading = g_utf8_substring(title, 0, MIN(g_utf8_strlen(title, -1), 2L * LONGEST_LINE));
    add_paragraph(canvas, heading, "font bold", LONGEST_BOLD_LINE);
    add_paragraph(canvas, subtitle, "", LONGEST_LINE);
    canvas->top += 6;
    return canvas;
}

void canvas_free(Canvas *canvas)
{
    g_string_free(canvas->commands, TRUE);
    g_string_free(canvas->data, TRUE);
    g_free(canvas->name);
    g_free(canvas);
}

void canvas_legend(Canvas *canvas, const char *text, LegendKind kind, int colour, const char *style)
{
    const int width =
        SYMBOL_WIDTH + 26 + (int)MIN(g_utf8_strlen(text, -1), LONGEST_ENTRY) * (CANVAS_CHARACTER - 1);
    if (canvas->legend_x + width > CANVAS_WIDTH) {
        canvas_end_legend(canvas);
        canvas->legend_x = canvas->legend_left;
    }
    const int x = canvas->legend_x;
    const int y = canvas->top + CANVAS_LINE / 2;
    if (kind == LEGEND_POINT)
        canvas_add(canvas, "set label '' at screen X(%d),Y(%d) point %s linecolor", x + 12, y, style);
    else if (kind == LEGEND_LINE)
        canvas_add(canvas, "set arrow from screen X(%d),Y(%d) to screen X(%d),Y(%d) nohead %s linecolor", x,
                   y, x + 21, y, style);
    else
        canvas_add(canvas,
                   "set object rectangle from screen X(%d),Y(%d) to screen X(%d),Y(%d) noclip fillstyle "
                   "solid %s noborder fillcolor",
                   x, y + 6, x + 21, y - 6, style);
    canvas_add(canvas, " rgb '#%06x'\n", (unsigned)colour);
    canvas_text(canvas, text, x + SYMBOL_WIDTH, y, "");
    canvas->legend_x += width;
}

void canvas_end_legend(Canvas *canvas)
{
    canvas->top += canvas->legend_x > EDGE ? CANVAS_LINE : 0;
    canvas->legend_x = EDGE;
}

void canvas_place(Canvas *canvas, Frame frame)
{
    canvas_add(canvas,
               "set lmargin at screen X(%d)\nset rmargin at screen X(%d)\n"
               "set tmargin at screen Y(%d)\nset bmargin at screen Y(%d)\n",
               frame.left, frame.left + frame.width, frame.top, frame.top + frame.height);
}

int canvas_block(Canvas *canvas, const char *columns)
{
    /* gnuplot would not count a block without a line. */
    g_string_append_printf(canvas->data, "%s# %s\nNaN NaN NaN NaN NaN NaN NaN\n",
                           canvas->blocks > 0 ? "\n\n" : "", columns);
    return canvas->blocks++;
}

void canvas_begin_plot(Canvas *canvas)
{
    canvas_add(canvas, "plot NaN");
}

void canvas_plot(Canvas *canvas, int block, const char *format, ...)
{
    canvas_add(canvas, ", \\\n     '%s.dat' index %d ", canvas->name, block);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(canvas->commands, format, arguments);
    va_end(arguments);
}

void canvas_end_plot(Canvas *canvas)
{
    canvas_add(canvas, "\nunset label\nunset arrow\nunset object\n");
}

bool canvas_draw(Canvas *canvas, OutDir *out, GError **error)
{
    g_autofree char *data_name = g_strconcat(canvas->name, ".dat", NULL);
    g_autofree char *pixels =
        g_strdup_printf("X(x) = x / %d.0\nY(y) = 1 - y / %d.0\n", CANVAS_WIDTH, canvas->top);
    g_string_prepend(canvas->commands, pixels);
    canvas_add(canvas, "unset multiplot\n");
    return out_dir_write(out, data_name, canvas->data->str, error) &&
           gnuplot_draw(out, &(Picture){canvas->name, CANVAS_WIDTH, canvas->top, canvas->commands}, error);
}
