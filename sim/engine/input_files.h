/* The files that this process has read from the user, so that nothing it saves takes their place. A file is
 * known by its device and inode, and so under every spelling of its path and through every link. */
#pragma once

#include <stdbool.h>

/* These may be called on any thread. A path that names no file is passed over. */
void input_files_add(const char *path);
void input_files_add_open(int descriptor);

bool input_files_include(const char *path);
