/* What a study's runs did not test as the scenario is written, such as an event that was skipped. A pass
 * means little without them, so each run carries its own, and every study's answer tells them. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Caveat {
    char *text;
    int64_t runs;
    int64_t place_count; /* of the values, points or cases that it holds for */
    GPtrArray *places;   /* the labels of the first few */
    char *last_place;
} Caveat;

/* A list of Caveat, in the order of first mention. It keeps the first hundred. */
typedef GPtrArray Caveats;

Caveats *caveats_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Caveats, g_ptr_array_unref)

/* One run's caveats as a line of text that lasts as long as the program; NULL if there are none. */
const char *caveats_line(const GPtrArray *texts);

/* Counts one run's line, which may be NULL. The runs of one place must come one after another. */
void caveats_add(Caveats *caveats, const char *line, const char *place);

/* Adds a caveat that holds for so many runs of one place. NULL is none. */
void caveats_count(Caveats *caveats, const char *text, int64_t runs, const char *place);

/* Adds all of `from`, as those of one place. */
void caveats_merge(Caveats *caveats, const Caveats *from, const char *place);
