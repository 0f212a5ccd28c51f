/* Finds the files behind what the user named, and guesses from each path whose log it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct LogFile {
    char *path;   /* "-" for standard input */
    char *name;   /* as citations show it: the shortest end of its path that no other file has */
    char *writer; /* the files of one pod, which rotation has made, have the same */
    char *pod;    /* the name to give that pod */
    bool is_in_folder;
} LogFile;

/* Returns an array of LogFile, in which no file is twice. `operands` ends with NULL. */
GPtrArray *log_files_find(char *const *operands, GError **error);
