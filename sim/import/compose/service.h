/* Reads what a Compose service's container is given: its image, command, variables and files. */
#pragma once

#include "import/compose/project.h"
#include "import/containers/candidates.h"

/* Appends a Candidate for each service. */
bool compose_list_candidates(ComposeProject *project, GArray *candidates);

/* Each is NULL if the service has none. The context is a path as named_file_path gives it. */
const char *service_image(ComposeProject *project, const ComposeService *service);
const char *service_build_context(ComposeProject *project, const ComposeService *service);

/* A file that a service names: an env_file, or a file of settings that it mounts. */
typedef struct ServiceFile {
    const char *path;     /* as named_file_path gives it; NULL if it is not known */
    const char *own_name; /* the name under which it is mounted; NULL for an env_file */
    bool is_optional;
    Origin origin;
} ServiceFile;

/* Returns a new array of ServiceFile, in the order in which they apply. */
GArray *service_files(ComposeProject *project, const ComposeService *service);

/* Makes the service's variables, command and files the consumer's. The files of settings are added to the
 * import, and are still to be loaded. */
bool service_read_container(ComposeProject *project, const ComposeService *service);
