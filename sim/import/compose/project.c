#include "import/compose/project.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/compose/interpolation.h"
#include "import/compose/other_files.h"
#include "import/containers/named_files.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/settings/lookup.h"

#include <string.h>

enum { LIMIT_SERVICES = 1000, LIMIT_EXTENDS = 10, LIMIT_EXTENDED_NODES = 200000 };

static bool is_top_level_key(const char *key)
{
    static const char *const KEYS[] = {"version", "name",    "services", "networks", "volumes",
                                       "configs", "secrets", "include",  "models",   NULL};
    return g_str_has_prefix(key, "x-") || g_strv_contains(KEYS, key);
}

/* An application's own settings may have a key `services` too, so the file's name or its keys must show it.
 */
bool compose_recognises(const Yaml *root)
{
    static const char *const SIGNS[] = {"image", "build", "environment", "env_file", "extends", "deploy"};
    const Yaml *services = yaml_at(root, "services");
    if (services == NULL && yaml_at(root, "include") == NULL)
        return false;
    if (text_matches("(?i)(^|[/.-])compose([.-][^/]*)?\\.ya?ml$", root->file->own_name))
        return true;
    if (services == NULL || services->kind != YAML_MAP)
        return false;
    for (guint i = 0; i < yaml_count(root); i++)
        if (!is_top_level_key(yaml_item(root, i)->key))
            return false;
    for (guint i = 0; i < yaml_count(services); i++)
        for (size_t sign = 0; sign < G_N_ELEMENTS(SIGNS); sign++)
            if (yaml_at(yaml_item(services, i)->value, SIGNS[sign]) != NULL)
                return true;
    return false;
}

/* `hides` is set if a tag on the way makes the layers below count for nothing. */
static const Yaml *layer_at(const Yaml *node, const char *path, bool *hides)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    *hides = node->tag != YAML_UNTAGGED;
    for (char **step = steps; *step != NULL && node != NULL; step++) {
        node = node->tag != YAML_RESET ? yaml_member(node, *step) : NULL;
        *hides |= node != NULL && node->tag != YAML_UNTAGGED;
    }
    const bool is_null = node != NULL && node->kind == YAML_TEXT && node->text[0] == '\0';
    return node != NULL && !is_null && node->tag != YAML_RESET ? node : NULL;
}

const Yaml *service_at(const ComposeService *service, const char *path)
{
    const Yaml *node = NULL;
    bool hides = false;
    for (guint i = service->layers->len; i > 0 && node == NULL && !hides; i--)
        node = layer_at(g_array_index(service->layers, ComposeLayer, i - 1).node, path, &hides);
    return node;
}

guint service_first_layer(const ComposeService *service, const char *key)
{
    for (guint i = service->layers->len; i > 0; i--) {
        bool hides = false;
        const Yaml *node = layer_at(g_array_index(service->layers, ComposeLayer, i - 1).node, key, &hides);
        if (hides)
            return node != NULL ? i - 1 : i;
    }
    return 0;
}

const char *service_text(ComposeProject *project, const ComposeService *service, const char *path)
{
    const Yaml *node = service_at(service, path);
    return node != NULL ? compose_interpolate(project, NULL, node->text) : NULL;
}

static void free_service(void *service)
{
    g_array_unref(((ComposeService *)service)->layers);
    g_free(service);
}

void compose_project_free(ComposeProject *project)
{
    g_ptr_array_unref(project->services);
    g_ptr_array_unref(project->given);
    g_ptr_array_unref(project->opened);
    g_hash_table_unref(project->shell);
    g_hash_table_unref(project->used);
    g_free(project);
}

bool compose_check_limit(const ComposeProject *project)
{
    return project->references_left >= 0 ||
           refuse(project->error, "%s: it fills in more variables than the limit of %d",
                  ((const Yaml *)project->sources->compose->pdata[0])->file->name, LIMIT_PLACEHOLDER_STEPS);
}

/* Finds what a layer extends. `base->node` is NULL if it extends nothing, or a file that cannot be had. */
static bool find_base(ComposeProject *project, const ComposeLayer *layer, ComposeLayer *base)
{
    const Yaml *extends = yaml_at(layer->node, "extends");
    *base = (ComposeLayer){NULL, layer->folder};
    if (extends == NULL)
        return true;
    const Origin origin = yaml_place(extends);
    const Yaml *root = compose_root_of(project, layer->node->file);
    if (yaml_at(extends, "file") != NULL) {
        const char *path = compose_interpolate(project, NULL, yaml_text(extends, "file"));
        if (!compose_open_yaml(project, named_file_path(project->import, layer->folder, path), &root))
            return false;
        if (root == NULL) {
            note_add(project->import, WARNING("unread-import", origin, NULL),
                     "the file that this service extends cannot be read, so its part is missing");
            return true;
        }
        base->folder = named_file_folder(project->import, root->file);
    }
    const char *name = extends->text != NULL ? extends->text : yaml_text(extends, "service");
    base->node = name != NULL ? yaml_member(yaml_at(root, "services"), name) : NULL;
    if (base->node == NULL)
        return refuse_in(project->error, &origin, "extends names no service that there is");
    project->extended_nodes += base->node->size;
    return project->extended_nodes <= LIMIT_EXTENDED_NODES ||
           refuse_in(project->error, &origin, "with extends expanded, the YAML is past the limit of %d nodes",
                     LIMIT_EXTENDED_NODES);
}

