/* Walks a repository's folders, and reads the files that may be settings or manifests. It enters no build
 * output, no vendored code and no link to a folder, and opens nothing but regular files. */
#pragma once

#include "import/repository/tree.h"

/* Fills the tree from its folder `scope`. It fails only past a limit. */
bool file_tree_search(FileTree *tree, GError **error);
