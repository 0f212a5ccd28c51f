#include "import/repository/pairing.h"

#include "engine/text.h"
#include "import/repository/deployments.h"
#include "import/repository/paths.h"
#include "import/repository/settings_sets.h"

#include <string.h>

/* The grounds for a pair, from the weakest. */
typedef enum PairGround {
    GROUND_NONE,
    GROUND_ALONE_IN_OUTER_PROJECT, /* the only workload is in a project that has other projects inside it */
    GROUND_LIKE_NAME,
    GROUND_SAME_NAME,
    GROUND_ALONE_IN_PROJECT, /* the project's folder holds these settings, this workload, and no other */
    GROUND_NAME_IN_PROJECT,
    GROUND_BUILT_FROM_PROJECT,
} PairGround;

/* Names in two spellings: with only their letters and digits, and also without words such as "service". */
typedef struct NameKeys {
    GPtrArray *whole;
    GPtrArray *cores;
} NameKeys;

/* What is worked out once for each set. */
typedef struct Suitor {
    SettingsSet *set;
    NameKeys names;
    const char *reach;         /* the folder in which a manifest counts as lying in its project */
    const char *sole_workload; /* the name of the only one in its folder; NULL if either has a rival there */
    bool has_inner_projects;
    bool is_one_of_many; /* its folder is no project, and has the files of other services too */
} Suitor;

static NameKeys name_keys_new(void)
{
    return (NameKeys){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
}

static void name_keys_clear(NameKeys *keys)
{
    g_ptr_array_unref(keys->whole);
    g_ptr_array_unref(keys->cores);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NameKeys, name_keys_clear)

static void name_keys_add(NameKeys *keys, const char *name, bool is_weak)
{
    static const char *const FILLERS[] = {"service",     "svc",        "microservice", "ms",       "app",
                                          "application", "deployment", "deploy",       "consumer", "worker",
                                          "prod",        "production", "staging",      "dev",      NULL};
    if (name == NULL || (is_weak && name_is_generic(name)))
        return;
    if (name_is_generic(name)) {
        g_ptr_array_add(keys->cores, g_ascii_strdown(name, -1));
        return;
    }
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, "-_. ", -1);
    GString *core = g_string_new("");
    for (char **word = words; *word != NULL; word++)
        g_string_append(core, g_strv_contains(FILLERS, *word) ? "" : *word);
    g_ptr_array_add(keys->cores, g_string_free(core, FALSE));
    if (!is_weak)
        g_ptr_array_add(keys->whole, g_strjoinv("", words));
}

static bool share_a_key(const GPtrArray *one, GPtrArray *other)
{
    for (guint i = 0; i < one->len; i++)
        if (*(char *)one->pdata[i] != '\0' &&
            g_ptr_array_find_with_equal_func(other, one->pdata[i], g_str_equal, NULL))
            return true;
    return false;
}

static bool is_plain_workload(const Deployment *deployment)
{
    return !deployment->is_compose && deployment->workload->role == LISTED_APPLICATION;
}

/* The name of the only workload of Kubernetes in the folder; NULL if there are several, or none. */
static const char *sole_workload_in(const GPtrArray *deployments, const char *folder)
{
    const char *sole = NULL;
    for (guint i = 0; i < deployments->len; i++) {
        const Deployment *deployment = deployments->pdata[i];
        if (!is_plain_workload(deployment) || !path_is_within(deployment->file->path, folder))
            continue;
        if (sole != NULL && strcmp(sole, deployment->workload->name) != 0)
            return NULL;
        sole = deployment->workload->name;
    }
    return sole;
}

static Suitor suitor_of(const FileTree *tree, SettingsSet *set, const GPtrArray *sets,
                        const GPtrArray *deployments)
{
    /* A project called app, with no other beside it, has its manifests next to it and not inside. */
    g_autofree char *parent = g_path_get_dirname(set->home);
    bool is_only_one = name_is_generic(set->name);
    Suitor suitor = {.set = set, .names = name_keys_new()};
    bool is_alone = true;
    for (guint i = 0; i < sets->len; i++) {
        const SettingsSet *other = sets->pdata[i];
        is_only_one &= strcmp(other->home, set->home) == 0 || !path_is_within(other->home, parent);
        if (strcmp(other->home, set->home) == 0)
            is_alone &= strcmp(other->name, set->name) == 0;
        else
            suitor.has_inner_projects |= path_is_within(other->home, set->home);
    }
    name_keys_add(&suitor.names, set->name, false);
    name_keys_add(&suitor.names, set->declared_name, false);
    if (is_alone)
        name_keys_add(&suitor.names, file_tree_name_of(tree, set->home), true);
    suitor.is_one_of_many = !is_alone && !g_hash_table_contains(tree->modules, set->home);
    suitor.reach = is_only_one ? file_tree_format(tree, "%s", parent) : set->home;
    suitor.sole_workload = is_alone ? sole_workload_in(deployments, suitor.reach) : NULL;
    return suitor;
}

