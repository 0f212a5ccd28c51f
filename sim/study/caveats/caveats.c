#include "study/caveats/caveats.h"

#include <string.h>

#define SEPARATOR " | "

enum { MOST_CAVEATS = 100, MOST_PLACES = 64, MOST_OF_ONE_RUN = 12 };

static void free_caveat(void *memory)
{
    Caveat *caveat = memory;
    g_free(caveat->text);
    g_free(caveat->last_place);
    g_ptr_array_unref(caveat->places);
    g_free(caveat);
}

Caveats *caveats_new(void)
{
    return g_ptr_array_new_with_free_func(free_caveat);
}

const char *caveats_line(const GPtrArray *texts)
{
    if (texts->len == 0)
        return NULL;
    g_autoptr(GString) line = g_string_new(texts->pdata[0]);
    for (guint i = 1; i < MIN(texts->len, MOST_OF_ONE_RUN); i++)
        g_string_append(g_string_append(line, SEPARATOR), texts->pdata[i]);
    if (texts->len > MOST_OF_ONE_RUN)
        g_string_append(line, SEPARATOR "more was left untested than is listed");
    return g_intern_string(line->str);
}

/* NULL if it is new and the list is full. */
static Caveat *find_or_add(Caveats *caveats, const char *text)
{
    for (guint i = 0; i < caveats->len; i++)
        if (strcmp(((const Caveat *)caveats->pdata[i])->text, text) == 0)
            return caveats->pdata[i];
    if (caveats->len == MOST_CAVEATS)
        return NULL;
    Caveat *caveat = g_new(Caveat, 1);
    *caveat = (Caveat){.text = g_strdup(text), .places = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(caveats, caveat);
    return caveat;
}

void caveats_count(Caveats *caveats, const char *text, int64_t runs, const char *place)
{
    Caveat *caveat = text != NULL ? find_or_add(caveats, text) : NULL;
    if (caveat == NULL)
        return;
    caveat->runs += runs;
    if (g_strcmp0(caveat->last_place, place) == 0)
        return;
    g_free(caveat->last_place);
    caveat->last_place = g_strdup(place);
    if (caveat->place_count++ < MOST_PLACES)
        g_ptr_array_add(caveat->places, g_strdup(place));
}

void caveats_add(Caveats *caveats, const char *line, const char *place)
{
    if (line == NULL)
        return;
    g_auto(GStrv) texts = g_strsplit(line, SEPARATOR, -1);
    for (char **text = texts; *text != NULL; text++)
        caveats_count(caveats, *text, 1, place);
}

void caveats_merge(Caveats *caveats, const Caveats *from, const char *place)
{
    for (guint i = 0; i < from->len; i++) {
        const Caveat *caveat = from->pdata[i];
        caveats_count(caveats, caveat->text, caveat->runs, place);
    }
}
