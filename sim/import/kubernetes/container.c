#include "import/kubernetes/container.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/kubernetes/keda.h"
#include "import/yaml/tree.h"

#include <string.h>

/* The names and images of containers that usually serve another. */
#define SIDECARS                                                                                             \
    "(?i)sidecar|proxy|envoy|istio|linkerd|nginx|fluent|filebeat|logstash|promtail|shipper|forwarder|"       \
    "exporter|collector|otel|datadog|jaeger|vault|reloader|daprd|\\b(agent|vector|alloy|logs?|logger|"       \
    "logging)\\b"

enum { LIMIT_CONTAINERS = 100 };

/* The weight of each sign that a container is the consumer's. */
enum {
    NAMED_BY_KEDA = 64,
    NAMED_AS_DEFAULT = 32,
    NAMED_AS_WORKLOAD = 8,
    NAMED_AS_APPLICATION = 5,
    NAMED_AS_SIDECAR = -12,
    SPEAKS_OF_JAVA = 4,
    SPEAKS_OF_CONSUMER = 2,
    SPEAKS_OF_KAFKA = 1,
    CLEAR_LEAD = 4,
};

/* The SPEAKS_OF bits of all the text in a node, keys included. */
static unsigned signs_in(const Yaml *node) // NOLINT(misc-no-recursion): the reader bounds the depth
{
    static const struct {
        const char *word;
        unsigned sign;
    } WORDS[] = {{"spring", SPEAKS_OF_JAVA},       {"java_", SPEAKS_OF_JAVA},
                 {"consumer", SPEAKS_OF_CONSUMER}, {"group_id", SPEAKS_OF_CONSUMER},
                 {"group.id", SPEAKS_OF_CONSUMER}, {"kafka", SPEAKS_OF_KAFKA}};
    unsigned signs = 0;
    for (guint i = 0; i < yaml_count(node); i++) {
        const Yaml key = {.text = yaml_item(node, i)->key};
        signs |= signs_in(&key) | signs_in(yaml_item(node, i)->value);
    }
    if (node == NULL || node->text == NULL)
        return signs;
    g_autofree char *lower = g_ascii_strdown(node->text, (gssize)strnlen(node->text, LIMIT_KEY_LENGTH));
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        signs |= strstr(lower, WORDS[i].word) != NULL ? WORDS[i].sign : 0;
    return signs;
}

static int signs_of_container(const Manifest *manifest, const Yaml *container, GHashTable *known)
{
    const Yaml *sources = yaml_at(container, "envFrom");
    unsigned signs = signs_in(container);
    for (guint i = 0; i < yaml_count(sources); i++) {
        const Yaml *map =
            manifest_config_map(manifest, yaml_text(yaml_item(sources, i)->value, "configMapRef/name"));
        if (!g_hash_table_contains(known, map))
            g_hash_table_insert(known, (void *)map, GUINT_TO_POINTER(signs_in(yaml_at(map, "data"))));
        signs |= GPOINTER_TO_UINT(g_hash_table_lookup(known, map));
    }
    return (int)signs;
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

static bool choose_container(Manifest *manifest, const char *wanted, GHashTable *known)
{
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
        const int weight =
            weight_of_name(manifest, container) + signs_of_container(manifest, container, known);
        if (weight > best)
            manifest->container = container;
        second = MAX(second, MIN(best, weight));
        best = MAX(best, weight);
    }
    if (manifest->container != NULL && best - second < CLEAR_LEAD)
        note_add(manifest->import, WARNING("several-containers", manifest_place(manifest->container), NULL),
                 "this container is taken for the consumer's; --workload NAME/CONTAINER chooses another");
    return wanted == NULL || manifest->container != NULL ||
           refuse(manifest->error, "--workload %s: its pods have no container of that name",
                  manifest->import->options->workload);
}

static bool is_workload(const Yaml *object)
{
    return yaml_is(object, "kind", "Deployment") || yaml_is(object, "kind", "StatefulSet") ||
           yaml_is(object, "kind", "Rollout") || yaml_is(object, "kind", "DeploymentConfig");
}

/* An Argo Rollout may borrow the pod template of a Deployment. NULL if no file has that. */
static const Yaml *find_pod_owner(const Manifest *manifest, const Yaml *workload)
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

/* A workload that KEDA scales on lag comes first, and then one that speaks most of consuming. */
static int weight_of_workload(const Manifest *manifest, const Yaml *workload, GHashTable *known)
{
    const Yaml *owner = find_pod_owner(manifest, workload);
    const Yaml *containers = yaml_at(owner, POD "containers");
    int signs = (int)signs_in(owner);
    for (guint i = 0; i < MIN(yaml_count(containers), LIMIT_CONTAINERS); i++)
        signs |= signs_of_container(manifest, yaml_item(containers, i)->value, known);
    const Yaml *scaler = manifest_scaler(manifest, "ScaledObject", workload);
    return (keda_kafka_trigger(scaler) != NULL ? NAMED_BY_KEDA : 0) +
           (signs & (SPEAKS_OF_CONSUMER | SPEAKS_OF_KAFKA));
}

bool manifest_choose_consumer(Manifest *manifest)
{
    const GPtrArray *objects = manifest->sources->objects;
    const char *flag = manifest->import->options->workload;
    g_auto(GStrv) wanted = g_strsplit(flag != NULL ? flag : "", "/", 2);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL); /* the signs in each ConfigMap */
    const Yaml *chosen = NULL;
    int best = -1;
    int count = 0;
    for (guint i = 0; i < objects->len; i++) {
        const Yaml *object = objects->pdata[i];
        if (!is_workload(object) || (flag != NULL && !yaml_is(object, "metadata/name", wanted[0])) ||
            lends_its_template(manifest, object))
            continue;
        const int weight = weight_of_workload(manifest, object, known);
        if (weight > best)
            chosen = object;
        best = MAX(best, weight);
        count++;
    }
    if (flag != NULL && count == 0)
        return refuse(manifest->error,
                      "--workload %s: no file has a Deployment, StatefulSet or Rollout of that name", flag);
    if (count > 1)
        note_add(manifest->import,
                 WARNING("several-workloads", manifest_origin(manifest->import, chosen, "kind"), NULL),
                 "this workload is imported, of %d; --workload NAME chooses another", count);
    manifest->workload = chosen;
    manifest->pod_owner = find_pod_owner(manifest, chosen);
    manifest->scaler = manifest_scaler(manifest, "ScaledObject", chosen);
    if (chosen != NULL && manifest->pod_owner == NULL) {
        const Origin origin = manifest_origin(manifest->import, chosen, "spec/workloadRef");
        return refuse_in(manifest->error, &origin,
                         "no file has the Deployment whose pods this Rollout runs; name its file too");
    }
    return choose_container(manifest, flag != NULL ? wanted[1] : NULL, known);
}
