/* The list of the files that rebalsim wrote in a folder, with a checksum of each. It is kept there as a
 * hidden file in the format of sha256sum. In memory it is a table from a file's name to its checksum. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CHECKSUMS_FILE ".rebalsim-files"

GHashTable *checksums_new(void);

/* Reads the folder's list. A file of that name that is no such list is refused. */
GHashTable *checksums_read(const char *folder, GError **error);

/* The text of the hidden file, in order of name. */
char *checksums_text(GHashTable *checksums);

/* Enters the file as it is now, unless it is no regular file or cannot be read. */
void checksums_add(GHashTable *checksums, const char *folder, const char *name);

/* Whether the list has the file, and the file is still as it was then. */
bool checksums_match(GHashTable *checksums, const char *folder, const char *name);
