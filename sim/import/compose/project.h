/* The Compose files of an import as one project: its services, merged over the files, and the variables that
 * fill them in. The rules are those of the Compose Specification. */
#pragma once

#include "import/core/types.h"
#include "import/settings/sources.h"
#include "import/yaml/tree.h"

/* One file's part of a service. */
typedef struct ComposeLayer {
    const Yaml *node;
    const char *folder; /* from which the paths in it lead */
} ComposeLayer;

typedef struct ComposeService {
    const char *name; /* it is not safe to show */
    Origin origin;
    GArray *layers; /* of ComposeLayer; a later one overrides those before it */
} ComposeService;

typedef struct ComposeProject {
    Import *import;
    Sources *sources;
    GPtrArray *services; /* of ComposeService */
    GPtrArray *given;    /* the properties of the files of variables that were given */
    GPtrArray *opened;   /* the properties of those that a Compose file names */
    GHashTable *shell;   /* from a name to its value, as --env and .env give it; NULL if that is unknown */
    GHashTable *used;    /* the names that have been filled in somewhere */
    int references_left;
    int extended_nodes;
    GError **error;
} ComposeProject;

/* Whether a YAML document is a Compose file. */
bool compose_recognises(const Yaml *root);

/* Without a Compose file the project has no services. NULL on a failure. */
ComposeProject *compose_project_read(Import *import, Sources *sources, GError **error);
void compose_project_free(ComposeProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ComposeProject, compose_project_free)

/* Fails if too many variables have been filled in, as every later one was taken to be unknown. */
bool compose_check_limit(const ComposeProject *project);

/* The node at the path in the highest layer that has one, or NULL. */
const Yaml *service_at(const ComposeService *service, const char *path);

/* The lowest layer whose list or map under `key` counts. All layers above it add to it. */
guint service_first_layer(const ComposeService *service, const char *key);

/* The text at the path with its variables filled in; NULL if there is none, or if it is not known. */
const char *service_text(ComposeProject *project, const ComposeService *service, const char *path);
