/* Puts settings through `check` and its drills, beside those that are there already. */
#pragma once

#include "study/check/check.h"

/* The check of the user's scenario with some edits. */
typedef struct Vetting {
    CheckOptions options;
    GArray *no_targets; /* the targets are the search's business, and are no ground for a veto */
    Document *document;
    ServiceCheck *check; /* it has a service */
} Vetting;

/* The edits must leave a scenario that can be read. It returns NULL, with an error, if the check is stopped.
 */
Vetting *vetting_new(const Document *present, const Overrides *edits, const CheckOptions *options,
                     GError **error);
void vetting_free(Vetting *vetting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vetting, vetting_free)

/* A reason not to advise some settings. */
typedef struct Objection {
    char *id; /* it is the same wherever the same trouble shows */
    char *text;
} Objection;

/* Returns a new GArray of Objection: each error that `start` does not have, and the lasting trouble of each
 * drill that neither `present` nor `start` has. `start` is the present with the edits that any advice must
 * have. */
GArray *vetting_objections(const Vetting *advice, const Vetting *present, const Vetting *start);

/* Adds to a list of texts a sentence for each way in which the advice does worse than the present settings.
 */
void vetting_add_costs(const Vetting *advice, const Vetting *present, GPtrArray *costs);
