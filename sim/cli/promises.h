/* Writes the deadline and the window of a --slo such as '99.9% within 5s per 1h' into a scenario. */
#pragma once

#include "scenario/document.h"

/* The targets may be NULL. No later override can change what this writes. */
bool cli_apply_promises(Document *document, char *const *targets, GError **error);

/* Refuses targets that ask for another deadline or window than the saved runs of this document had. */
bool cli_check_saved_promises(const Document *document, char *const *targets, GError **error);
