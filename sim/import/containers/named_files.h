/* The files that a given file names, as a Compose service does its env_file. */
#pragma once

#include "import/core/files.h"

/* Returns a path that lasts as long as the import, for one that leads from `folder`. NULL gives NULL. */
const char *named_file_path(Import *import, const char *folder, const char *path);

/* The folder of a file, from which the paths in it lead. It lasts as long as the import. */
const char *named_file_folder(Import *import, const InputFile *file);

/* The file at that path if the import has it already, or else NULL. */
const InputFile *named_file_find(const Import *import, const char *path);

/* Whether it is a regular file that lies in the `tree` of the import's options once links are followed. */
bool named_file_exists(const Import *import, const char *path);

/* Sets `text` to a new text as text_clean makes it, or to NULL if the file does not exist in that sense or
 * cannot be read. It fails on a file that is too large or is not text. The caller counts the file. */
bool named_file_read(const Import *import, const char *path, char **text, GError **error);
