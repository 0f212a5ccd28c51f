#include "report/page/page.h"

#include "engine/visible.h"
#include "report/out/names.h"
#include "report/page/prose.h"

/* An SVG has an element for each box, so a crowded one is several times the size of its PNG. */
enum { LARGEST_SVG_BYTES = 150000 };

static const char STYLE[] =
    "body{font:16px/1.5 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:70rem;margin:0 auto;"
    "padding:1rem 1rem 3rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.4rem}h2{font-size:1.15rem;margin-top:2rem}p{max-width:52rem}\n"
    ".verdict{font-size:1.15rem;font-weight:600;padding:.7rem 1rem;border-left:.4rem solid #d55e00;"
    "background:#fdf1e7}\n"
    ".verdict.good{border-color:#0072b2;background:#e9f3fa}\n"
    ".scroll{overflow-x:auto;margin:1rem 0}\n"
    "figure{margin:1.5rem 0}img{display:block;width:100%;min-width:44rem;height:auto}\n"
    "figcaption{color:#555;font-size:.9rem}\n"
    "@media(max-width:46rem){figcaption::before{content:'Scroll the picture sideways for the rest. '}}\n"
    "table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.25rem .7rem;border-bottom:1px solid #ddd;text-align:right;white-space:nowrap}\n"
    "th{border-color:#888}.label{text-align:left}\n"
    "pre{background:#f4f4f4;padding:.7rem;white-space:pre-wrap;font-size:.85rem}\n";

static void append_element(GString *html, const char *tag, const char *class, const char *text)
{
    g_autofree char *valid = visible_text(text);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append_printf(html, "<%s", tag);
    if (class != NULL)
        g_string_append_printf(html, " class=\"%s\"", class);
    g_string_append_printf(html, ">%s</%s>", escaped, tag);
}

static void append_block(GString *html, const char *tag, const char *class, const char *text)
{
    append_element(html, tag, class, text);
    g_string_append_c(html, '\n');
}

Page *page_new(const char *command, const char *scenario_name)
{
    Page *page = g_new(Page, 1);
    g_autofree char *title = g_strdup_printf("rebalsim %s: %s", command, scenario_name);
    *page = (Page){g_string_new(""),
                   g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"),
                   MEDIUM_BOTH};
    append_block(page->html, "title", NULL, title);
    g_string_append_printf(page->html, "<style>\n%s</style>\n</head>\n<body>\n", STYLE);
    append_block(page->html, "h1", NULL, title);
    return page;
}

void page_free(Page *page)
{
    g_string_free(page->text, TRUE);
    g_string_free(page->html, TRUE);
    g_free(page);
}

void page_verdict(Page *page, bool good, const char *text)
{
    prose_wrap(page->text, "", text);
    append_block(page->html, "p", good ? "verdict good" : "verdict", text);
}

void page_say(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (page->medium != MEDIUM_HTML)
        prose_wrap(page->text, "  ", text);
    if (page->medium != MEDIUM_TEXT)
        append_block(page->html, "p", NULL, text);
}

void page_heading(Page *page, const char *text)
{
    if (page->medium != MEDIUM_HTML)
        g_string_append_printf(page->text, "%s%s\n", g_str_has_suffix(page->text->str, "\n\n") ? "" : "\n",
                               text);
    if (page->medium != MEDIUM_TEXT)
        append_block(page->html, "h2", NULL, text);
}

void page_code(Page *page, const char *text)
{
    append_block(page->html, "pre", NULL, text);
}

/* As an image, so that nothing in it can run or clash with another picture's ids. */
static bool append_image(GString *html, const OutDir *out, const char *name, const char *ending,
                         const char *type, gsize most_bytes)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%s", out->staging, name, ending);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL) || length > most_bytes)
        return false;
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, length);
    g_string_append_printf(html,
                           "<div class=\"scroll\"><img alt=\"%s\" src=\"data:image/%s;base64,%s\"></div>\n",
                           name, type, encoded);
    return true;
}

void page_picture(Page *page, const OutDir *out, const char *name, const char *caption)
{
    g_string_append(page->html, "<figure>\n");
    if (!append_image(page->html, out, name, "svg", "svg+xml", LARGEST_SVG_BYTES) &&
        !append_image(page->html, out, name, "png", "png", G_MAXSIZE))
        append_block(page->html, "p", NULL, "This picture was not drawn, because gnuplot is not installed.");
    append_block(page->html, "figcaption", NULL, caption);
    g_string_append(page->html, "</figure>\n");
}

void page_table(Page *page, const Table *table)
{
    if (page->medium != MEDIUM_HTML)
        table_append_text(page->text, table);
    if (page->medium == MEDIUM_TEXT)
        return;
    g_string_append(page->html, "<div class=\"scroll\"><table>\n");
    for (guint row = 0; row < table->rows->len; row++) {
        g_string_append(page->html, "<tr>");
        for (guint column = 0; column < table_column_count(table); column++)
            append_element(page->html, row == 0 ? "th" : "td", column < table->labels ? "label" : NULL,
                           table_cell_at(table, row, column));
        g_string_append(page->html, "</tr>\n");
    }
    g_string_append(page->html, "</table></div>\n");
}

bool page_write(const Page *page, OutDir *out, GError **error)
{
    g_autofree char *html = g_strconcat(page->html->str, "</body>\n</html>\n", NULL);
    return out_dir_write(out, REPORT_FILE, html, error);
}
