/* A scenario that a study has derived, read and found fit to play, or else the reason why it is not. Variants
 * are counted by reference, and are made and released on one thread only. */
#pragma once

#include "scenario/override/override.h"

typedef struct Variant {
    Document *document;
    Scenario *scenario;     /* NULL if it is refused */
    char *refusal;          /* one line, without the file's name; NULL unless it is refused */
    char *overridden_count; /* a warning if the run itself changes a `count` that was set, or else NULL */
    GPtrArray *caveats;     /* texts that hold for each of its runs; NULL if it is refused */
} Variant;

/* Applies the overrides to a copy of `base`. One that cannot be applied is an error, while a scenario that is
 * then invalid, or too long to play, gives a refused variant. Where the overrides resize the group, faults
 * move as study/moved_faults.h says. */
Variant *variant_new(const Document *base, const Overrides *overrides, bool exact, GError **error);

/* Takes over a document that needs no overrides. It never returns NULL. */
Variant *variant_of_document(Document *document, bool exact);

Variant *variant_new_refused(const char *refusal);
Variant *variant_ref(Variant *variant);
void variant_unref(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_unref)