static NameKeys names_of_deployment(const FileTree *tree, const Deployment *deployment,
                                    const GPtrArray *deployments)
{
    NameKeys names = name_keys_new();
    const ListedObject *workload = deployment->workload;
    name_keys_add(&names, workload->name, false);
    for (guint i = 0; i < workload->images->len; i++)
        name_keys_add(&names, text_last_part(workload->images->pdata[i], '/'), false);
    const char *home = file_tree_home(tree, deployment->file->path);
    if (is_plain_workload(deployment) && strcmp(home, ".") != 0 &&
        sole_workload_in(deployments, home) != NULL)
        name_keys_add(&names, file_tree_name_of(tree, home), true);
    return names;
}

static bool is_built_from(const FileTree *tree, const ListedObject *service, const Suitor *suitor)
{
    if (service->build_context == NULL || suitor->has_inner_projects)
        return false;
    /* A context that holds several projects says less than the Dockerfile's place. */
    g_autofree char *context = path_resolve(".", service->build_context);
    g_autofree char *dockerfile = service->dockerfile != NULL ? path_resolve(".", service->dockerfile) : NULL;
    return g_strcmp0(context, suitor->set->home) == 0 ||
           (dockerfile != NULL && strcmp(file_tree_home(tree, dockerfile), suitor->set->home) == 0);
}

static PairGround ground_for(const FileTree *tree, const Suitor *suitor, const Deployment *deployment,
                             NameKeys names)
{
    const SettingsSet *set = suitor->set;
    if (set->environment != NULL && deployment->environment != NULL &&
        strcmp(set->environment, deployment->environment) != 0)
        return GROUND_NONE;
    const char *module = file_tree_enclosing(tree->modules, deployment->file->path);
    const bool is_inside = path_is_within(deployment->file->path, suitor->reach) &&
                           (module == NULL || path_is_within(set->home, module));
    const bool is_alone = is_inside && suitor->sole_workload != NULL && !deployment->is_compose;
    const bool has_name = share_a_key(names.whole, suitor->names.whole);
    return is_built_from(tree, deployment->workload, suitor)      ? GROUND_BUILT_FROM_PROJECT
           : is_inside && has_name && !suitor->has_inner_projects ? GROUND_NAME_IN_PROJECT
           : is_alone && !suitor->has_inner_projects              ? GROUND_ALONE_IN_PROJECT
           : has_name                                             ? GROUND_SAME_NAME
           : share_a_key(names.cores, suitor->names.cores)        ? GROUND_LIKE_NAME
           : is_alone                                             ? GROUND_ALONE_IN_OUTER_PROJECT
                                                                  : GROUND_NONE;
}

static void doubt(SettingsSet *set, const char *path, const char *text)
{
    if (set->doubt == NULL) {
        set->doubt = text;
        set->doubted_file = path;
    }
}

static void pair_deployment(const FileTree *tree, const GArray *suitors, Deployment *deployment,
                            NameKeys names)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    int best = 1;
    for (guint i = 0; i < suitors->len; i++) {
        const Suitor *suitor = &g_array_index(suitors, Suitor, i);
        const PairGround ground = ground_for(tree, suitor, deployment, names);
        const char *path = ((TreeFile *)suitor->set->files->pdata[0])->path;
        const int score =
            ground == GROUND_NONE ? 0 : 1000 * (int)ground + path_shared_depth(path, deployment->file->path);
        if (score > best)
            g_ptr_array_set_size(chosen, 0);
        if (score >= best)
            g_ptr_array_add(chosen, suitor->set);
        best = MAX(best, score);
    }
    /* One project may well have several consumers in the same pods. */
    bool is_one_project = true;
    for (guint i = 0; i < chosen->len; i++)
        is_one_project &=
            strcmp(((SettingsSet *)chosen->pdata[i])->home, ((SettingsSet *)chosen->pdata[0])->home) == 0;
    for (guint i = 0; i < chosen->len; i++)
        if (is_one_project)
            g_ptr_array_add(((SettingsSet *)chosen->pdata[i])->deployments, deployment);
        else
            doubt(chosen->pdata[i], deployment->file->path,
                  "A workload in this file suits another service as well as this one, so it is paired with "
                  "neither.");
    deployment->is_paired = is_one_project && chosen->len > 0;
}

