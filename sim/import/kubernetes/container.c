#include "import/kubernetes/container.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/containers/candidates.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/kubernetes/hpa.h"
#include "import/kubernetes/keda.h"
#include "import/kubernetes/strimzi.h"
#include "import/yaml/tree.h"

#include <string.h>

/* The names and images of containers that usually serve another. */
#define SIDECARS                                                                                             \
    "(?i)sidecar|proxy|envoy|istio|linkerd|nginx|fluent|filebeat|logstash|promtail|shipper|forwarder|"       \
    "exporter|collector|otel|datadog|jaeger|vault|reloader|daprd|\\b(agent|vector|alloy|logs?|logger|"       \
    "logging)\\b"

enum { LIMIT_IMPORT_OBJECTS = 1000, LIMIT_CONTAINERS = 100 };

/* The weight of each sign that a container is the consumer's. The SPEAKS_OF bits are added to it. */
enum {
    NAMED_BY_KEDA = 64,
    NAMED_AS_DEFAULT = 32,
    NAMED_AS_WORKLOAD = 8,
    NAMED_AS_APPLICATION = 5,
    NAMED_AS_SIDECAR = -12,
    KNOWN_AS_TOOL = -200,
    CLEAR_LEAD = 4,
};

/* The SPEAKS_OF bits of all the text in a node, keys included. */
static unsigned signs_in(const Yaml *node) // NOLINT(misc-no-recursion): the reader bounds the depth
{
    unsigned signs = node != NULL ? signs_of_text(node->text) : 0;
    for (guint i = 0; i < yaml_count(node); i++)
        signs |= signs_of_text(yaml_item(node, i)->key) | signs_in(yaml_item(node, i)->value);
    return signs;
}

/* Returns a table for the signs of each ConfigMap, which many containers may share. */
static GHashTable *known_maps_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static ContainerSigns signs_of_config_map(const Manifest *manifest, const char *name, GHashTable *known)
{
    const Yaml *data = yaml_at(manifest_config_map(manifest, name), "data");
    ContainerSigns *signs = g_hash_table_lookup(known, data);
    if (signs != NULL)
        return *signs;
    signs = g_new0(ContainerSigns, 1);
    g_hash_table_insert(known, (void *)data, signs);
    for (guint i = 0; i < yaml_count(data); i++)
        signs_see_variable(signs, yaml_item(data, i)->key, yaml_item(data, i)->value->text);
    return *signs;
}

/* A consumer may share a ConfigMap with its broker, and its own variables then tell them apart. */
static ContainerSigns signs_of_container(const Manifest *manifest, const Yaml *container, GHashTable *known)
{
    ContainerSigns signs = {signs_in(container), NULL};
    const Yaml *variables = yaml_at(container, "env");
    const Yaml *sources = yaml_at(container, "envFrom");
    signs_see_image(&signs, yaml_text(container, "image"));
    for (guint i = 0; i < yaml_count(variables); i++)
        signs_see_variable(&signs, yaml_text(yaml_item(variables, i)->value, "name"), NULL);
    for (const char *const *path = (const char *const[]){"command", "args", NULL}; *path != NULL; path++) {
        const Yaml *words = yaml_at(container, *path);
        for (guint i = 0; i < yaml_count(words); i++)
            signs_see_command(&signs, yaml_item(words, i)->value->text);
    }
    const bool sets_consumer = (signs.bits & SETS_CONSUMER) != 0;
    for (guint i = 0; i < MIN(yaml_count(sources), LIMIT_CONTAINERS); i++) {
        const ContainerSigns shared = signs_of_config_map(
            manifest, yaml_text(yaml_item(sources, i)->value, "configMapRef/name"), known);
        signs_add(&signs, (ContainerSigns){shared.bits, sets_consumer ? NULL : shared.likeliest});
    }
    return signs;
}

