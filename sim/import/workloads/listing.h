/* Lists what one manifest or Compose file holds, with what ties each part to other files. No text of a
 * listing is safe to show before secrets_allow_name has passed it, except `tool`. */
#pragma once

#include "import/core/types.h"

typedef enum ListedRole {
    LISTED_APPLICATION, /* a workload or a service that may be a consumer; --workload takes its name */
    LISTED_CONNECTOR,   /* a sink among Strimzi's KafkaConnectors; --workload takes its name */
    LISTED_TOOL,        /* a workload or a service that is a broker, a database or the like */
    LISTED_SUPPORT,     /* a ConfigMap, an autoscaler, a KafkaTopic or a KafkaConnect */
} ListedRole;

/* An array is never NULL, and holds texts. A text is NULL where the file has none. */
typedef struct ListedObject {
    ListedRole role;
    char *kind; /* as in Kubernetes; "service" in a Compose file */
    char *name;
    char *namespace;
    int line;
    const char *tool;     /* for LISTED_TOOL; it completes "this is ..." */
    bool speaks_of_kafka; /* in its names, variables, arguments or ConfigMaps, or by an autoscaler on lag */
    bool speaks_of_consumer; /* in the same places, of a consumer or its group */
    char *target; /* the workload that an autoscaler scales, the Deployment whose pods a Rollout runs, the
                     KafkaConnect of a connector, or the topic that a KafkaTopic makes */
    GPtrArray *images;      /* without their tags, and without those of tools */
    GPtrArray *config_maps; /* the names of those that its pods refer to */
    char *build_context;    /* a path that begins as `name` of workloads_list does; so do the next two */
    char *dockerfile;       /* NULL unless the service names one */
    GPtrArray *files; /* a service's env_files and mounted files of settings, which an import opens itself */
} ListedObject;

/* Returns a new array that owns its ListedObjects, and is empty for other YAML. `tree` is that of
 * ImportOptions. It is NULL if the file cannot be read, as with a template that has not been rendered. */
GPtrArray *workloads_list(const char *name, const char *text, size_t length, const char *tree,
                          GError **error);
