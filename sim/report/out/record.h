/* The record of which files in a folder rebalsim wrote, and with what content. It is a hidden file in the
 * format of sha256sum. In memory it is a table from a file's name to its checksum. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RECORD_FILE ".rebalsim-files"

GHashTable *record_new(void);

/* A file of that name that is no such record is refused. */
GHashTable *record_read(const char *folder, GError **error);
char *record_text(GHashTable *record);

/* Enters the file as it is now, unless it is no regular file or cannot be read. */
void record_add(GHashTable *record, const char *folder, const char *name);

/* Whether the record has the file, and the file is still as it was then. */
bool record_matches(GHashTable *record, const char *folder, const char *name);
