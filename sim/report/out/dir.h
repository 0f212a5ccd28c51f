/* The folder of --out. Files are written aside and moved in together, so a failure leaves earlier results
 * whole. Publishing replaces or removes every file that rebalsim wrote there earlier, and touches no other:
 * not one of the user's, not one that the user has edited, and not one that the command has read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct OutDir {
    char *path;
    char *staging;         /* a hidden folder inside it, where files wait to be published */
    char *first_made;      /* the outermost folder of `path` that did not exist before; NULL if all did */
    int lock;              /* the open folder, which no other rebalsim can lock meanwhile */
    GHashTable *checksums; /* of what rebalsim wrote there  */
    GPtrArray *kept;       /* names that are neither replaced nor removed */
    bool gnuplot_missed;   /* the user has been told that gnuplot is not installed */
} OutDir;

/* Makes the folder if need be, and locks it. A process has one open at a time. What a killed process had
 * set aside there is removed. `all_names` is a pattern (names.h) for the files that any command may save. */
OutDir *out_dir_open(const char *path, const char *all_names, GError **error);

/* Throws away whatever was not published, and the folder itself if it is new and empty. */
void out_dir_free(OutDir *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutDir, out_dir_free)

/* Another thread calls this when it is about to end the process. It waits for a publishing that has begun,
 * throws away what the open folder has set aside, and lets no more be written. */
void out_dir_abandon(void);

/* The file stays as it is, even if one of its name is written. */
void out_dir_keep(OutDir *out, const char *name);

/* Keeps the file if it holds the same JSON as `text`, however it is laid out. */
void out_dir_keep_if_same(OutDir *out, const char *name, const char *text);

/* Refuses, naming each, if the folder has files that fit the pattern `names` and must not be replaced. */
bool out_dir_check(const OutDir *out, const char *names, GError **error);

/* Sets a file aside until it is published. Control characters in `text` are written so that they show. */
bool out_dir_write(OutDir *out, const char *name, const char *text, GError **error);

/* These two take the place of out_dir_write for a file that is too long to hold in memory. Closing reports
 * any write that failed. */
FILE *out_dir_create(OutDir *out, const char *name, GError **error);
bool out_dir_close(OutDir *out, const char *name, FILE *file, GError **error);

/* Moves in the files that were set aside, and removes rebalsim's earlier ones. More files may be written
 * and published afterwards, and then take the place of these. */
bool out_dir_publish(OutDir *out, GError **error);
