/* A sequence diagram as SVG. It is only lines and text at known places, so it needs no gnuplot. Errors and
 * trouble differ from the rest by their shape as well as by their colour. */
#include "engine/units.h"
#include "engine/visible.h"
#include "report/page/prose.h"
#include "report/sequence/drawing.h"

enum {
    GUTTER = 90,
    MARGIN = 16,
    HEAD = 100,
    ROW_HEIGHT = 26,
    CHARACTER = 7,
    LEAST_GAP = 200,
    LONGEST_TEXT = 90
};

static const char STYLE[] =
    "text{font:12px 'DejaVu Sans',Verdana,sans-serif;fill:#1a1a1a;text-anchor:middle}"
    ".title{font-size:16px;font-weight:bold;text-anchor:start}.caption,.time{fill:#555;text-anchor:start}"
    ".wait{fill:#555;font-style:italic;text-anchor:start}.lane{font-weight:bold}"
    ".label{paint-order:stroke;stroke:#fff;stroke-width:4px}"
    "text.error,text.trouble{fill:#a33c00}text.trouble{font-weight:bold}"
    "path{fill:none;stroke:#0072b2;stroke-width:1.5}path.life{stroke:#bbb}path.error{stroke:#d55e00}"
    ".dashed{stroke-dasharray:5 "
    "3}rect{fill:#eef3f7;stroke:#9fb3c2}rect.trouble{fill:#fbe3d6;stroke:#d55e00;stroke-width:2}"
    "rect.wait{fill:#f4f4f4;stroke:none}rect.page{fill:#fff;stroke:none}";

typedef struct LanePlaces {
    int x[MOST_MEMBER_LANES + 1];
    int width; /* of the whole picture */
} LanePlaces;

static int width_of(const char *text, bool is_bold)
{
    return (int)MIN(g_utf8_strlen(text, -1), LONGEST_TEXT) * (CHARACTER + is_bold) + MARGIN;
}

/* Lanes lie so far apart that every arrow has room for its text, and the picture is wide enough for every
 * note. */
static LanePlaces place_lanes(const Diagram *diagram)
{
    const int count = (int)diagram->lanes->len;
    int gap = LEAST_GAP;
    int reach[MOST_MEMBER_LANES + 1] = {0};
    g_assert(count <= MOST_MEMBER_LANES + 1);
    for (int lane = 0; lane < count; lane++) {
        reach[lane] = width_of(diagram->lanes->pdata[lane], true) / 2;
        gap = MAX(gap, 2 * reach[lane] + MARGIN);
    }
    for (guint i = 0; i < diagram->rows->len; i++) {
        const DiagramRow *row = diagram_row(diagram, i);
        if (row_is_arrow(row))
            gap = MAX(gap, width_of(row->text, true) / MAX(ABS(row->lane - diagram->coordinator), 1));
        else
            reach[row->lane] = MAX(reach[row->lane], width_of(row->text, row->kind == STEP_TROUBLE) / 2);
    }
    LanePlaces places = {.width = MAX(width_of(diagram->title, true) * 4 / 3,
                                      (int)g_utf8_strlen(diagram->caption, -1) * CHARACTER)};
    int first = 0;
    for (int lane = 0; lane < count; lane++)
        first = MAX(first, GUTTER + (diagram->lineup->clock.known ? MARGIN : 0) + reach[lane] - lane * gap);
    for (int lane = 0; lane < count; lane++) {
        places.x[lane] = first + lane * gap;
        places.width = MAX(places.width, places.x[lane] + reach[lane] + MARGIN);
    }
    return places;
}

static void put_text(GString *svg, const char *classes, int x, int y, const char *text)
{
    g_autofree char *shown = visible_text(text);
    const glong longest = g_str_equal(classes, "caption") ? G_MAXLONG : LONGEST_TEXT;
    const bool is_cut = g_utf8_strlen(shown, -1) > longest;
    g_autofree char *escaped =
        g_markup_escape_text(shown, is_cut ? g_utf8_offset_to_pointer(shown, longest - 1) - shown : -1);
    g_string_append_printf(svg, "<text class='%s' x='%d' y='%d'>%s%s</text>\n", classes, x, y, escaped,
                           is_cut ? "…" : "");
}

