/* What a document says that the Scenario read from it does not keep. */
#pragma once

#include "scenario/document.h"

/* The highest rate of a topic's curve that is written out point by point, also where that comes after the
 * run's end. It is 0 for any other rate, and where "from" shows that only a part of the curve is meant. */
double written_peak_rate(const Document *document, const char *topic);

/* Returns the consumer's fields or the `config` at `path` as JSON on one line. Settings that are not modelled
 * are left out, since they may be secrets. */
char *written_without_secrets(const Document *document, const char *path);

/* Whether any override has been applied to it. */
static inline bool document_has_overrides(const Document *document)
{
    return document->as_loaded != NULL;
}
