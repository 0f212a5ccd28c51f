/* Changes to a scenario, as a fix makes them. A place is a path into the scenario, as for --set. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Edit {
    char *place;
    char *value; /* as the user would type it; NULL removes the key */
} Edit;

/* An array of Edit that owns their strings, and holds each place at most once. */
GArray *edits_new(void);

/* Appends a copy. An earlier edit of that place is dropped. */
void edits_add(GArray *edits, const char *place, const char *value);
void edits_add_all(GArray *edits, const GArray *more);

bool edits_change(const GArray *edits, const char *place);
bool edits_equal(const GArray *one, const GArray *other);

/* "max.poll.records=50 and workers=1", with each key once. There must be an edit. */
char *edits_describe(const GArray *edits);

/* The value as --set takes it. */
static inline const char *edit_value_text(const Edit *edit)
{
    return edit->value != NULL ? edit->value : "null";
}