/* Where a service has manifests, its Compose file is taken to be for developers' machines. */
static void prefer_kubernetes(SettingsSet *set)
{
    bool has_manifest = false;
    for (guint i = 0; i < set->deployments->len; i++)
        has_manifest |= !((Deployment *)set->deployments->pdata[i])->is_compose;
    for (guint i = set->deployments->len; has_manifest && i > 0; i--) {
        const Deployment *deployment = set->deployments->pdata[i - 1];
        if (deployment->is_compose) {
            deployment->file->skipped = "the manifests of its services are checked instead";
            g_ptr_array_remove_index(set->deployments, i - 1);
        }
    }
    if (has_manifest)
        set->doubt = NULL;
}

/* Tells of a template or an unpaired workload that lies in the set's project, or in a folder of its name. */
static void doubt_unread(const FileTree *tree, const Suitor *suitor, const char *path, const char *folder,
                         const char *text)
{
    g_auto(NameKeys) names = name_keys_new();
    name_keys_add(&names, text_last_part(folder, '/'), true);
    if ((path_is_within(path, suitor->reach) && !suitor->has_inner_projects && !suitor->is_one_of_many) ||
        share_a_key(names.cores, suitor->names.cores))
        doubt(suitor->set, file_tree_format(tree, "%s", path), text);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void doubt_the_unpaired(const FileTree *tree, const Suitor *suitor, const GPtrArray *deployments)
{
    for (guint i = 0; i < suitor->set->deployments->len; i++)
        if (!((Deployment *)suitor->set->deployments->pdata[i])->is_compose)
            return;
    g_autoptr(GList) charts = g_list_sort(g_hash_table_get_keys(tree->charts), compare_paths);
    for (const GList *chart = charts; chart != NULL; chart = chart->next) {
        g_autofree char *path = path_resolve(chart->data, "Chart.yaml");
        doubt_unread(tree, suitor, path, chart->data,
                     "This Helm chart seems to deploy the service, and its pods and variables are left out. "
                     "They are read if the output of `helm template` is saved in the checked folder.");
    }
    for (guint i = 0; i < tree->files->len; i++) {
        const TreeFile *file = tree->files->pdata[i];
        if (g_strcmp0(file->skipped, SKIPPED_TEMPLATE) == 0 && strstr(file->text, "kind:") != NULL)
            doubt_unread(tree, suitor, file->path, file_tree_home(tree, file->path),
                         "This template seems to deploy the service, and is left out until it is rendered.");
    }
    for (guint i = 0; i < deployments->len; i++) {
        const Deployment *deployment = deployments->pdata[i];
        if (deployment->is_paired || !is_plain_workload(deployment))
            continue;
        if (suitor->is_one_of_many && deployment->file->skipped == NULL &&
            path_is_within(deployment->file->path, suitor->reach))
            deployment->file->skipped = "its workload is named after none of the services beside it; if it "
                                        "runs one, list that service's `files` in " TEAM_FILE_NAME;
        doubt_unread(
            tree, suitor, deployment->file->path, ".",
            "A workload in this file may run the service, but neither its name nor its image says so.");
    }
}

static void suitor_clear(void *suitor)
{
    name_keys_clear(&((Suitor *)suitor)->names);
}

void pair_settings(const FileTree *tree, GPtrArray *sets, GPtrArray *deployments)
{
    g_autoptr(GArray) suitors = g_array_new(FALSE, FALSE, sizeof(Suitor));
    g_array_set_clear_func(suitors, suitor_clear);
    for (guint i = 0; i < sets->len; i++) {
        const Suitor suitor = suitor_of(tree, sets->pdata[i], sets, deployments);
        g_array_append_val(suitors, suitor);
    }
    for (guint i = 0; i < deployments->len; i++) {
        Deployment *deployment = deployments->pdata[i];
        g_auto(NameKeys) names = names_of_deployment(tree, deployment, deployments);
        if (deployment->workload->role == LISTED_APPLICATION)
            pair_deployment(tree, suitors, deployment, names);
    }
    for (guint i = 0; i < suitors->len; i++) {
        prefer_kubernetes(sets->pdata[i]);
        doubt_the_unpaired(tree, &g_array_index(suitors, Suitor, i), deployments);
    }
}
