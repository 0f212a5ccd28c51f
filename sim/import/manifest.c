/* Finds the consumer's Deployment or StatefulSet, and makes its pods and its deploy. */
#include "import/manifest.h"

#include "import/text.h"

#include <string.h>

#define POD "spec/template/spec/"

Origin manifest_origin(Import *import, const Yaml *object, const char *path)
{
    const Yaml *node = yaml_at(object, path);
    Origin origin = {.form = FORM_MANIFEST, .file = object->file->name};
    if (node == NULL)
        return origin;
    g_autofree char *dotted = g_strdelimit(g_strdup(path), "/", '.');
    origin.line = node->line;
    origin.key = import_keep(import, dotted);
    origin.leaf = strrchr(origin.key, '.') != NULL ? strrchr(origin.key, '.') + 1 : origin.key;
    return origin;
}

bool manifest_take(const Manifest *manifest, const Yaml *object, const ManifestField *field)
{
    const Origin origin = manifest_origin(manifest->import, object, field->path);
    const char *written = origin.line > 0 ? yaml_text(object, field->path) : field->fallback;
    if (origin.line == 0 && written == NULL)
        return true;
    g_autofree char *text = g_strstrip(g_strdup(written != NULL ? written : ""));
    const bool is_share = field->type == MANIFEST_PODS && g_str_has_suffix(text, "%");
    if (is_share)
        text[strlen(text) - 1] = '\0';
    int64_t number = 0;
    if (!text_to_integer(text, field->least, INT32_MAX, &number))
        return refuse_in(manifest->error, &origin, "%s must be a whole number from %d%s%s", origin.key,
                         (int)field->least, field->type == MANIFEST_PODS ? ", or a percentage" : "",
                         strchr(text, '{') != NULL || text[0] == '$' ? "; render the template first" : "");
    cJSON *value = is_share
                       ? cJSON_CreateString(import_format(manifest->import, "%d%%", (int)MIN(number, 100)))
                   : field->type == MANIFEST_SECONDS
                       ? cJSON_CreateString(import_format(manifest->import, "%ds", (int)number))
                       : cJSON_CreateNumber((double)number);
    fact_state(manifest->import, field->key, value, origin,
               origin.line > 0 ? TRUST_CONFIGURED : TRUST_IMPLIED);
    return true;
}

void manifest_report(Import *import, const Yaml *object, const char *path, const char *unmodelled)
{
    const Origin origin = manifest_origin(import, object, path);
    if (origin.line > 0 && !yaml_is(object, path, "false"))
        note_add(import, WARNING("not-modelled", origin, NULL), "%s: rebalsim does not model %s", origin.key,
                 unmodelled);
}

static bool mentions_kafka(const Yaml *node) // NOLINT(misc-no-recursion): the reader bounds the depth
{
    g_autofree char *lower = node != NULL && node->text != NULL
                                 ? g_ascii_strdown(node->text, (gssize)strnlen(node->text, LIMIT_KEY_LENGTH))
                                 : NULL;
    bool mentions = lower != NULL && (strstr(lower, "kafka") != NULL || strstr(lower, "consumer") != NULL);
    for (guint i = 0; i < yaml_count(node) && !mentions; i++)
        mentions = mentions_kafka(yaml_item(node, i)->value);
    return mentions;
}

static bool is_workload(const Yaml *object)
{
    return yaml_is(object, "kind", "Deployment") || yaml_is(object, "kind", "StatefulSet");
}

/* With no name, any will do. */
static const Yaml *find_scaler(const GPtrArray *objects, const char *kind, const char *target)
{
    for (guint i = 0; i < objects->len; i++) {
        const Yaml *object = objects->pdata[i];
        if (yaml_is(object, "kind", kind) &&
            (target == NULL || yaml_is(object, "spec/scaleTargetRef/name", target) ||
             yaml_is(object, "spec/scaleTargetRef/deploymentName", target)))
            return object;
    }
    return NULL;
}

