/* A place is a path into the scenario, as for --set. These find where the value at a place stands in the
 * user's own files. */
#pragma once

#include "scenario/override/derive.h"
#include "study/check/check.h"

/* Whether the document has a value there that is not null. */
static inline bool place_is_stated(const Document *document, const char *place)
{
    return !value_is_absent(document_value_at(document, place));
}

/* The importer's key for a place, for the caller to free. */
char *place_import_key(const char *place);

/* Where the importer took the value from; NULL for a scenario, and for a value that no file gives. */
const Origin *place_origin(const ServiceCheck *check, const char *place);

/* Fills in the file and the line of a finding that has a place. */
void finding_locate(const ServiceCheck *check, Finding *finding);

/* The file and the line to change for a finding: those of its fix's first edit, or else of its own value, or
 * else the place where that value would be added. The line is 0 for a file as a whole. */
Origin finding_place_to_change(const ServiceCheck *check, const Finding *finding);
