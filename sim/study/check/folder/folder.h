/* Checks every service of a folder apart, each with what the team's file says of it. */
#pragma once

#include "import/repository/services.h"
#include "study/check/check.h"

typedef struct AcceptedFinding {
    Finding *finding;
    const Acceptance *entry;
} AcceptedFinding;

typedef struct FolderRow {
    const FoundService *service;
    Document *document;
    CheckOptions options;
    ServiceCheck *check; /* without the accepted findings; NULL if the service cannot be checked */
    char *failure;       /* why it cannot; NULL if it can */
    GArray *accepted;    /* of AcceptedFinding */
} FolderRow;

typedef struct FolderOptions {
    CheckOptions check;   /* without an import or a text */
    ImportOptions import; /* see services_find */
    const char *only;     /* a pattern for the services to check; NULL for all */
    Severity fail_on;
    int jobs;
    /* Makes the caller's changes to a service's document, after the team's. */
    bool (*adjust)(void *context, Document *document, GError **error);
    /* Is told of each row when it is done, in the same order for any number of jobs. */
    void (*progress)(void *context, const FolderRow *row, guint done, guint total);
    void *context;
} FolderOptions;

typedef struct FolderCheck {
    const FolderOptions *options;
    FileTree *tree;
    GPtrArray *services; /* of FoundService */
    GPtrArray *rows;     /* of FolderRow, the worst first */
    GPtrArray *findings; /* about the team's file */
    int unchecked;       /* how many rows have a failure */
    bool passes;
} FolderCheck;

/* It fails if the team's file is malformed, or past a limit. A folder without a service has no rows, and does
 * not pass. The options must outlast the result. It changes the current folder for a while, so no other
 * thread may be opening files. */
FolderCheck *folder_check_run(const char *folder, const FolderOptions *options, GError **error);
void folder_check_free(FolderCheck *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderCheck, folder_check_free)

bool folder_row_passes(const FolderCheck *folder, const FolderRow *row);