/* Of several, the one that KEDA scales on lag, or else the first that speaks of Kafka. */
static bool choose_workload(Manifest *manifest)
{
    const GPtrArray *objects = manifest->sources->objects;
    const char *wanted = manifest->import->options->workload;
    int best = -1;
    int count = 0;
    for (guint i = 0; i < objects->len; i++) {
        const Yaml *object = objects->pdata[i];
        const char *name = yaml_text(object, "metadata/name");
        if (!is_workload(object) || (wanted != NULL && g_strcmp0(name, wanted) != 0))
            continue;
        const int score = 2 * (keda_kafka_trigger(find_scaler(objects, "ScaledObject", name)) != NULL) +
                          mentions_kafka(object);
        if (score > best)
            manifest->workload = object;
        best = MAX(best, score);
        count++;
    }
    if (wanted != NULL && count == 0)
        return refuse(manifest->error, "--workload %s: no file has a Deployment or StatefulSet of that name",
                      wanted);
    if (count > 1)
        note_add(
            manifest->import,
            WARNING("several-workloads", manifest_origin(manifest->import, manifest->workload, "kind"), NULL),
            "this workload is imported, of %d; --workload NAME chooses another", count);
    return true;
}

static const Yaml *choose_container(const Yaml *workload)
{
    const Yaml *containers = yaml_at(workload, POD "containers");
    for (guint i = 0; i < yaml_count(containers); i++)
        if (mentions_kafka(yaml_item(containers, i)->value))
            return yaml_item(containers, i)->value;
    return yaml_count(containers) > 0 ? yaml_item(containers, 0)->value : NULL;
}

static bool read_strategy(const Manifest *manifest)
{
    static const ManifestField SHARES[] = {
        {"spec/strategy/rollingUpdate/maxSurge", "events/deploy/surge", MANIFEST_PODS, 0, "25%"},
        {"spec/strategy/rollingUpdate/maxUnavailable", "events/deploy/unavailable", MANIFEST_PODS, 0, "25%"}};
    Import *import = manifest->import;
    const Yaml *workload = manifest->workload;
    const bool is_stateful = yaml_is(workload, "kind", "StatefulSet");
    const char *type = is_stateful ? NULL : yaml_text(workload, "spec/strategy/type");
    const Origin origin = manifest_origin(import, workload, type != NULL ? "spec/strategy/type" : "kind");
    const bool recreates = g_strcmp0(type, "Recreate") == 0;
    if (type != NULL && !recreates && strcmp(type, "RollingUpdate") != 0)
        return refuse_in(manifest->error, &origin, "%s must be RollingUpdate or Recreate", origin.key);
    fact_state(import, "events/deploy/strategy",
               cJSON_CreateString(is_stateful ? "statefulset"
                                  : recreates ? "recreate"
                                              : "rolling"),
               origin, TRUST_CONFIGURED);
    if (yaml_is(workload, "spec/updateStrategy/type", "OnDelete"))
        manifest_report(import, workload, "spec/updateStrategy/type",
                        "deleting pods by hand; here they are replaced in turn");
    if (!yaml_is(workload, "spec/updateStrategy/rollingUpdate/partition", "0"))
        manifest_report(import, workload, "spec/updateStrategy/rollingUpdate/partition", "a partial update");
    if (!yaml_is(workload, "spec/updateStrategy/rollingUpdate/maxUnavailable", "1"))
        manifest_report(import, workload, "spec/updateStrategy/rollingUpdate/maxUnavailable",
                        "replacing several of a StatefulSet's pods at once");
    return is_stateful || recreates ||
           (manifest_take(manifest, workload, &SHARES[0]) && manifest_take(manifest, workload, &SHARES[1]));
}

/* No pod is ready before its probe's first try, which may come after the consumer has started. */
static void read_probes(const Manifest *manifest)
{
    Import *import = manifest->import;
    int64_t delay = 0;
    int64_t least_ready = 0;
    const Yaml *container = manifest->container;
    if (container == NULL)
        return;
    const char *text = yaml_text(container, "readinessProbe/initialDelaySeconds");
    const char *ready = yaml_text(manifest->workload, "spec/minReadySeconds");
    if (text != NULL && text_to_integer(text, ASSUMED_STARTUP_S + 1, INT32_MAX, &delay) &&
        text_to_integer(ready != NULL ? ready : "0", 0, INT32_MAX, &least_ready))
        fact_assume(import, "events/deploy/ready",
                    json_duration((delay - ASSUMED_STARTUP_S + least_ready) * SECOND));
    if (yaml_at(container, "readinessProbe") == NULL && yaml_at(container, "startupProbe") == NULL)
        note_add(import,
                 REMARK("no-readiness-probe",
                        ((Origin){FORM_MANIFEST, container->file->name, container->line, NULL, NULL}), NULL),
                 "without a probe, Kubernetes may replace pods faster than they join; here a pod is ready "
                 "once it has subscribed");
    manifest_report(import, container, "lifecycle/preStop", "the hook; here SIGTERM comes at once");
}

