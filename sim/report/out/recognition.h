/* Tells rebalsim's files from the user's in a folder that has no checksums of them, as release 1.0.0 left it.
 *
 * The witness is report.html, which was written last, and which repeats the story, the scenario and one image
 * of each picture. A file that it repeats must agree with it. Any other file must have the shape of
 * rebalsim's, and must not have changed since the report was written. In doubt a file is the user's. */
#pragma once

#include <glib.h>

/* Returns the checksums of those of the folder's `names` that are rebalsim's and unedited. Only names that
 * fit the pattern `all_names` are considered. */
GHashTable *checksums_by_recognition(const char *folder, const GPtrArray *names, const char *all_names);
