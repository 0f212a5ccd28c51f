#include "report/plot/fonts.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

enum { LAST_OF_LATIN_1 = 0xff, ELLIPSIS = 0x2026 };

typedef struct CharacterRange {
    gunichar first;
    gunichar last;
} CharacterRange;

/* gnuplot finds its fonts through fontconfig, which prints each one's characters as "20-7e a0-1a9 1ab". */
static GArray *list_installed(void)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(CharacterRange));
    g_autofree char *listing = NULL;
    g_autofree char *complaints = NULL;
    if (!g_spawn_command_line_sync("fc-list --format '%{charset} '", &listing, &complaints, NULL, NULL))
        return ranges;
    for (char *next = listing; *next != '\0'; next += *next != '\0') {
        CharacterRange range = {.first = (gunichar)strtoul(next, &next, 16)};
        range.last = *next == '-' ? (gunichar)strtoul(next + 1, &next, 16) : range.first;
        g_array_append_val(ranges, range);
    }
    return ranges;
}

static bool is_drawable(gunichar c)
{
    static GArray *installed;
    if (c <= LAST_OF_LATIN_1 || c == ELLIPSIS)
        return true;
    if (installed == NULL)
        installed = list_installed();
    for (guint i = 0; i < installed->len; i++) {
        const CharacterRange *range = &g_array_index(installed, CharacterRange, i);
        if (range->first <= c && c <= range->last)
            return true;
    }
    return false;
}

static void explain_once(const char *character)
{
    static bool is_explained;
    g_autofree char *gnuplot = is_explained ? NULL : g_find_program_in_path("gnuplot");
    if (gnuplot != NULL)
        g_printerr(
            "rebalsim: note: no installed font has \"%.*s\", so PNG pictures show \"?\" for such characters; "
            "SVG pictures keep them. On Debian and Ubuntu, fonts-noto-cjk has Chinese, Japanese and "
            "Korean, and fonts-noto-core most other scripts\n",
            (int)(g_utf8_next_char(character) - character), character);
    is_explained = true;
}

char *fonts_replace_missing(const char *text)
{
    GString *drawable = g_string_new("");
    for (const char *c = text; *c != '\0'; c = g_utf8_next_char(c)) {
        const bool is_missing = !is_drawable(g_utf8_get_char(c));
        if (is_missing)
            explain_once(c);
        g_string_append_unichar(drawable, is_missing ? '?' : g_utf8_get_char(c));
    }
    return g_string_free(drawable, FALSE);
}
