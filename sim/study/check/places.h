/* A place is a path into the scenario, as for --set. These read and change the value at a place, and find
 * where it stands in the user's own files. */
#pragma once

#include "study/check/check.h"

/* NULL if the key is absent or null. */
const cJSON *place_value(const cJSON *root, const char *place);

/* These change the document as --set would. False if an edit does not apply. */
bool place_edit(Document *document, const Edit *edit);
bool place_edit_all(Document *document, const GArray *edits);

/* Whether the edit removes a key from an event's `set`. That is merged over its entry, so only a null that is
 * written there removes the value. */
bool edit_needs_null(const Edit *edit);

/* Whether --set has changed the value. */
bool place_is_overridden(const ServiceCheck *check, const char *place);

/* The importer's key for a place, for the caller to free. */
char *place_import_key(const char *place);

/* Where the importer took the value from; NULL for a scenario, and for a value that no file gives. */
const Origin *place_origin(const ServiceCheck *check, const char *place);

/* Fills in the file and the line of a finding that has a place. */
void finding_locate(const ServiceCheck *check, Finding *finding);
