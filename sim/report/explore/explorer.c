#include "report/explore/explorer.h"

#include "engine/assertion.h"

#include <string.h>
#include <zlib.h>

/* This leaves a page of under 5 MB room for its script, its pictures and its text. */
enum { ROOM_FOR_RUNS = 3000000, MOST_HALVINGS = 12 };

/* Base64 has no character that means anything in HTML, so users' text cannot break out of it. */
static char *pack_text(const char *text)
{
    const uLong length = strlen(text);
    uLongf packed_length = compressBound(length);
    g_autofree Bytef *packed = g_malloc(packed_length);
    const int status = compress(packed, &packed_length, (const Bytef *)text, length);
    RUN_ASSERT(status == Z_OK);
    return g_base64_encode(packed, packed_length);
}

void explorer_add(Page *page, const ShownRun *run, int runs_on_page)
{
    explorer_add_titled(page, NULL, run, runs_on_page);
}

void explorer_add_titled(Page *page, const char *title, const ShownRun *run, int runs_on_page)
{
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++) {
        g_autofree char *data = explorer_data(run, halvings);
        g_autofree char *packed = pack_text(data);
        if (strlen(packed) <= (size_t)(ROOM_FOR_RUNS / runs_on_page)) {
            page_explorer(page, packed, title);
            return;
        }
    }
    const Medium medium = page->medium;
    page->medium = MEDIUM_HTML;
    page_say(page, "This run has too many members and partitions to be explored in the page.");
    page->medium = medium;
}
