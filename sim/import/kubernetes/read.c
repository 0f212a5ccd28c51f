#include "import/kubernetes/read.h"

#include "engine/failure.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/kubernetes/container.h"
#include "import/kubernetes/deploy.h"
#include "import/kubernetes/environment.h"
#include "import/kubernetes/keda.h"
#include "import/kubernetes/manifest.h"
#include "import/kubernetes/mounts.h"
#include "import/yaml/tree.h"
#include "scenario/json/json.h"

enum { LIMIT_IMPORT_OBJECTS = 1000 };

static bool read_count(const Manifest *manifest)
{
    static const ManifestField REPLICAS = {"spec/replicas", "count", MANIFEST_COUNT, 1, NULL};
    static const ManifestField LEAST = {"spec/minReplicas", "count", MANIFEST_COUNT, 1, NULL};
    Import *import = manifest->import;
    const Yaml *workload = manifest->workload;
    const Yaml *hpa = manifest_scaler(manifest, "HorizontalPodAutoscaler", workload);
    import->has_workload = import->found_consumer = true;
    if (yaml_is(workload, REPLICAS.path, "0"))
        fact_assume(import, "count", cJSON_CreateNumber(1));
    else if (yaml_at(workload, REPLICAS.path) == NULL)
        fact_state(import, "count", cJSON_CreateNumber(1), manifest_origin(import, workload, REPLICAS.path),
                   TRUST_IMPLIED);
    else if (!manifest_take(manifest, workload, &REPLICAS))
        return false;
    if (hpa != NULL && manifest->scaler == NULL) {
        manifest_warn_unmodelled(import, hpa, "kind",
                                 "a HorizontalPodAutoscaler; the number of pods stays as it starts");
        if (yaml_at(workload, REPLICAS.path) == NULL && !manifest_take(manifest, hpa, &LEAST))
            return false;
    }
    return true;
}

bool kubernetes_read(Import *import, Sources *sources, GError **error)
{
    Manifest manifest = {.import = import, .sources = sources, .error = error};
    if (sources->objects->len > LIMIT_IMPORT_OBJECTS)
        return refuse(error, "%s: there are more Kubernetes objects than the limit of %d",
                      ((const Yaml *)sources->objects->pdata[LIMIT_IMPORT_OBJECTS])->file->name,
                      LIMIT_IMPORT_OBJECTS);
    if (!manifest_choose_consumer(&manifest))
        return false;
    sources->container = manifest.container;
    import->knows_variables = manifest.container != NULL;
    for (guint i = 0; i < sources->objects->len; i++) {
        const Yaml *object = sources->objects->pdata[i];
        const char *kind = yaml_text(object, "kind");
        if (manifest.scaler == NULL && yaml_is(object, "kind", "ScaledObject"))
            note_add(import, WARNING("ignored-key", manifest_origin(import, object, "kind"), NULL),
                     "this ScaledObject is ignored: its scaleTargetRef names another workload");
        if (manifest.workload == NULL && kind != NULL &&
            g_strv_contains(
                (const char *const[]){"DaemonSet", "ReplicaSet", "Pod", "Job", "CronJob", "ScaledJob", NULL},
                kind))
            manifest_warn_unmodelled(import, object, "kind", import_format(import, "a %s", kind));
    }
    return (manifest.workload == NULL || (read_count(&manifest) && manifest_read_deploy(&manifest))) &&
           manifest_read_environment(&manifest) && manifest_read_mounts(&manifest) &&
           (manifest.scaler == NULL || keda_read(&manifest));
}
