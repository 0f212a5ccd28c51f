/* A scenario with some keys changed. Variants are made and released on one thread only. */
#pragma once

#include "scenario/document.h"

typedef struct Variant {
    Document *document;
    Scenario *scenario; /* NULL if it is refused */
    char *refusal;      /* one line, without the file's name */
    char *caveat;       /* if the run itself overrides a `count` that was assigned; otherwise NULL */
} Variant;

/* `assignments` are KEY=VALUE and end with NULL. One that cannot be applied is an error; a scenario that is
 * then invalid, or too long to run, is a refusal. */
Variant *variant_new(const Document *base, char *const *assignments, bool exact, GError **error);
Variant *variant_new_refused(const char *refusal);
Variant *variant_ref(Variant *variant);
void variant_unref(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_unref)
