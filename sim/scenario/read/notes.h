/* What was made of a scenario's measured data. A note is no warning: nothing need be wrong, but the user
 * should see the figure on which the answer rests. */
#pragma once

#include "scenario/document.h"

/* Texts of the form "place: note", which the array frees: the span and the range of each rate that came from
 * a CSV, and the mean of each distribution of percentiles. The rates must be inlined. A part that
 * scenario_read will refuse has no note. */
GPtrArray *document_notes(const Document *document);
