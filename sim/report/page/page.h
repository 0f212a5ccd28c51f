/* A report, built once and read twice: as text for the terminal, and as one self-contained HTML file. */
#pragma once

#include "report/out/dir.h"

typedef enum Medium { MEDIUM_BOTH, MEDIUM_TEXT, MEDIUM_HTML } Medium;

typedef struct Page {
    GString *text;
    GString *html;
    Medium medium; /* where paragraphs, headings and tables go from now on */
} Page;

Page *page_new(const char *command, const char *scenario_name);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

void page_verdict(Page *page, bool good, const char *text);
void page_say(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_heading(Page *page, const char *text);

/* These two are for the HTML only. The picture is already drawn in `out`. */
void page_code(Page *page, const char *text);
void page_picture(Page *page, const OutDir *out, const char *name, const char *caption);

/* Its first row is the heading. */
typedef struct Table {
    GPtrArray *rows;
    guint labels; /* so many columns at the left hold text; the rest hold numbers */
} Table;

Table *table_new(guint labels);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)
void table_row(Table *table);
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

void page_table(Page *page, const Table *table);

bool page_write(const Page *page, OutDir *out, GError **error);
