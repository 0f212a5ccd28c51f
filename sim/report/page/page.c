#include "report/page/page.h"

#include "engine/visible.h"
#include "report/out/names.h"
#include "report/page/assets.h"
#include "report/page/prose.h"

/* An SVG has an element for each box, so a crowded one is several times the size of its PNG. */
enum { LARGEST_SVG_BYTES = 150000 };

/* The page may load nothing, and may run no script but ours. */
static void append_policy(GString *html)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)EXPLORER_SCRIPT, -1);
    g_checksum_get_digest(checksum, digest, &length);
    g_autofree char *hash = g_base64_encode(digest, length);
    g_string_append_printf(html,
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                           "img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
                           hash);
}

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
                   MEDIUM_BOTH, false};
    append_block(page->html, "title", NULL, title);
    g_string_append_printf(page->html, "<style>\n%s</style>\n", PAGE_STYLE);
    append_policy(page->html);
    g_string_append(page->html, "</head>\n<body>\n");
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

void page_linked_heading(Page *page, const char *anchor, const char *text)
{
    g_string_append_printf(page->html, "<div id=\"%s\">", anchor);
    append_element(page->html, "h3", NULL, text);
    g_string_append(page->html, "</div>\n");
}

void page_explorer(Page *page, const char *packed, const char *title)
{
    g_autofree char *escaped = g_markup_escape_text(title != NULL ? title : "", -1);
    g_string_append_printf(page->html, "<div class=\"explorer\" data-title=\"%s\" data-run=\"%s\"></div>\n",
                           escaped, packed);
    page->has_explorer = true;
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

static void append_cell(GString *html, const Table *table, guint row, guint column)
{
    const char *text = table_cell_at(table, row, column);
    const char *anchor = row == 0 && column < table->anchors->len ? table->anchors->pdata[column] : NULL;
    const bool is_command = table->ends_in_command && column + 1 == table_column_count(table);
    if (anchor != NULL) {
        g_autofree char *valid = visible_text(text);
        g_autofree char *link = g_markup_printf_escaped("<th><a href=\"#%s\">%s</a></th>", anchor, valid);
        g_string_append(html, link);
    } else if (row > 0 && is_command) {
        append_element(html, "td", "command", text);
    } else {
        append_element(html, row == 0 ? "th" : "td", column < table->labels || is_command ? "label" : NULL,
                       text);
    }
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
            append_cell(page->html, table, row, column);
        g_string_append(page->html, "</tr>\n");
    }
    g_string_append(page->html, "</table></div>\n");
}

void page_explain_commands(Page *page)
{
    append_block(page->html, "p", NULL,
                 "To explore a row's first run, run the command at its end in this report's folder, and open "
                 "closer/" REPORT_FILE ". Its other runs have the seeds that follow.");
}

void page_runs(Page *page, const char *heading, const Table *table)
{
    const Medium medium = page->medium;
    if (!table->ends_in_command)
        return;
    page->medium = MEDIUM_HTML;
    page_heading(page, heading);
    page_table(page, table);
    page_explain_commands(page);
    page->medium = medium;
}

bool page_write(const Page *page, OutDir *out, GError **error)
{
    g_autoptr(GString) html = g_string_new(page->html->str);
    if (page->has_explorer)
        g_string_append_printf(html, "<style>\n%s</style>\n%s<script type=\"module\">%s</script>\n",
                               EXPLORER_STYLE, EXPLORER_MARKUP, EXPLORER_SCRIPT);
    return out_dir_write(out, REPORT_FILE, g_string_append(html, "</body>\n</html>\n")->str, error);
}