static bool read_workload(const Manifest *manifest)
{
    static const ManifestField REPLICAS = {"spec/replicas", "count", MANIFEST_COUNT, 1, NULL};
    static const ManifestField GRACE = {POD "terminationGracePeriodSeconds", "events/deploy/grace",
                                        MANIFEST_SECONDS, 0, "30"};
    static const ManifestField READY = {"spec/minReadySeconds", "events/deploy/ready", MANIFEST_SECONDS, 0,
                                        NULL};
    static const ManifestField LEAST = {"spec/minReplicas", "count", MANIFEST_COUNT, 1, NULL};
    Import *import = manifest->import;
    const Yaml *workload = manifest->workload;
    const Yaml *hpa = find_scaler(manifest->sources->objects, "HorizontalPodAutoscaler",
                                  yaml_text(workload, "metadata/name"));
    import->has_workload = import->found_consumer = true;
    if (yaml_is(workload, REPLICAS.path, "0"))
        fact_assume(import, "count", cJSON_CreateNumber(1));
    else if (yaml_at(workload, REPLICAS.path) == NULL)
        fact_state(import, "count", cJSON_CreateNumber(1), manifest_origin(import, workload, REPLICAS.path),
                   TRUST_IMPLIED);
    else if (!manifest_take(manifest, workload, &REPLICAS))
        return false;
    if (hpa != NULL && manifest->scaler == NULL) {
        manifest_report(import, hpa, "kind",
                        "a HorizontalPodAutoscaler; the number of pods stays as it starts");
        if (yaml_at(workload, REPLICAS.path) == NULL && !manifest_take(manifest, hpa, &LEAST))
            return false;
    }
    read_probes(manifest);
    return read_strategy(manifest) && manifest_take(manifest, workload, &GRACE) &&
           (fact_find(import, READY.key) != NULL || manifest_take(manifest, workload, &READY));
}

bool manifests_read(Import *import, Sources *sources, GError **error)
{
    Manifest manifest = {.import = import, .sources = sources, .error = error};
    if (sources->objects->len > LIMIT_IMPORT_OBJECTS)
        return refuse(error, "%s: there are more Kubernetes objects than the limit of %d",
                      ((const Yaml *)sources->objects->pdata[LIMIT_IMPORT_OBJECTS])->file->name,
                      LIMIT_IMPORT_OBJECTS);
    if (!choose_workload(&manifest))
        return false;
    manifest.container = choose_container(manifest.workload);
    manifest.scaler =
        find_scaler(sources->objects, "ScaledObject", yaml_text(manifest.workload, "metadata/name"));
    for (guint i = 0; i < sources->objects->len; i++) {
        const Yaml *object = sources->objects->pdata[i];
        const char *kind = yaml_text(object, "kind");
        if (manifest.scaler == NULL && yaml_is(object, "kind", "ScaledObject"))
            note_add(import, WARNING("ignored-key", manifest_origin(import, object, "kind"), NULL),
                     "this ScaledObject is ignored: its scaleTargetRef names another workload");
        if (manifest.workload == NULL && kind != NULL &&
            g_strv_contains(
                (const char *const[]){"DaemonSet", "Rollout", "DeploymentConfig", "ScaledJob", NULL}, kind))
            manifest_report(import, object, "kind", import_format(import, "a %s", kind));
    }
    return (manifest.workload == NULL || read_workload(&manifest)) && manifest_read_environment(&manifest) &&
           (manifest.scaler == NULL || keda_read(&manifest));
}