static void put_box(GString *svg, const char *class, int x, int top, const char *text)
{
    const int width = width_of(text, !g_str_equal(class, "note"));
    g_string_append_printf(svg, "<rect class='%s' x='%d' y='%d' width='%d' height='%d' rx='3'/>\n", class,
                           x - width / 2, top + 3, width, ROW_HEIGHT - 5);
    put_text(svg, class, x, top + 18, text);
}

static void put_arrow(GString *svg, const DiagramRow *row, int member, int coordinator, int top)
{
    const int from = row->kind == STEP_REQUEST ? member : coordinator;
    const int to = row->kind == STEP_REQUEST ? coordinator : member;
    const int back = from < to ? -8 : 8;
    const int y = top + ROW_HEIGHT - 5;
    const bool is_error = row->kind == STEP_ERROR;
    g_string_append_printf(svg, "<path class='%s' d='M%d %dH%d'/>\n",
                           is_error                  ? "error dashed"
                           : row->kind == STEP_REPLY ? "dashed"
                                                     : "request",
                           from, y, to);
    if (is_error)
        g_string_append_printf(svg, "<path class='error' d='M%d %dl%d 8m0 -8l%d 8'/>\n", to + back / 4, y - 4,
                               back, -back);
    else
        g_string_append_printf(svg, "<path d='M%d %dL%d %dl%d 4'/>\n", to + back, y - 4, to, y, back);
    put_text(svg, is_error ? "label error" : "label", (from + to) / 2, y - 6, row->text);
}

/* Returns the pixel row below the last. */
static int put_rows(GString *svg, const Diagram *diagram, const LanePlaces *places)
{
    int top = HEAD;
    for (guint i = 0; i < diagram->rows->len; i++, top += ROW_HEIGHT) {
        const DiagramRow *row = diagram_row(diagram, i);
        if (row->wait > 0) {
            g_autofree char *wait = g_strdup_printf("%s later", units_readable(row->wait).text);
            g_string_append_printf(svg, "<rect class='wait' x='0' y='%d' width='%d' height='16'/>\n", top + 5,
                                   places->width);
            put_text(svg, "wait", MARGIN, top + 17, wait);
            top += ROW_HEIGHT - 4;
        }
        if (i == 0 || row->at / MILLISECOND != row[-1].at / MILLISECOND) {
            g_autofree char *time = g_strconcat(prose_instant(diagram->lineup, row->at).text,
                                                diagram->lineup->clock.known ? "" : " s", NULL);
            put_text(svg, "time", MARGIN, top + 18, time);
        }
        if (row_is_arrow(row))
            put_arrow(svg, row, places->x[row->lane], places->x[diagram->coordinator], top);
        else
            put_box(svg, row->kind == STEP_TROUBLE ? "trouble" : "note", places->x[row->lane], top,
                    row->text);
    }
    return top;
}

char *diagram_svg(const Diagram *diagram)
{
    const LanePlaces places = place_lanes(diagram);
    g_autoptr(GString) rows = g_string_new("");
    const int foot = put_rows(rows, diagram, &places) + MARGIN / 2;
    const int height = foot + ROW_HEIGHT + MARGIN;
    GString *svg = g_string_new("");
    g_string_printf(svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d "
                    "%d'>\n<style>%s</style>\n"
                    "<rect class='page' width='100%%' height='100%%'/>\n",
                    places.width, height, places.width, height, STYLE);
    put_text(svg, "title", MARGIN, 28, diagram->title);
    put_text(svg, "caption", MARGIN, 50, diagram->caption);
    for (guint lane = 0; lane < diagram->lanes->len; lane++) {
        g_string_append_printf(svg, "<path class='life' d='M%d %dV%d'/>\n", places.x[lane], HEAD - ROW_HEIGHT,
                               foot + 3);
        put_box(svg, "lane", places.x[lane], HEAD - ROW_HEIGHT - 6, diagram->lanes->pdata[lane]);
        put_box(svg, "lane", places.x[lane], foot, diagram->lanes->pdata[lane]);
    }
    g_string_append_printf(svg, "%s</svg>\n", rows->str);
    return g_string_free(svg, FALSE);
}
