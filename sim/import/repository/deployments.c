#include "import/repository/deployments.h"

#include "engine/text.h"
#include "import/kustomize/build.h"
#include "import/repository/paths.h"

#include <string.h>

enum { LIMIT_TREE_OBJECTS = 20000 };

/* An object, with the file that has it. */
typedef struct PlacedObject {
    const ListedObject *object;
    TreeFile *file;
} PlacedObject;

static void deployment_free(void *memory)
{
    g_ptr_array_unref(((Deployment *)memory)->files);
    g_free(memory);
}

static bool looks_like_manifest(const TreeFile *file)
{
    if (file->text == NULL || path_is_framework_settings(file->path))
        return false;
    if (g_str_has_suffix(file->path, ".json"))
        return strstr(file->text, "\"apiVersion\"") != NULL && strstr(file->text, "\"kind\"") != NULL;
    return text_matches("\\.ya?ml$", file->path) &&
           (is_kustomization(file->path) ||
            (text_matches("(?m)^(\\xef\\xbb\\xbf)?kind:", file->text) &&
             strstr(file->text, "apiVersion:") != NULL) ||
            (text_matches("(?m)^(\\xef\\xbb\\xbf)?services:", file->text) &&
             (strstr(text_last_part(file->path, '/'), "compose") != NULL ||
              text_matches("(?m)^ +(image|build):", file->text))));
}

/* A manifest that cannot be read may be a consumer's, so it is a failure unless it has no part in one. */
static void refuse_manifest(FileTree *tree, TreeFile *file, const char *message)
{
    file->is_claimed = true;
    if (text_is_template(file->text) && !is_kustomization(file->path))
        file->skipped = SKIPPED_TEMPLATE;
    else if (file->speaks_of_kafka || is_kustomization(file->path) ||
             text_matches("(?m)^kind: *\"?(Deployment|StatefulSet|Rollout|ScaledObject|Horizontal)",
                          file->text))
        file->failure = file_tree_format(tree, "%s", message);
    else
        file_tree_skip(tree, file, message);
}

static void claim_parts(FileTree *tree, TreeFile *file)
{
    g_autoptr(GPtrArray) paths = kustomization_parts(file->path, file->text, file->length, tree->root);
    file->parts = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        TreeFile *part = file_tree_fetch(tree, paths->pdata[i]);
        if (part == NULL)
            continue;
        part->is_claimed = part->is_kustomized = true;
        file->speaks_of_kafka |= part->speaks_of_kafka;
        g_ptr_array_add(file->parts, part);
    }
}

static void list_objects(FileTree *tree, TreeFile *file)
{
    const char *chart = file_tree_enclosing(tree->charts, file->path);
    if (chart != NULL &&
        text_matches("^(templates/|charts/|ci/|[^/]*values[^/]*$|Chart\\.)", path_below(file->path, chart))) {
        file->is_claimed = true;
        file->skipped = "part of a Helm chart, which must be rendered first";
    } else if (looks_like_manifest(file)) {
        g_autoptr(GError) error = NULL;
        if (is_kustomization(file->path))
            claim_parts(tree, file);
        file->objects = workloads_list(file->path, file->text, file->length, tree->root, &error);
        if (file->objects == NULL)
            refuse_manifest(tree, file, error->message);
    }
}

