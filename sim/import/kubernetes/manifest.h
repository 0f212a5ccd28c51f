/* The consumer's objects among those of Kubernetes, and the ways to find objects and to take their fields. */
#pragma once

#include "import/containers/field_homes.h"
#include "import/core/origin.h"
#include "import/core/types.h"
#include "import/settings/sources.h"
#include "import/yaml/tree.h"

/* The path from a workload to its pods' spec. */
#define POD "spec/template/spec/"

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

/* The last object of that kind which has `name` at `path`, and is not of another namespace than the
 * workload. */
const Yaml *manifest_find(const Manifest *manifest, const char *kind, const char *path, const char *name);

static inline const Yaml *manifest_config_map(const Manifest *manifest, const char *name)
{
    return manifest_find(manifest, "ConfigMap", "metadata/name", name);
}

/* The autoscaler of that kind which targets the workload. Without a workload's name, any will do. */
const Yaml *manifest_scaler(const Manifest *manifest, const char *kind, const Yaml *workload);

/* The place of a field, or just the object's file where the field is absent. */
Origin manifest_origin(Import *import, const Yaml *object, const char *path);

typedef enum ManifestType {
    MANIFEST_COUNT,
    MANIFEST_QUOTED_COUNT, /* it stands in a map that takes only texts */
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

/* Records that a fix for the key belongs in that field, whether or not the object has it. */
void manifest_set_home(Import *import, const Yaml *object, const char *path, const char *key,
                       FieldSpelling spelling);

/* Records that a fix for the key is the advice, whatever its value is. */
void manifest_set_advice(Import *import, Origin origin, const char *key, const char *advice);

/* The end of a refusal, for a value that a tool has yet to fill in; else an empty text. `value` may be NULL.
 */
const char *manifest_template_advice(const char *value);

/* States the field as a fact and as the key's home, and refuses a value that is not of its type. */
bool manifest_take(const Manifest *manifest, const Yaml *object, const ManifestField *field);

/* Warns that rebalsim does not model `unmodelled`, if the field is there and is not false. */
void manifest_warn_unmodelled(Import *import, const Yaml *object, const char *path, const char *unmodelled);

/* Copies a field that holds one of the words, in lower case, and refuses any other. */
bool manifest_take_word(const Manifest *manifest, const Yaml *object, const char *path, const char *key,
                        const char *const *words);
