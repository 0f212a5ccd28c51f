/* Reads the cases of a comparison as a user typed them. */
#pragma once

#include "study/compare/compare.h"

/* Each text is "LABEL: KEY=VALUE KEY=VALUE", and there is at least one. A single case is set against the
 * scenario as written. */
Comparison *comparison_parse(const Document *document, char *const *texts, int runs, bool exact,
                             GError **error);