static bool is_among(const GPtrArray *texts, const char *text)
{
    return text != NULL && g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

static bool may_share(const char *one, const char *other)
{
    return one == NULL || other == NULL || strcmp(one, other) == 0;
}

static bool is_scaler(const ListedObject *object)
{
    return strcmp(object->kind, "HorizontalPodAutoscaler") == 0 || strcmp(object->kind, "ScaledObject") == 0;
}

static bool serves(const ListedObject *object, const ListedObject *workload)
{
    if (object == workload || !may_share(object->namespace, workload->namespace))
        return false;
    if (strcmp(object->kind, "ConfigMap") == 0)
        return is_among(workload->config_maps, object->name);
    if (is_scaler(object))
        return g_strcmp0(object->target, workload->name) == 0;
    return workload->target != NULL && g_strcmp0(workload->target, object->name) == 0 &&
           text_matches("^(Deployment|KafkaConnect)$", object->kind);
}

/* How well a file suits one of that path and environment; 0 if it is for another environment. Where a
 * workload is for none in particular, production counts most. */
static int closeness(const char *path, const char *environment, const TreeFile *file)
{
    const char *own = file->environment;
    if (!may_share(own, environment))
        return 0;
    const int fit = g_strcmp0(own, environment) == 0 ? 3 : own == NULL || name_is_production(own) ? 2 : 1;
    return fit + 4 * path_shared_depth(path, file->path) + (strcmp(path, file->path) == 0 ? 1000 : 0);
}

/* Several services may each have a ConfigMap of one name, or an environment each its own autoscaler. An
 * object is then for the nearest workload that wants it. */
static bool is_anothers(const GArray *objects, const PlacedObject *support, const Deployment *deployment)
{
    const int own = closeness(deployment->file->path, deployment->environment, support->file);
    for (guint i = 0; i < objects->len; i++) {
        const PlacedObject *other = &g_array_index(objects, PlacedObject, i);
        if (g_strcmp0(other->object->name, deployment->workload->name) == 0 &&
            serves(support->object, other->object) &&
            closeness(other->file->path, other->file->environment, support->file) / 4 > own / 4)
            return true;
    }
    return false;
}

static void add_file_once(GPtrArray *files, TreeFile *file)
{
    if (!g_ptr_array_find(files, file, NULL))
        g_ptr_array_add(files, file);
}

/* Whether the importer could take something in the file for the service's own: a workload of the same name,
 * or any application or ConfigMap where the service has no workload. */
static bool may_mislead(const TreeFile *file, const char *workload)
{
    for (guint i = 0; i < file->objects->len; i++) {
        const ListedObject *object = file->objects->pdata[i];
        const bool runs = object->role == LISTED_APPLICATION || object->role == LISTED_CONNECTOR;
        if (workload != NULL ? runs && g_strcmp0(object->name, workload) == 0
                             : runs || strcmp(object->kind, "ConfigMap") == 0)
            return true;
    }
    return false;
}

static void add_supports(const GArray *objects, Deployment *deployment)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < objects->len; i++) {
        PlacedObject *placed = &g_array_index(objects, PlacedObject, i);
        if (serves(placed->object, deployment->workload) && !is_anothers(objects, placed, deployment) &&
            (placed->file == deployment->file || placed->object->role != LISTED_SUPPORT ||
             !may_mislead(placed->file, deployment->workload->name)))
            g_ptr_array_add(wanted, placed);
    }
    for (guint i = 0; i < wanted->len; i++) {
        const ListedObject *object = ((PlacedObject *)wanted->pdata[i])->object;
        Best best = {0};
        for (guint j = 0; j < wanted->len; j++) {
            const PlacedObject *rival = wanted->pdata[j];
            if (strcmp(rival->object->kind, object->kind) == 0 &&
                (is_scaler(object) || g_strcmp0(rival->object->name, object->name) == 0))
                best_offer(&best, rival->file,
                           closeness(deployment->file->path, deployment->environment, rival->file));
        }
        if (best.item != NULL)
            add_file_once(deployment->files, best.item);
    }
}

/* The Compose file beside `path` that Compose reads by default, or with `infix` ".override" the one that it
 * lays over that. */
static TreeFile *compose_file_beside(const FileTree *tree, const char *path, const char *infix)
{
    g_autofree char *folder = g_path_get_dirname(path);
    for (int i = 0; i < 4; i++) {
        g_autofree char *name =
            g_strconcat(i < 2 ? "" : "docker-", "compose", infix, i % 2 ? ".yml" : ".yaml", NULL);
        g_autofree char *whole = path_resolve(folder, name);
        TreeFile *file = g_hash_table_lookup(tree->by_path, whole);
        if (file != NULL && file->objects != NULL)
            return file;
    }
    return NULL;
}

/* Returns false for an override, which makes no deployment of its own. */
static bool add_compose_layers(const FileTree *tree, Deployment *deployment)
{
    const ListedObject *service = deployment->workload;
    TreeFile *base = compose_file_beside(tree, deployment->file->path, "");
    TreeFile *override = compose_file_beside(tree, deployment->file->path, ".override");
    if (base == deployment->file && override != NULL)
        g_ptr_array_add(deployment->files, override);
    else if (base != NULL && base != deployment->file && service->images->len == 0 &&
             service->build_context == NULL)
        g_ptr_array_insert(deployment->files, 0, base);
    for (guint i = 0; override == deployment->file && base != NULL && i < base->objects->len; i++)
        if (g_strcmp0(((ListedObject *)base->objects->pdata[i])->name, service->name) == 0)
            return false;
    return true;
}

static bool is_listed_by_team(const FileTree *tree, const PlacedObject *placed)
{
    for (guint i = 0; tree->team != NULL && i < tree->team->services->len; i++) {
        const TeamService *entry = &g_array_index(tree->team->services, TeamService, i);
        for (guint j = 0; j < entry->files->len; j++)
            if (strcmp(g_array_index(entry->files, TeamValue, j).text, placed->file->path) == 0 &&
                may_share(entry->workload, placed->object->name))
                return true;
    }
    return false;
}

