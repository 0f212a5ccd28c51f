#include "import/kubernetes/read.h"

#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/kubernetes/container.h"
#include "import/kubernetes/deploy.h"
#include "import/kubernetes/environment.h"
#include "import/kubernetes/hpa.h"
#include "import/kubernetes/keda.h"
#include "import/kubernetes/manifest.h"
#include "import/kubernetes/mounts.h"
#include "import/yaml/tree.h"
#include "scenario/json/json.h"

static bool read_count(const Manifest *manifest)
{
    static const ManifestField REPLICAS = {"spec/replicas", "count", MANIFEST_COUNT, 1, NULL};
    Import *import = manifest->import;
    const Yaml *workload = manifest->workload;
    import->has_workload = import->found_consumer = true;
    manifest_set_home(import, workload, REPLICAS.path, REPLICAS.key, SPELT_AS_IS);
    if (yaml_is(workload, REPLICAS.path, "0"))
        fact_assume(import, "count", cJSON_CreateNumber(1));
    else if (yaml_at(workload, REPLICAS.path) == NULL)
        fact_state(import, "count", cJSON_CreateNumber(1), manifest_origin(import, workload, REPLICAS.path),
                   TRUST_IMPLIED);
    else
        return manifest_take(manifest, workload, &REPLICAS);
    return true;
}

/* KEDA makes an HPA of its own, which a dump of a cluster has beside the ScaledObject. */
static bool read_autoscaler(const Manifest *manifest)
{
    const Yaml *hpa = manifest_scaler(manifest, "HorizontalPodAutoscaler", manifest->workload);
    if (manifest->scaler == NULL)
        return hpa == NULL || hpa_read(manifest, hpa);
    if (hpa != NULL && yaml_at(hpa, "metadata/ownerReferences") == NULL)
        manifest_warn_unmodelled(manifest->import, hpa, "kind",
                                 "a second autoscaler; here KEDA alone decides");
    return keda_read(manifest);
}

/* Its kind is shown only if it is one of Kubernetes' own. */
static void report_other_workload(Import *import, const Yaml *object)
{
    static const char *const KINDS[] = {"DaemonSet", "ReplicaSet", "Pod", "Job",
                                        "CronJob",   "ScaledJob",  NULL};
    const char *kind = yaml_text(object, "kind");
    const bool is_known = kind != NULL && g_strv_contains(KINDS, kind);
    if (!is_known && (manifest_is_workload(object) || yaml_at(object, POD "containers") == NULL))
        return;
    const char *what = is_known ? import_format(import, "a %s", kind) : "this kind of workload";
    manifest_warn_unmodelled(import, object, "kind", what);
    /* If the file is given alone, this is also why it shows no consumer. */
    if (import->passed_over->len == 0 && import->files->len == 1)
        note_pass_over(import, manifest_origin(import, object, "kind"),
                       import_format(import, IMPORT_NOT_MODELLED "%s, so its variables are not read", what));
}

static void report_unread_objects(const Manifest *manifest)
{
    Import *import = manifest->import;
    const GPtrArray *objects = manifest->sources->objects;
    const bool has_scaler = manifest->scaler != NULL ||
                            manifest_scaler(manifest, "HorizontalPodAutoscaler", manifest->workload) != NULL;
    for (guint i = 0; i < objects->len; i++) {
        const Yaml *object = objects->pdata[i];
        if ((manifest->scaler == NULL && yaml_is(object, "kind", "ScaledObject")) ||
            (!has_scaler && yaml_is(object, "kind", "HorizontalPodAutoscaler") &&
             hpa_lag_metric(object) != NULL))
            note_add(import, WARNING("ignored-key", manifest_origin(import, object, "kind"), NULL),
                     "this %s is ignored: its scaleTargetRef names another workload",
                     yaml_text(object, "kind"));
        if (manifest->workload == NULL)
            report_other_workload(import, object);
    }
}

bool kubernetes_read(Manifest *manifest, const Yaml *workload)
{
    if (!manifest_set_workload(manifest, workload))
        return false;
    manifest->import->knows_variables = manifest->container != NULL;
    report_unread_objects(manifest);
    return (workload == NULL || (read_count(manifest) && manifest_read_deploy(manifest))) &&
           manifest_read_environment(manifest) && manifest_read_mounts(manifest) && read_autoscaler(manifest);
}
