/* Decides which settings each workload runs. Nothing in a repository states that, so it goes by where the
 * files lie and by their names. Where two sets of settings have the same claim, neither is paired, and both
 * are told. */
#pragma once

#include "import/repository/tree.h"

/* Fills in the deployments and the doubt of each SettingsSet. */
void pair_settings(const FileTree *tree, GPtrArray *sets, GPtrArray *deployments);
