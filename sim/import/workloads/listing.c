#include "import/workloads/listing.h"

#include "engine/text.h"
#include "import/compose/service.h"
#include "import/containers/named_files.h"
#include "import/import.h"
#include "import/kubernetes/container.h"
#include "import/kubernetes/strimzi.h"
#include "import/yaml/load.h"

#include <string.h>

static void free_listed(void *memory)
{
    ListedObject *object = memory;
    g_free(object->kind);
    g_free(object->name);
    g_free(object->namespace);
    g_free(object->target);
    g_free(object->build_context);
    g_free(object->dockerfile);
    g_ptr_array_unref(object->images);
    g_ptr_array_unref(object->config_maps);
    g_ptr_array_unref(object->files);
    g_free(object);
}

static ListedObject *add_listed(GPtrArray *listing, const char *kind, const char *name, int line)
{
    ListedObject *object = g_new(ListedObject, 1);
    *object = (ListedObject){.role = LISTED_SUPPORT,
                             .kind = g_strdup(kind),
                             .name = g_strdup(name),
                             .line = line,
                             .images = g_ptr_array_new_with_free_func(g_free),
                             .config_maps = g_ptr_array_new_with_free_func(g_free),
                             .files = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(listing, object);
    return object;
}

static ListedObject *add_object(GPtrArray *listing, const Yaml *node)
{
    static const char *const TARGETS[] = {"spec/scaleTargetRef/name", "spec/scaleTargetRef/deploymentName",
                                          "spec/workloadRef/name"};
    ListedObject *object = add_listed(listing, yaml_text(node, "kind"), yaml_text(node, "metadata/name"),
                                      yaml_at(node, "kind")->line);
    const char *target =
        yaml_is(node, "kind", "KafkaTopic") ? strimzi_topic_name(node) : strimzi_cluster_name(node);
    for (size_t i = 0; i < G_N_ELEMENTS(TARGETS); i++)
        target = yaml_text(node, TARGETS[i]) != NULL ? yaml_text(node, TARGETS[i]) : target;
    object->namespace = g_strdup(yaml_text(node, "metadata/namespace"));
    object->target = g_strdup(target);
    return object;
}

static void list_image(ListedObject *object, const char *image)
{
    ContainerSigns signs = {0};
    signs_see_image(&signs, image);
    if (image != NULL && signs_tool(&signs) == NULL)
        g_ptr_array_add(object->images, image_repository(image));
}

// NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth
static void list_pod(ListedObject *object, const Yaml *node)
{
    static const char *const REFERENCES[] = {"configMap", "configMapRef", "configMapKeyRef", NULL};
    for (guint i = 0; i < yaml_count(node); i++) {
        const YamlMember *member = yaml_item(node, i);
        if (g_strcmp0(member->key, "image") == 0)
            list_image(object, member->value->text);
        if (member->key != NULL && g_strv_contains(REFERENCES, member->key) &&
            yaml_text(member->value, "name") != NULL)
            g_ptr_array_add(object->config_maps, g_strdup(yaml_text(member->value, "name")));
        if (g_strcmp0(member->key, "initContainers") != 0)
            list_pod(object, member->value);
    }
}

static ListedObject *add_service(GPtrArray *listing, ComposeProject *project, const ComposeService *service)
{
    ListedObject *object = add_listed(listing, "service", service->name, service->origin.line);
    g_autoptr(GArray) files = service_files(project, service);
    const char *context = service_build_context(project, service);
    const char *dockerfile = context != NULL ? service_text(project, service, "build/dockerfile") : NULL;
    list_image(object, service_image(project, service));
    object->build_context = g_strdup(context);
    object->dockerfile = g_strdup(named_file_path(project->import, context, dockerfile));
    for (guint i = 0; i < files->len; i++)
        if (g_array_index(files, ServiceFile, i).path != NULL)
            g_ptr_array_add(object->files, g_strdup(g_array_index(files, ServiceFile, i).path));
    return object;
}

static void add_candidate(GPtrArray *listing, const Manifest *manifest, ComposeProject *project,
                          const Candidate *candidate)
{
    ListedObject *object = candidate->service != NULL ? add_service(listing, project, candidate->service)
                                                      : add_object(listing, candidate->node);
    if (candidate->kind == CANDIDATE_WORKLOAD)
        list_pod(object, yaml_at(manifest_pod_owner(manifest, candidate->node), "spec/template/spec"));
    object->role = candidate->tool != NULL                  ? LISTED_TOOL
                   : candidate->kind == CANDIDATE_CONNECTOR ? LISTED_CONNECTOR
                                                            : LISTED_APPLICATION;
    object->tool = candidate->tool != NULL ? candidate->tool->description : NULL;
    object->speaks_of_kafka = (candidate->signs & (SPEAKS_OF_KAFKA | SCALED_ON_LAG)) != 0;
    object->speaks_of_consumer = (candidate->signs & (SPEAKS_OF_CONSUMER | SCALED_ON_LAG)) != 0;
}

GPtrArray *workloads_list(const char *name, const char *text, size_t length, const char *tree, GError **error)
{
    static const char *const SUPPORT[] = {"ConfigMap",  "ScaledObject", "HorizontalPodAutoscaler",
                                          "KafkaTopic", "KafkaConnect", NULL};
    const ImportOptions options = {.tree = tree};
    g_autoptr(Import) import = import_new(&options);
    g_auto(Sources) sources = sources_new();
    if (!files_count(import, name, FORM_SPRING_YAML, length, error) ||
        !yaml_load_file(import, files_add(import, name, name, text_clean(text, length), FORM_SPRING_YAML),
                        &sources, error))
        return NULL;
    const Manifest manifest = {.import = import, .sources = &sources, .error = error};
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_autoptr(ComposeProject) project = compose_project_read(import, &sources, error);
    if (project == NULL || !manifest_list_candidates(&manifest, candidates) ||
        !compose_list_candidates(project, candidates))
        return NULL;
    GPtrArray *listing = g_ptr_array_new_with_free_func(free_listed);
    for (guint i = 0; i < candidates->len; i++)
        add_candidate(listing, &manifest, project, &g_array_index(candidates, Candidate, i));
    for (guint i = 0; i < sources.objects->len; i++) {
        const char *kind = yaml_text(sources.objects->pdata[i], "kind");
        if (kind != NULL && g_strv_contains(SUPPORT, kind))
            add_object(listing, sources.objects->pdata[i]);
    }
    return listing;
}
