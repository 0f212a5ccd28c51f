/* The files of a repository that may bear on a Kafka consumer, and what has become of each. */
#pragma once

#include "import/repository/team_file.h"

#define SKIPPED_TEMPLATE "a template, which must be rendered first"

/* A file, or a folder or link that was not entered. */
typedef struct TreeFile {
    const char *path; /* from the root; that of a folder ends in a slash */
    char *text;       /* as it was read; NULL if it was not */
    size_t length;
    bool speaks_of_kafka;
    const char *environment; /* that its path names, or its overlay; may be NULL */
    GPtrArray *objects;      /* of ListedObject, if it is a manifest or a Compose file; else NULL */
    GPtrArray *parts;        /* of TreeFile: all that a kustomization names, at any depth; else NULL */
    bool is_claimed;     /* it belongs to another file or to an entry of the team's, and makes no service */
    bool is_kustomized;  /* a kustomization names it */
    bool is_named;       /* a service's manifest or Compose file names it */
    bool is_used;        /* a service is made of it */
    const char *skipped; /* why it is left out, if it stays unused; may be NULL */
    const char *failure; /* why it cannot be read, with its path in front; NULL if it can */
} TreeFile;

typedef struct FileTree {
    char *root;          /* absolute, and with no link in it */
    const char *scope;   /* the folder that is searched */
    TeamFile *team;      /* NULL if there is none */
    GPtrArray *files;    /* of TreeFile, folder by folder and in the order of their names */
    GHashTable *by_path; /* of TreeFile */
    GHashTable *modules; /* the folders that have a build file, such as pom.xml */
    GHashTable *charts;  /* the folders of Helm charts */
    int other_files;     /* how many files are not among `files`, as they have nothing to do with Kafka */
    GStringChunk *strings;
} FileTree;

/* Finds the repository that `folder` is in, and reads the team's file: the nearest one from `folder` up to
 * the root. The root is the nearest folder that has .git, or else that of the team's file, or else `folder`
 * itself. */
FileTree *file_tree_open(const char *folder, GError **error);
void file_tree_free(FileTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileTree, file_tree_free)

/* Reads a regular file of that size into a new TreeFile, which file_tree_add may then take over. */
TreeFile *tree_file_read(FileTree *tree, const char *path, const char *real_path, goffset size);
void tree_file_free(TreeFile *file);
void file_tree_add(FileTree *tree, TreeFile *file);

/* Returns the file at a path that another file names, and reads it if the search has not. NULL if that is no
 * regular file inside the repository. */
TreeFile *file_tree_fetch(FileTree *tree, const char *named);

/* Gives the file a reason to be skipped, from a message that may begin with the file's own path. */
void file_tree_skip(const FileTree *tree, TreeFile *file, const char *message);

/* The folder of the project that a file is part of: the nearest one that has a build file, or whose name is
 * more than a convention such as src, config or prod. */
const char *file_tree_home(const FileTree *tree, const char *path);

/* The last part of a folder's path, also for the root. */
const char *file_tree_name_of(const FileTree *tree, const char *folder);

/* Returns a new path from its repository's root, for a file as a user types it. Outside any checkout the
 * current folder counts as the root, and a file that is not in it gets its absolute path. */
char *repository_path_of(const char *typed);

/* The nearest of `folders` that holds the path; NULL if none does. */
const char *file_tree_enclosing(GHashTable *folders, const char *path);

/* Returns a text that lasts as long as the tree. */
const char *file_tree_format(const FileTree *tree, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether a framework finds its settings under this name, as Spring does application-prod.yml. */
bool path_is_framework_settings(const char *path);

/* Refuses a folder that is past a limit, and returns false. */
bool refuse_too_many(const char *things, int limit, GError **error);
