/* The parts of the reader of Kubernetes objects. */
#pragma once

#include "import/readers.h"

#define POD "spec/template/spec/"

enum { LIMIT_CONTAINERS = 100, LIMIT_MOUNTS = 200 };

/* Each of its nodes may be NULL. */
typedef struct Manifest {
    Import *import;
    Sources *sources;
    const Yaml *workload;  /* a Deployment or StatefulSet, an Argo Rollout or OpenShift's DeploymentConfig */
    const Yaml *pod_owner; /* the object that has its pod template */
    const Yaml *container; /* the consumer's */
    const Yaml *scaler;    /* its ScaledObject */
    GError **error;
} Manifest;

/* The last object of that kind which has `name` at `path`, and is not of another namespace than the workload.
 */
const Yaml *manifest_find(const Manifest *manifest, const char *kind, const char *path, const char *name);

static inline const Yaml *manifest_config_map(const Manifest *manifest, const char *name)
{
    return manifest_find(manifest, "ConfigMap", "metadata/name", name);
}

/* The autoscaler of that kind which targets the workload. Without a workload's name, any will do. */
const Yaml *manifest_scaler(const Manifest *manifest, const char *kind, const Yaml *workload);

static inline Origin manifest_place(const Yaml *node)
{
    return (Origin){.form = FORM_MANIFEST, .file = node->file->name, .line = node->line};
}

/* The place of a field, or just the object's file where the field is absent. */
Origin manifest_origin(Import *import, const Yaml *object, const char *path);

typedef enum ManifestType {
    MANIFEST_COUNT,
    MANIFEST_SECONDS,
    MANIFEST_PODS /* a count or a percentage */
} ManifestType;

/* A field that goes straight into the scenario. */
typedef struct ManifestField {
    const char *path;
    const char *key;
    ManifestType type;
    int64_t least;
    const char *fallback; /* the tool's own default; NULL leaves the key out */
} ManifestField;

bool manifest_take(const Manifest *manifest, const Yaml *object, const ManifestField *field);

/* A warning, if the field is there and is not false. */
void manifest_report(Import *import, const Yaml *object, const char *path, const char *unmodelled);

/* Copies a field that holds one of the words, in lower case, and refuses any other. */
bool manifest_take_word(const Manifest *manifest, const Yaml *object, const char *path, const char *key,
                        const char *const *words);

/* Fills in the manifest's nodes. */
bool manifest_choose_consumer(Manifest *manifest);

/* The strategy, the probes and the grace of a workload. */
bool manifest_read_deploy(const Manifest *manifest);

/* The container's variables. */
bool manifest_read_environment(const Manifest *manifest);

/* Turns Kubernetes' $(NAME), which refers to an earlier variable, into a placeholder. */
const char *manifest_references(Import *import, const Sources *sources, const char *text);

/* Adds the files of settings in the container's ConfigMaps to the import. */
bool manifest_read_mounts(const Manifest *manifest);

/* The first Kafka trigger of a ScaledObject. Both may be NULL. */
const Yaml *keda_kafka_trigger(const Yaml *scaler);

/* These make the entry's autoscaler from the manifest's ScaledObject. */
bool keda_read(const Manifest *manifest);
bool keda_read_behavior(const Manifest *manifest);