/* A Deployment that lends its pods to a Rollout runs none itself. */
static bool is_lent(const GArray *objects, const ListedObject *workload)
{
    for (guint i = 0; i < objects->len; i++) {
        const ListedObject *other = g_array_index(objects, PlacedObject, i).object;
        if (other->role == LISTED_APPLICATION && serves(workload, other) &&
            strcmp(other->kind, "Rollout") == 0)
            return true;
    }
    return false;
}

static void add_deployment(const FileTree *tree, const GArray *loose, PlacedObject placed,
                           GPtrArray *deployments)
{
    const ListedObject *object = placed.object;
    if (object->role == LISTED_TOOL && placed.file->skipped == NULL && placed.file->objects->len == 1)
        placed.file->skipped = file_tree_format(tree, "this is %s", object->tool);
    if ((object->role != LISTED_APPLICATION && object->role != LISTED_CONNECTOR) || object->name == NULL ||
        is_listed_by_team(tree, &placed) || is_lent(loose, object))
        return;
    Deployment *deployment = g_new(Deployment, 1);
    *deployment = (Deployment){.workload = object,
                               .file = placed.file,
                               .files = g_ptr_array_new(),
                               .environment = placed.file->environment,
                               .is_compose = strcmp(object->kind, "service") == 0};
    g_ptr_array_add(deployment->files, placed.file);
    if (deployment->is_compose && !add_compose_layers(tree, deployment)) {
        deployment_free(deployment);
        return;
    }
    if (!deployment->is_compose && !is_kustomization(placed.file->path))
        add_supports(loose, deployment);
    g_ptr_array_add(deployments, deployment);
}

GPtrArray *deployments_find(FileTree *tree, GError **error)
{
    /* A kustomization claims its parts, so only one that no other includes is deployed. */
    for (guint i = 0; i < tree->files->len; i++)
        if (((TreeFile *)tree->files->pdata[i])->skipped == NULL)
            list_objects(tree, tree->files->pdata[i]);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(PlacedObject));
    g_autoptr(GArray) loose = g_array_new(FALSE, FALSE, sizeof(PlacedObject));
    for (guint i = 0; i < tree->files->len; i++) {
        TreeFile *file = tree->files->pdata[i];
        for (guint j = 0; file->objects != NULL && !file->is_claimed && j < file->objects->len; j++) {
            const PlacedObject placed = {file->objects->pdata[j], file};
            g_array_append_val(all, placed);
            if (!is_kustomization(file->path))
                g_array_append_val(loose, placed);
        }
    }
    if (all->len > LIMIT_TREE_OBJECTS) {
        refuse_too_many("Kubernetes objects", LIMIT_TREE_OBJECTS, error);
        return NULL;
    }
    GPtrArray *deployments = g_ptr_array_new_with_free_func(deployment_free);
    for (guint i = 0; i < all->len; i++)
        add_deployment(tree, loose, g_array_index(all, PlacedObject, i), deployments);
    return deployments;
}

static bool is_topic_of(const ListedObject *object, const GPtrArray *files, guint count)
{
    if (strcmp(object->kind, "KafkaTopic") != 0)
        return false;
    for (guint i = 0; object->target != NULL && i < count; i++) {
        const TreeFile *file = files->pdata[i];
        if (file->text != NULL && text_has_word(file->text, object->target))
            return true;
    }
    return false;
}

void deployments_add_topics(const FileTree *tree, GPtrArray *files, const char *workload,
                            const char *environment)
{
    const guint count = files->len;
    const char *path = ((TreeFile *)files->pdata[count - 1])->path;
    g_autoptr(GHashTable) nearest = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (guint i = 0; i < tree->files->len; i++) {
        TreeFile *file = tree->files->pdata[i];
        /* A kustomization brings its own topics, as its patches leave them. */
        if (file->objects == NULL || is_kustomization(file->path) ||
            (file->is_claimed && is_kustomization(path)) ||
            (may_mislead(file, workload) && !g_ptr_array_find(files, file, NULL)))
            continue;
        for (guint j = 0; j < file->objects->len; j++) {
            const ListedObject *object = file->objects->pdata[j];
            if (object->name == NULL || !is_topic_of(object, files, count))
                continue;
            if (!g_hash_table_contains(nearest, object->name)) {
                g_ptr_array_add(in_order, g_new0(Best, 1));
                g_hash_table_insert(nearest, (void *)object->name, in_order->pdata[in_order->len - 1]);
            }
            best_offer(g_hash_table_lookup(nearest, object->name), file, closeness(path, environment, file));
        }
    }
    for (guint i = 0; i < in_order->len; i++)
        if (((Best *)in_order->pdata[i])->item != NULL)
            add_file_once(files, ((Best *)in_order->pdata[i])->item);
}
