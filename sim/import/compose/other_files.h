/* Opens the files of variables and of services that a Compose file names. In these functions `path` is NULL
 * if it is not known. */
#pragma once

#include "import/compose/project.h"

/* Sets `variables` to a new array of the file's properties, which the project owns, or to NULL if the file
 * cannot be had. */
bool compose_open_variables(ComposeProject *project, const char *path, GPtrArray **variables);

/* Sets `root` to NULL if the file cannot be had. */
bool compose_open_yaml(ComposeProject *project, const char *path, const Yaml **root);

/* The root of a Compose file that has been read; NULL for any other file. */
const Yaml *compose_root_of(const ComposeProject *project, const InputFile *file);

/* Says so if an override file lies beside the root's file, and was not given. */
void compose_report_override(const ComposeProject *project, const Yaml *root);