static int weight_of_name(const Manifest *manifest, const Yaml *container)
{
    const char *name = yaml_text(container, "name");
    const char *workload = yaml_text(manifest->workload, "metadata/name");
    const char *image = yaml_text(container, "image");
    const Yaml *usual = yaml_member(yaml_at(manifest->pod_owner, "spec/template/metadata/annotations"),
                                    "kubectl.kubernetes.io/default-container");
    if (name == NULL)
        return 0;
    if (yaml_is(manifest->scaler, "spec/scaleTargetRef/envSourceContainerName", name))
        return NAMED_BY_KEDA;
    if (usual != NULL && g_strcmp0(usual->text, name) == 0)
        return NAMED_AS_DEFAULT;
    if (g_strcmp0(name, workload) == 0)
        return NAMED_AS_WORKLOAD;
    image = image != NULL && strrchr(image, '/') != NULL ? strrchr(image, '/') : image;
    if (text_matches(SIDECARS, name) || (image != NULL && text_matches(SIDECARS, image)))
        return NAMED_AS_SIDECAR;
    return text_matches("^(app|application|main)$", name) ||
                   (workload != NULL && strstr(workload, name) != NULL)
               ? NAMED_AS_APPLICATION
               : 0;
}

static bool choose_container(Manifest *manifest, const char *wanted)
{
    g_autoptr(GHashTable) known = known_maps_new();
    const Yaml *containers = yaml_at(manifest->pod_owner, POD "containers");
    int best = INT_MIN / 2;
    int second = best;
    if (yaml_count(containers) > LIMIT_CONTAINERS)
        return refuse(manifest->error, "%s: a pod has more containers than the limit of %d",
                      containers->file->name, LIMIT_CONTAINERS);
    for (guint i = 0; i < yaml_count(containers); i++) {
        const Yaml *container = yaml_item(containers, i)->value;
        if (wanted != NULL && !yaml_is(container, "name", wanted))
            continue;
        const ContainerSigns signs = signs_of_container(manifest, container, known);
        const Tool *tool = signs_tool(&signs);
        const int weight = weight_of_name(manifest, container) +
                           (int)(signs.bits & ~(unsigned)SETS_CONSUMER) +
                           (tool != NULL && tool->role != TOOL_WORKER ? KNOWN_AS_TOOL : 0);
        if (weight > best)
            manifest->container = container;
        second = MAX(second, MIN(best, weight));
        best = MAX(best, weight);
    }
    if (manifest->container != NULL && best - second < CLEAR_LEAD)
        note_add(manifest->import, WARNING("several-containers", yaml_place(manifest->container), NULL),
                 "this container is taken for the consumer's; --workload NAME/CONTAINER chooses another");
    return wanted == NULL || manifest->container != NULL ||
           refuse(manifest->error, "--workload %s: its pods have no container of that name",
                  manifest->import->options->workload);
}

bool manifest_is_workload(const Yaml *object)
{
    return yaml_is(object, "kind", "Deployment") || yaml_is(object, "kind", "StatefulSet") ||
           yaml_is(object, "kind", "Rollout") || yaml_is(object, "kind", "DeploymentConfig");
}

const Yaml *manifest_pod_owner(const Manifest *manifest, const Yaml *workload)
{
    const char *name = yaml_text(workload, "spec/workloadRef/name");
    return name != NULL ? manifest_find(manifest, "Deployment", "metadata/name", name) : workload;
}

static bool lends_its_template(const Manifest *manifest, const Yaml *object)
{
    return yaml_is(object, "kind", "Deployment") &&
           manifest_find(manifest, "Rollout", "spec/workloadRef/name", yaml_text(object, "metadata/name")) !=
               NULL;
}

static Origin find_group_setting(const Yaml *container, Origin otherwise)
{
    const Yaml *variables = yaml_at(container, "env");
    for (guint i = 0; i < yaml_count(variables); i++)
        if (is_coordinator_variable(yaml_text(yaml_item(variables, i)->value, "name")))
            return yaml_place(yaml_item(variables, i)->value);
    return otherwise;
}

/* A pod with a tool in it is that tool's, as the other containers are its sidecars. It is an application's
 * after all if another container sets a consumer's variable, or if the tool may be the sidecar and another
 * container comes first or has a sign of its own. */
