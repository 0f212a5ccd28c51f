/* A report, built once and read twice: as text for the terminal, and as one self-contained HTML file. */
#pragma once

#include "report/out/dir.h"
#include "report/page/table.h"

typedef enum Medium { MEDIUM_BOTH, MEDIUM_TEXT, MEDIUM_HTML } Medium;

typedef struct Page {
    GString *text;
    GString *html;
    Medium medium; /* where the next paragraphs, headings and tables go */
    bool has_explorer;
} Page;

Page *page_new(const char *command, const char *scenario_name);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* The verdict goes to both media, whatever `medium` is. All text that a page is given is plain, and the
 * page escapes it. */
void page_verdict(Page *page, bool good, const char *text);
void page_say(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_heading(Page *page, const char *text);

/* Code and pictures go to the HTML only. The picture must have been drawn in `out` already. */
void page_code(Page *page, const char *text);
void page_picture(Page *page, const OutDir *out, const char *name, const char *caption);

/* These go to the HTML only, too. A table's heading can link to the anchor, which is no text of the user's.
 * `packed` is a run as report/explore/explorer.h packs it, and `title` may be NULL. */
void page_linked_heading(Page *page, const char *anchor, const char *text);
void page_explorer(Page *page, const char *packed, const char *title);

void page_table(Page *page, const Table *table);

/* Tells the HTML's reader what the commands in the last column of a table are for. */
void page_explain_commands(Page *page);

/* Gives the HTML a section of such commands, unless the table has none. */
void page_runs(Page *page, const char *heading, const Table *table);

/* Writes the HTML to `out` as report.html. */
bool page_write(const Page *page, OutDir *out, GError **error);
