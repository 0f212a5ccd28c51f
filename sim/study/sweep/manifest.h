/* sweep.json: which sweep a folder holds. docs/sweep.md describes the format. */
#pragma once

#include "study/sweep/sweep.h"

#define MANIFEST_FILE "sweep.json"
enum { SWEEP_FORMAT = 1 };

bool manifest_exists(const char *folder);
Sweep *manifest_read(const char *folder, GError **error);
char *manifest_text(const Sweep *sweep);

/* Whether the folder has a sound sweep.json, with no key that rebalsim does not write. */
bool manifest_is_plain(const char *folder);

/* Returns what makes them different sweeps, such as "--runs", or NULL. Shard and version do not count. */
const char *manifest_difference(const Sweep *a, const Sweep *b);