static bool add_layers(ComposeProject *project, ComposeService *service, ComposeLayer layer)
{
    const guint place = service->layers->len;
    for (int depth = 0; layer.node != NULL; depth++) {
        if (depth > LIMIT_EXTENDS)
            return refuse_in(project->error, &service->origin,
                             "extends forms a circle, or goes past the limit of %d services", LIMIT_EXTENDS);
        g_array_insert_val(service->layers, place, layer);
        if (!find_base(project, &g_array_index(service->layers, ComposeLayer, place), &layer))
            return false;
    }
    return true;
}

static ComposeService *ensure_service(ComposeProject *project, const Yaml *root, const YamlMember *member)
{
    for (guint i = 0; i < project->services->len; i++)
        if (strcmp(((ComposeService *)project->services->pdata[i])->name, member->key) == 0)
            return project->services->pdata[i];
    const ComposeService service = {member->key,
                                    {.form = FORM_MANIFEST, .file = root->file->name, .line = member->line},
                                    g_array_new(FALSE, FALSE, sizeof(ComposeLayer))};
    g_ptr_array_add(project->services, g_memdup2(&service, sizeof service));
    return project->services->pdata[project->services->len - 1];
}

static bool add_services(ComposeProject *project, const Yaml *root, const char *folder)
{
    const Yaml *services = yaml_at(root, "services");
    if (yaml_at(root, "include") != NULL)
        note_add(project->import, WARNING("unread-import", yaml_place(yaml_at(root, "include")), NULL),
                 "include is not followed; import those files by themselves");
    if (services != NULL && services->kind != YAML_MAP) {
        const Origin origin = yaml_place(services);
        return refuse_in(project->error, &origin, "services must be a map from names to services");
    }
    for (guint i = 0; i < yaml_count(services); i++) {
        ComposeService *service = ensure_service(project, root, yaml_item(services, i));
        if (project->services->len > LIMIT_SERVICES)
            return refuse_in(project->error, &service->origin, "there are more services than the limit of %d",
                             LIMIT_SERVICES);
        if (yaml_item(services, i)->value->kind == YAML_LIST ||
            (yaml_item(services, i)->value->kind == YAML_TEXT &&
             yaml_item(services, i)->value->text[0] != '\0'))
            return refuse_in(project->error, &service->origin,
                             "a service must be a map; check the indentation");
        if (!add_layers(project, service, (ComposeLayer){yaml_item(services, i)->value, folder}))
            return false;
    }
    return true;
}

static int compare_overrides_last(const void *a, const void *b)
{
    return (strstr((*(const Yaml *const *)a)->file->name, ".override.") != NULL) -
           (strstr((*(const Yaml *const *)b)->file->name, ".override.") != NULL);
}

/* The paths of all files lead from the folder of the first, as with `docker compose -f A -f B`. */
ComposeProject *compose_project_read(Import *import, Sources *sources, GError **error)
{
    g_autoptr(ComposeProject) project = g_new(ComposeProject, 1);
    *project = (ComposeProject){.import = import,
                                .sources = sources,
                                .services = g_ptr_array_new_with_free_func(free_service),
                                .given = g_ptr_array_ref(sources->environment),
                                .opened = properties_new(),
                                .shell = g_hash_table_new(g_str_hash, g_str_equal),
                                .used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                .references_left = LIMIT_PLACEHOLDER_STEPS,
                                .error = error};
    const guint count = sources->compose->len; /* files that are only extended come after these */
    if (count == 0)
        return g_steal_pointer(&project);
    g_ptr_array_sort(sources->compose, compare_overrides_last);
    const Yaml *first = sources->compose->pdata[0];
    const char *folder = named_file_folder(import, first->file);
    if (!compose_read_shell(project, folder))
        return NULL;
    compose_report_override(project, first);
    for (guint i = 0; i < count; i++)
        if (!add_services(project, sources->compose->pdata[i], folder))
            return NULL;
    return g_steal_pointer(&project);
}
