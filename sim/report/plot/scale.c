#include "report/plot/scale.h"

#include "study/range.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TIC = 30, LONGEST_TICK_LABEL = 60, FEW_VALUES = 12 };

static const char *unit_of_field(const char *key)
{
    static const char *const units[][2] = {{"count", " (processes)"},
                                           {"rate", " (records a second)"},
                                           {"backlog", " (records)"},
                                           {"threads", " (in each process)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strcmp(key_field(key), units[i][0]) == 0)
            return units[i][1];
    return "";
}

static bool read_positions(KeyScale *scale, const char *key, QuantityKind *kind)
{
    double *x = scale->positions;
    for (guint i = 0; i < scale->values->len; i++) {
        Quantity quantity;
        if (!quantity_parse(key, scale->values->pdata[i], &quantity) || (i > 0 && quantity.kind != *kind))
            return false;
        *kind = quantity.kind;
        x[i] = quantity.number;
        if (i > 0 && (x[i] - x[i - 1]) * (x[1] - x[0]) <= 0)
            return false;
    }
    return true;
}

KeyScale key_scale_new(const char *key, const GPtrArray *values)
{
    KeyScale scale = {.values = values, .positions = g_new0(double, values->len), .whole = true};
    QuantityKind kind = QUANTITY_NUMBER;
    double *x = scale.positions;
    scale.numeric = read_positions(&scale, key, &kind) && values->len > 1;
    const double least = fmin(x[0], x[values->len - 1]);
    const double greatest = fmax(x[0], x[values->len - 1]);
    const bool in_seconds = scale.numeric && kind == QUANTITY_DURATION && greatest >= 2000;
    scale.logarithmic = scale.numeric && least > 0 && x[values->len / 2] < least + (greatest - least) / 3 &&
                        greatest >= 8 * least;
    for (guint i = 0; i < values->len; i++) {
        x[i] = !scale.numeric ? i : in_seconds ? x[i] / 1000 : x[i];
        scale.whole &= x[i] == floor(x[i]);
    }
    const char *unit = kind == QUANTITY_FACTOR ? " (times the scenario's)" : unit_of_field(key);
    scale.plain_label = g_strconcat(key, unit, NULL);
    if (scale.numeric && kind == QUANTITY_DURATION)
        unit = in_seconds ? ", in seconds" : ", in milliseconds";
    else if (scale.numeric && kind == QUANTITY_PERCENT)
        unit = ", in per cent";
    scale.label = g_strconcat(key, unit, NULL);
    return scale;
}

void key_scale_clear(KeyScale *scale)
{
    g_free(scale->label);
    g_free(scale->plain_label);
    g_free(scale->positions);
}

int key_scale_breadth(const KeyScale *scale)
{
    long longest = 0;
    for (guint i = 0; i < scale->values->len; i++)
        longest = MAX(longest, g_utf8_strlen(scale->values->pdata[i], -1));
    return (int)MIN(longest, LONGEST_TIC) * CANVAS_CHARACTER + 8;
}

/* Numbers that do not fit are thinned out instead. */
static bool is_slanted(const KeyScale *scale, int width)
{
    return !scale->numeric && key_scale_breadth(scale) * (int)scale->values->len > width;
}

int key_scale_depth(const KeyScale *scale, int width)
{
    return is_slanted(scale, width) ? key_scale_breadth(scale) * 2 / 3 : 0;
}

static void set_label(Canvas *canvas, const char *label)
{
    canvas_add(canvas, "set xlabel ");
    canvas_quote(canvas, label, LONGEST_TICK_LABEL);
    canvas_add(canvas, "\n");
}

void key_scale_set_slots(const KeyScale *scale, Canvas *canvas, char axis, int length)
{
    const int count = (int)scale->values->len;
    const bool slanted = axis == 'x' && is_slanted(scale, length);
    const int room = axis == 'y' ? 15 : slanted ? 24 : key_scale_breadth(scale);
    const int step = (room * count + length - 1) / length;
    if (axis == 'x')
        set_label(canvas, scale->plain_label);
    canvas_add(canvas, "set %crange [-0.5:%d.5]\nset %ctics out nomirror scale 0.5 %s(", axis, count - 1,
               axis, slanted ? "rotate by 40 right " : "");
    for (int i = 0; i < count; i += step) {
        canvas_add(canvas, "%s", i > 0 ? ", " : "");
        canvas_quote_tic(canvas, scale->values->pdata[i], LONGEST_TIC);
        canvas_add(canvas, " %d", i);
    }
    canvas_add(canvas, ")\n");
}

void key_scale_set_x(const KeyScale *scale, Canvas *canvas, int width)
{
    if (!scale->numeric) {
        key_scale_set_slots(scale, canvas, 'x', width);
        return;
    }
    const guint count = scale->values->len;
    const double least = fmin(scale->positions[0], scale->positions[count - 1]);
    const double greatest = fmax(scale->positions[0], scale->positions[count - 1]);
    const double air = scale->logarithmic ? pow(greatest / least, 0.02) : (greatest - least) / 50;
    set_label(canvas, scale->label);
    canvas_add(canvas, "set format x '%%.8g'\n");
    if (scale->logarithmic)
        canvas_add(canvas, "set logscale x\nset xrange [%.10g:%.10g]\n", least / air, greatest * air);
    else
        canvas_add(canvas, "set xrange [%.14g:%.14g]\n", least - air, greatest + air);
    if (scale->logarithmic && count <= FEW_VALUES) {
        for (guint i = 0; i < count; i++)
            canvas_add(canvas, "%s%.10g", i == 0 ? "set xtics (" : ", ", scale->positions[i]);
        canvas_add(canvas, ")\n");
    } else if (scale->logarithmic && greatest < 1e4 * least) {
        canvas_add(canvas, "set for [e=%.0f:%.0f] xtics add (2 * 10.0**e, 5 * 10.0**e)\n",
                   floor(log10(least)), floor(log10(greatest)));
    } else if (!scale->logarithmic && scale->whole && greatest - least <= FEW_VALUES) {
        canvas_add(canvas, "set xtics 1\n");
    }
}

void extent_add(Extent *extent, double value)
{
    if (!isfinite(value))
        return;
    extent->least = fmin(extent->least, value);
    extent->greatest = fmax(extent->greatest, value);
    if (value > 0)
        extent->least_positive = fmin(extent->least_positive, value);
}
