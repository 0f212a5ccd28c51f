/* Makes the objects of a kustomization, as `kustomize build` does: its resources, generated ConfigMaps,
 * components, patches and replicas, in that order. Objects keep their first names, since a prefix, a suffix
 * or a hash changes a name and its references alike. What is not applied gets a warning. */
#pragma once

#include "import/yaml/tree.h"

bool is_kustomization(const char *path);

/* Appends the objects to `objects`. The files that it names must lie in the options' `tree`. */
bool kustomize_build(Import *import, const InputFile *file, GPtrArray *store, GPtrArray *objects,
                     GError **error);

/* Returns a new array that owns the paths of all the files that a kustomization takes in, as far as it can be
 * read. `tree` is that of ImportOptions. */
GPtrArray *kustomization_parts(const char *name, const char *text, size_t length, const char *tree);
