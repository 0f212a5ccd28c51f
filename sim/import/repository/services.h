/* Finds the services of a repository, and imports each apart from the others.
 *
 * The search (search.h) reads the files that may matter. Files of settings are sorted into sets
 * (settings_sets.h), workloads are listed (deployments.h), and the two are paired (pairing.h). Each pair is a
 * service, and so is a set or a workload that shows a consumer by itself. A service is split further for each
 * profile that has Kafka settings, and for each consumer in its files. */
#pragma once

#include "import/import.h"
#include "import/repository/tree.h"

typedef struct FoundService {
    const char *name; /* see service_name_matches */
    GPtrArray *paths; /* of the files that it is made of, the settings first */
    ImportOptions options;
    Import *import;      /* finished; NULL if the service cannot be read */
    const char *failure; /* why it cannot be read */
    const char *doubt;   /* why a manifest that may be its own is left out; may be NULL */
    const char *doubted_file;
} FoundService;

/* Searches the tree, and returns a new array that owns its FoundServices. Their texts are the tree's. The
 * current folder must be the tree's root. Of `flags`, the profiles, the variables and what comes from --set
 * apply to every service. It fails only past a limit. */
GPtrArray *services_find(FileTree *tree, const ImportOptions *flags, GError **error);

/* The value of the last KEY=VALUE in the team's `set` for that service whose key ends in `key`, with its
 * line. NULL if there is none. */
const TeamValue *service_team_value(const FileTree *tree, const char *name, const char *key);
