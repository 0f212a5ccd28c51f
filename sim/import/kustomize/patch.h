/* Kubernetes' two kinds of patch. No node is changed: a patch returns new nodes along the way to what it
 * changes, and every value keeps the file and the line on which it was written. `store` owns the new nodes.
 */
#pragma once

#include "import/yaml/tree.h"

/* Returns an empty list or map, or a text, which stands at the place of `like`. */
Yaml *patch_node_new(GPtrArray *store, YamlKind kind, const Yaml *like);

/* A strategic merge. It returns NULL if the patch deletes the node. Lists are merged by their items' names
 * only if `knows_lists`, since Kubernetes has that rule for its own kinds alone. `node` may be NULL. */
const Yaml *patch_merge(GPtrArray *store, const Yaml *node, const Yaml *patch, bool knows_lists);

typedef enum PatchAction { PATCH_ADD, PATCH_REPLACE, PATCH_REMOVE } PatchAction;

/* One operation of RFC 6902 at a JSON pointer. It returns NULL if the pointer leads nowhere. As in kustomize,
 * a map's key can be replaced even if it is absent. */
const Yaml *patch_at(Import *import, GPtrArray *store, const Yaml *node, const char *pointer,
                     PatchAction action, const Yaml *value);
