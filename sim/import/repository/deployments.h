/* Finds the workloads that a repository's manifests and Compose files run, each with the files that it needs.
 */
#pragma once

#include "import/repository/tree.h"
#include "import/workloads/listing.h"

typedef struct Deployment {
    const ListedObject *workload;
    TreeFile *file;          /* the manifest, the Compose file or the kustomization that runs it */
    GPtrArray *files;        /* of TreeFile: that one, and those of its ConfigMaps and its autoscaler */
    const char *environment; /* that its path names, or its overlay; may be NULL */
    bool is_compose;
    bool is_paired;
} Deployment;

/* Lists the objects of every manifest in the tree, and claims the files that belong to a manifest or a Helm
 * chart. Returns a new array that owns its Deployments. It fails only past a limit. */
GPtrArray *deployments_find(FileTree *tree, GError **error);

/* Appends the manifests of those KafkaTopics that one of `files` names. The other two may be NULL. */
void deployments_add_topics(const FileTree *tree, GPtrArray *files, const char *workload,
                            const char *environment);
