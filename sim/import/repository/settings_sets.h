/* Sorts a repository's files of settings into sets, each of which one application reads together. */
#pragma once

#include "import/repository/tree.h"

typedef struct SettingsSet {
    const char *name;          /* of its project's folder, or of its file */
    const char *declared_name; /* the one that the settings give the application; may be NULL */
    const char *environment;   /* that its path names; may be NULL */
    const char *home;          /* its project's folder */
    GPtrArray *files;          /* of TreeFile, in the order of an import */
    GPtrArray *deployments;    /* of Deployment, which pairing.h fills */
    const char *doubt;         /* why a manifest that may be its own is not paired with it; may be NULL */
    const char *doubted_file;
} SettingsSet;

/* Returns a new array that owns its sets. A framework's files make a set even if they show no consumer, since
 * a manifest's variables may add one. Any other file makes a set if it has a consumer or cannot be read. */
GPtrArray *settings_sets_find(FileTree *tree);