static void weigh_containers(const Manifest *manifest, GHashTable *known, Candidate *candidate)
{
    const Yaml *containers = yaml_at(manifest->pod_owner, POD "containers");
    ContainerSigns of_tools = {0};
    bool has_consumer = false;
    bool has_application = false;
    for (guint i = 0; i < MIN(yaml_count(containers), LIMIT_CONTAINERS); i++) {
        const Yaml *container = yaml_item(containers, i)->value;
        const ContainerSigns signs = signs_of_container(manifest, container, known);
        const int named = signs_tool(&signs) == NULL ? weight_of_name(manifest, container) : KNOWN_AS_TOOL;
        candidate->signs |= signs.bits;
        candidate->group_setting = find_group_setting(container, candidate->group_setting);
        signs_add(&of_tools, (ContainerSigns){0, signs_tool(&signs)});
        has_consumer |= named >= 0 && (signs.bits & SETS_CONSUMER) != 0;
        has_application |= named > 0 || (named == 0 && (i == 0 || signs.bits != 0));
    }
    const Tool *tool = of_tools.likeliest;
    candidate->tool =
        has_consumer || (has_application && tool != NULL && tool->role >= TOOL_HELPER) ? NULL : tool;
}

static void weigh_workload(const Manifest *all, GHashTable *known, Candidate *candidate)
{
    Manifest manifest = *all;
    manifest.workload = candidate->node;
    manifest.pod_owner = manifest_pod_owner(&manifest, manifest.workload);
    manifest.scaler = manifest_scaler(&manifest, "ScaledObject", manifest.workload);
    candidate->signs = signs_in(manifest.pod_owner);
    weigh_containers(&manifest, known, candidate);
    if (keda_kafka_trigger(manifest.scaler) == NULL &&
        hpa_lag_metric(manifest_scaler(&manifest, "HorizontalPodAutoscaler", manifest.workload)) == NULL)
        return;
    /* Whatever is scaled on a group's lag consumes, unless it is a broker. */
    candidate->signs |= SCALED_ON_LAG;
    if (candidate->tool != NULL && candidate->tool->role >= TOOL_WORKER)
        candidate->tool = NULL;
}

bool manifest_list_candidates(const Manifest *manifest, GArray *candidates)
{
    const GPtrArray *objects = manifest->sources->objects;
    g_autoptr(GHashTable) known = known_maps_new();
    if (objects->len > LIMIT_IMPORT_OBJECTS)
        return refuse(manifest->error, "%s: there are more Kubernetes objects than the limit of %d",
                      ((const Yaml *)objects->pdata[LIMIT_IMPORT_OBJECTS])->file->name, LIMIT_IMPORT_OBJECTS);
    for (guint i = 0; i < objects->len; i++) {
        const Yaml *object = objects->pdata[i];
        if (!strimzi_is_sink(object) &&
            (!manifest_is_workload(object) || lends_its_template(manifest, object)))
            continue;
        Candidate candidate = {manifest_is_workload(object) ? CANDIDATE_WORKLOAD : CANDIDATE_CONNECTOR,
                               yaml_text(object, "metadata/name"), object,
                               .origin = manifest_origin(manifest->import, object, "kind"),
                               .signs = SPEAKS_OF_KAFKA | SPEAKS_OF_CONSUMER | SETS_CONSUMER};
        if (candidate.kind == CANDIDATE_WORKLOAD)
            weigh_workload(manifest, known, &candidate);
        g_array_append_val(candidates, candidate);
    }
    return true;
}

bool manifest_set_workload(Manifest *manifest, const Yaml *workload)
{
    const char *flag = manifest->import->options->workload;
    const char *slash = flag != NULL ? strchr(flag, '/') : NULL;
    manifest->workload = workload;
    manifest->pod_owner = manifest_pod_owner(manifest, workload);
    manifest->scaler = manifest_scaler(manifest, "ScaledObject", workload);
    if (workload != NULL && manifest->pod_owner == NULL) {
        const Origin origin = manifest_origin(manifest->import, workload, "spec/workloadRef");
        return refuse_in(manifest->error, &origin,
                         "no file has the Deployment whose pods this Rollout runs; name its file too");
    }
    return choose_container(manifest, slash != NULL ? slash + 1 : NULL);
}
