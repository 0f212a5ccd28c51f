/* A fix is a list of overrides, which are called its edits here. Each has a place for its key: a whole path
 * into the scenario. A fix changes each place at most once. */
#pragma once

#include "scenario/override/override.h"

/* Makes an edit. An event's `set` is merged over its entry, so an unset value becomes a written null there.
 */
Override *edit_new(const char *place, Value value);

/* Makes an edit with a value that the reader or the importer has suggested as text, where NULL removes the
 * key. Returns NULL if --set would not take that text. */
Override *edit_of_suggestion(const char *place, const char *suggested);

/* Appends edits, which the lists then share. An earlier edit of the same place is dropped. */
void edits_put(Overrides *edits, const Override *edit);
void edits_put_all(Overrides *edits, const Overrides *more);

bool edits_change(const Overrides *edits, const char *place);
bool edits_equal(const Overrides *one, const Overrides *other);

/* False if one of them does not apply. */
bool edits_apply(const Overrides *edits, Document *document);

/* "max.poll.records=50 and workers=1", with each key once. There must be an edit. */
char *edits_describe(const Overrides *edits);
