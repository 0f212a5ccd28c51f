/* The parts of the reader of Kubernetes objects. */
#pragma once

#include "import/readers.h"

typedef struct Manifest {
    Import *import;
    Sources *sources;
    const Yaml *workload;  /* a Deployment or StatefulSet; may be NULL */
    const Yaml *container; /* the consumer's; may be NULL */
    const Yaml *scaler;    /* its ScaledObject; may be NULL */
    GError **error;
} Manifest;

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

/* The container's variables and arguments, and the files of settings in ConfigMaps. */
bool manifest_read_environment(const Manifest *manifest);

const Yaml *keda_kafka_trigger(const Yaml *scaler);
bool keda_read(const Manifest *manifest);
