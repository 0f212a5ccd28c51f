/* Makes a tree of libyaml's events. Its own loader would put no bound on depth or aliases. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

/* Returns an array to own nodes. A node may have several parents, so no parent owns it. */
GPtrArray *yaml_store_new(void);

/* Adds the file's nodes to `store`, and appends the root of each of its documents to `roots`. */
bool yaml_read(Import *import, const InputFile *file, GPtrArray *store, GPtrArray *roots, GError **error);
