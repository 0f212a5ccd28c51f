/* The folder of --out. Files are written aside and moved in together, so a failure leaves earlier results
 * whole. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct OutDir {
    char *path;
    char *staging;
    GPtrArray *superseded;
    bool is_new;
} OutDir;

OutDir *out_dir_open(const char *path, GError **error);

/* Removes what a killed process had set aside. Only for a caller that has the folder to itself. */
void out_dir_tidy(const char *path);

/* Throws away whatever was not published. */
void out_dir_free(OutDir *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutDir, out_dir_free)

bool out_dir_write(OutDir *out, const char *name, const char *text, GError **error);

/* For a file that is too long to hold in memory. */
FILE *out_dir_create(OutDir *out, const char *name, GError **error);
bool out_dir_close(OutDir *out, const char *name, FILE *file, GError **error);

/* For a file that could not be made: an earlier one of that name would mislead, so publishing removes it. */
void out_dir_supersede(OutDir *out, const char *name);

bool out_dir_publish(OutDir *out, GError **error);
