#include "import/repository/services.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "engine/text_list.h"
#include "import/core/state.h"
#include "import/kustomize/build.h"
#include "import/repository/deployments.h"
#include "import/repository/pairing.h"
#include "import/repository/paths.h"
#include "import/repository/search.h"
#include "import/repository/settings_sets.h"
#include "kafka/spelling.h"

#include <string.h>

enum { LIMIT_SERVICES = 2000, LIMIT_SETS_AND_WORKLOADS = 5000 };

/* A service before it is imported. */
typedef struct ServiceDraft {
    const char *name;
    GPtrArray *files;             /* of TreeFile */
    const SettingsSet *set;       /* may be NULL */
    const Deployment *deployment; /* may be NULL */
    const char *workload;
    const char *profile;
    const char *group;
    const char *failure;
    bool is_listed; /* the team's file lists its files, so it must have a consumer */
} ServiceDraft;

typedef struct ServiceSearch {
    FileTree *tree;
    const ImportOptions *flags;
    GArray *drafts;
    GPtrArray *services;
} ServiceSearch;

static void found_service_free(FoundService *service)
{
    g_clear_pointer(&service->import, import_free);
    g_strfreev(service->options.profiles);
    g_strfreev(service->options.environment);
    g_ptr_array_unref(service->paths);
    g_free(service);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FoundService, found_service_free)

const TeamValue *service_team_value(const FileTree *tree, const char *name, const char *key)
{
    g_autoptr(GPtrArray) entries = team_file_entries(tree->team, name);
    const TeamValue *found = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const GArray *sets = ((TeamService *)entries->pdata[i])->sets;
        for (guint j = 0; j < sets->len; j++) {
            const TeamValue *value = &g_array_index(sets, TeamValue, j);
            g_autofree char *path = g_strndup(value->text, strcspn(value->text, "="));
            found = spelling_means(text_last_part(path, '/'), key) ? value : found;
        }
    }
    return found;
}

static const char *stated_value(const ServiceSearch *search, const char *name, const char *key,
                                const char *flag)
{
    const TeamValue *value = service_team_value(search->tree, name, key);
    return flag != NULL || value == NULL ? flag : strchr(value->text, '=') + 1;
}

/* A flag wins over the team's file. */
static ImportOptions options_for(const ServiceSearch *search, const ServiceDraft *draft)
{
    const ImportOptions *flags = search->flags;
    g_autoptr(GPtrArray) entries = team_file_entries(search->tree->team, draft->name);
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    const char *profile = NULL;
    const char *group = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const TeamService *entry = entries->pdata[i];
        profile = entry->profile != NULL ? entry->profile : profile;
        group = entry->group != NULL ? entry->group : group;
        for (guint j = 0; j < entry->environment->len; j++)
            g_strv_builder_add(variables, g_array_index(entry->environment, TeamValue, j).text);
    }
    if (flags->environment != NULL)
        g_strv_builder_addv(variables, (const char **)flags->environment);
    profile = draft->profile != NULL ? draft->profile : profile;
    return (ImportOptions){.profiles = flags->profiles != NULL ? g_strdupv(flags->profiles)
                                       : profile != NULL       ? g_strsplit(profile, ",", -1)
                                                               : NULL,
                           .environment = g_strv_builder_end(variables),
                           .group = (char *)(draft->group != NULL ? draft->group : group),
                           .workload = (char *)draft->workload,
                           .client = stated_value(search, draft->name, "client", flags->client),
                           .framework = stated_value(search, draft->name, "framework", flags->framework),
                           .offset_reset =
                               stated_value(search, draft->name, "auto.offset.reset", flags->offset_reset),
                           .tree = search->tree->root,
                           .has_all_profiles = true};
}

static bool import_draft(const ServiceDraft *draft, Import *import, GError **error)
{
    if (draft->failure != NULL)
        return refuse(error, "%s", draft->failure);
    for (guint i = 0; i < draft->files->len; i++) {
        const TreeFile *file = draft->files->pdata[i];
        if (file->failure != NULL)
            return refuse(error, "%s", file->failure);
        if (!import_add(import, file->path, file->text, file->length, error))
            return false;
    }
    return import_finish(import, error) && import_require_consumer(import, error);
}

static void use_file(FoundService *service, TreeFile *file)
{
    file->is_used = true;
    if (!g_ptr_array_find(service->paths, file->path, NULL))
        g_ptr_array_add(service->paths, (void *)file->path);
}

/* Whether the file's note says that it is wholly of a profile which is not active. */
static bool is_inactive(const Import *import, const TreeFile *file)
{
    const GArray *notes = import_notes(import);
    for (guint i = 0; i < notes->len; i++) {
        const ImportNote *note = &g_array_index(notes, ImportNote, i);
        if (strcmp(note->id, "inactive-profile") == 0 && g_strcmp0(note->origin.file, file->path) == 0 &&
            note->origin.line == 0)
            return true;
    }
    return false;
}

/* A kustomization may bring the files of many services, of which these are the ones that name this one. */
static bool bears_on(const TreeFile *file, const Deployment *deployment)
{
    bool is_named = deployment->is_compose || file->text == NULL || !text_matches("\\.ya?ml$", file->path) ||
                    text_has_word(file->text, deployment->workload->name);
    for (guint i = 0; i < deployment->workload->config_maps->len && !is_named; i++)
        is_named = text_has_word(file->text, deployment->workload->config_maps->pdata[i]);
    return is_named;
}

/* Returns a new array of the TreeFiles that the importer opens by itself. `deployment` may be NULL. */
static GPtrArray *named_files(FileTree *tree, const Deployment *deployment)
{
    GPtrArray *named = g_ptr_array_new();
    if (deployment != NULL && deployment->file->parts != NULL)
        g_ptr_array_extend(named, deployment->file->parts, NULL, NULL);
    for (guint i = 0; deployment != NULL && i < deployment->workload->files->len; i++) {
        TreeFile *file = file_tree_fetch(tree, deployment->workload->files->pdata[i]);
        if (file != NULL)
            g_ptr_array_add(named, file);
    }
    return named;
}

static void use_files(const ServiceDraft *draft, const GPtrArray *named, FoundService *service)
{
    for (guint i = 0; i < draft->files->len; i++) {
        TreeFile *file = draft->files->pdata[i];
        if (is_inactive(service->import, file))
            file->skipped = "its profile is not active";
        else
            use_file(service, file);
    }
    for (guint i = 0; i < named->len; i++) {
        TreeFile *file = named->pdata[i];
        file->is_named = true;
        if (bears_on(file, draft->deployment))
            use_file(service, file);
        else if (is_kustomization(file->path))
            file->is_used = true;
    }
}

/* A workload of no service that cannot be read is passed over, unless something ties it to Kafka. */
static bool may_hold_consumer(const ServiceDraft *draft, const GPtrArray *named)
{
    const Deployment *deployment = draft->deployment;
    bool speaks = draft->set != NULL || deployment == NULL || deployment->workload->speaks_of_kafka ||
                  deployment->workload->role == LISTED_CONNECTOR;
    for (guint i = 1; i < draft->files->len; i++)
        speaks |= ((TreeFile *)draft->files->pdata[i])->speaks_of_kafka;
    for (guint i = 0; i < named->len && !speaks; i++)
        speaks = ((TreeFile *)named->pdata[i])->speaks_of_kafka && bears_on(named->pdata[i], deployment);
    return speaks;
}

/* Where no key names the broker, the dependencies in the project's build file do. */
static bool is_built_for_other_broker(FileTree *tree, const SettingsSet *set)
{
    static const char *const NAMES[] = {"pom.xml", "build.gradle", "build.gradle.kts"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *path = path_resolve(set->home, NAMES[i]);
        TreeFile *file = file_tree_fetch(tree, path);
        if (file == NULL || file->text == NULL)
            continue;
        file->is_used = true;
        if (strstr(file->text, "kafka") == NULL &&
            text_matches("(stream|binder|messaging)-(rabbit|amqp|mqtt|pulsar|kinesis|rocketmq|solace|"
                         "servicebus|eventhubs)|pubsub-stream",
                         file->text))
            return true;
    }
    return false;
}

static void skip_files(const ServiceSearch *search, const ServiceDraft *draft, const char *cause)
{
    for (guint i = 0; draft->set != NULL && i < draft->set->files->len; i++) {
        TreeFile *file = draft->set->files->pdata[i];
        if (file->speaks_of_kafka && g_str_has_prefix(cause, file->path))
            file_tree_skip(search->tree, file, cause);
    }
}

static void list_inactive_profiles(const Import *import, GPtrArray *profiles)
{
    const GArray *notes = import_notes(import);
    for (guint i = 0; i < notes->len; i++) {
        const ImportNote *note = &g_array_index(notes, ImportNote, i);
        if (strcmp(note->id, "inactive-profile") == 0 && note->value != NULL &&
            !name_is_development(note->value))
            text_list_add_once(profiles, note->value);
    }
}

/* Adds a service for each consumer of the draft. `profiles`, unless it is NULL, gets those that were not
 * active and that nobody has ruled out by choosing others. */
// NOLINTNEXTLINE(misc-no-recursion): a draft that names its group is not split again
static void open_draft(const ServiceSearch *search, const ServiceDraft *draft, GPtrArray *profiles)
{
    g_autoptr(FoundService) service = g_new(FoundService, 1);
    *service = (FoundService){.name = draft->name,
                              .paths = g_ptr_array_new(),
                              .options = options_for(search, draft),
                              .doubt = draft->set != NULL ? draft->set->doubt : NULL,
                              .doubted_file = draft->set != NULL ? draft->set->doubted_file : NULL};
    g_autoptr(GPtrArray) named = named_files(search->tree, draft->deployment);
    service->import = import_new(&service->options);
    g_autoptr(GError) error = NULL;
    const bool is_read = import_draft(draft, service->import, &error);
    if (profiles != NULL && service->options.profiles == NULL)
        list_inactive_profiles(service->import, profiles);
    const GArray *consumers = import_consumers(service->import);
    if (draft->set != NULL && service->import->guesses_kafka &&
        is_built_for_other_broker(search->tree, draft->set)) {
        for (guint i = 0; i < draft->set->files->len; i++)
            ((TreeFile *)draft->set->files->pdata[i])->skipped =
                "its project is built for another broker, and not for Kafka";
    } else if (consumers->len > 1 && service->options.group == NULL) {
        for (guint i = 0; i < consumers->len && search->services->len <= LIMIT_SERVICES; i++) {
            ServiceDraft part = *draft;
            part.group =
                file_tree_format(search->tree, "%s", g_array_index(consumers, ImportConsumer, i).name);
            part.name = file_tree_format(search->tree, "%s:%s", draft->name, part.group);
            open_draft(search, &part, NULL);
        }
    } else if (!is_read && !draft->is_listed &&
               (failure_is(error, FAILURE_NO_CONSUMER) || !may_hold_consumer(draft, named))) {
        skip_files(search, draft, error->message);
    } else {
        use_files(draft, named, service);
        if (!is_read) {
            service->failure = file_tree_format(search->tree, "%s", error->message);
            g_clear_pointer(&service->import, import_free);
        }
        g_ptr_array_add(search->services, g_steal_pointer(&service));
    }
}

static ServiceDraft *draft_at(const ServiceSearch *search, guint index)
{
    return &g_array_index(search->drafts, ServiceDraft, index);
}

/* Opens the drafts from `first` up to `end`, which have the same settings. A profile that none of them
 * activates may still be started by other means, so it is checked too, with the pods of its own environment
 * if there are such. */
static void open_drafts(const ServiceSearch *search, guint first, guint end)
{
    g_autoptr(GPtrArray) unused = NULL;
    for (guint i = first; i < end; i++) {
        g_autoptr(GPtrArray) inactive = g_ptr_array_new_with_free_func(g_free);
        open_draft(search, draft_at(search, i), inactive);
        for (guint j = unused != NULL ? unused->len : 0; j > 0; j--)
            if (!g_ptr_array_find_with_equal_func(inactive, unused->pdata[j - 1], g_str_equal, NULL))
                g_ptr_array_remove_index(unused, j - 1);
        if (unused == NULL)
            unused = g_steal_pointer(&inactive);
    }
    for (guint j = 0; unused != NULL && j < unused->len; j++) {
        ServiceDraft draft = *draft_at(search, first);
        for (guint i = first; i < end; i++)
            if (draft_at(search, i)->deployment != NULL &&
                g_strcmp0(draft_at(search, i)->deployment->environment, unused->pdata[j]) == 0)
                draft = *draft_at(search, i);
        draft.profile = file_tree_format(search->tree, "%s", (char *)unused->pdata[j]);
        draft.name = file_tree_format(search->tree, "%s@%s", draft.name, draft.profile);
        open_draft(search, &draft, NULL);
    }
}

static void add_draft(const ServiceSearch *search, const SettingsSet *set, const Deployment *deployment)
{
    ServiceDraft draft = {.files = g_ptr_array_new(), .set = set, .deployment = deployment};
    const char *environment = set != NULL ? set->environment : NULL;
    /* The importer opens an env_file itself, and gives it its place among the variables. */
    g_autoptr(GPtrArray) named = named_files(search->tree, deployment);
    for (guint i = 0; set != NULL && i < set->files->len; i++)
        if (!g_ptr_array_find(named, set->files->pdata[i], NULL) ||
            path_is_framework_settings(((TreeFile *)set->files->pdata[i])->path))
            g_ptr_array_add(draft.files, set->files->pdata[i]);
    if (deployment != NULL) {
        g_ptr_array_extend(draft.files, deployment->files, NULL, NULL);
        draft.workload = deployment->workload->name;
        environment = deployment->environment != NULL ? deployment->environment : environment;
    }
    const char *name = set != NULL                                   ? set->name
                       : text_consists_of(draft.workload, TEXT_NAME) ? draft.workload
                                                                     : deployment->file->path;
    draft.name = file_tree_format(search->tree, "%s%s%s", name, environment != NULL ? "@" : "",
                                  environment != NULL ? environment : "");
    deployments_add_topics(search->tree, draft.files, draft.workload, environment);
    g_array_append_val(search->drafts, draft);
}

/* The settings that the team lists make no other service. Its manifests may, since one can hold several. */
static void add_listed_draft(const ServiceSearch *search, const TeamService *entry)
{
    FileTree *tree = search->tree;
    if (!path_is_within(g_array_index(entry->files, TeamValue, 0).text, tree->scope))
        return;
    ServiceDraft draft = {
        .name = entry->pattern, .files = g_ptr_array_new(), .workload = entry->workload, .is_listed = true};
    for (guint i = 0; i < entry->files->len; i++) {
        const TeamValue *path = &g_array_index(entry->files, TeamValue, i);
        TreeFile *file = file_tree_fetch(tree, path->text);
        if (file == NULL) {
            draft.failure = file_tree_format(tree, "%s:%d: the repository has no regular file %s",
                                             tree->team->path, path->line, path->text);
            continue;
        }
        file->is_claimed |= file->objects == NULL;
        g_ptr_array_add(draft.files, file);
    }
    g_array_append_val(search->drafts, draft);
}

/* The marks that may tell two drafts of one name apart, from the shortest. NULL if the draft has none such.
 */
static const char *mark_of(const ServiceDraft *draft, int kind)
{
    if (draft->is_listed)
        return NULL;
    switch (kind) {
    case 0:
        return draft->set != NULL ? draft->set->home : NULL;
    case 1:
        return draft->workload != NULL && text_consists_of(draft->workload, TEXT_NAME) ? draft->workload
                                                                                       : NULL;
    case 2:
        return draft->deployment != NULL ? draft->deployment->file->path : NULL;
    default:
        return ((TreeFile *)draft->files->pdata[0])->path;
    }
}

static void make_names_distinct(const ServiceSearch *search)
{
    for (int kind = 0; kind < 4; kind++) {
        g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GHashTable) differing = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < search->drafts->len; i++) {
            ServiceDraft *draft = draft_at(search, i);
            const ServiceDraft *first = g_hash_table_lookup(firsts, draft->name);
            if (first == NULL)
                g_hash_table_insert(firsts, (void *)draft->name, draft);
            else if (g_strcmp0(mark_of(first, kind), mark_of(draft, kind)) != 0)
                g_hash_table_add(differing, (void *)draft->name);
        }
        for (guint i = 0; i < search->drafts->len; i++) {
            ServiceDraft *draft = draft_at(search, i);
            if (g_hash_table_contains(differing, draft->name) && mark_of(draft, kind) != NULL)
                draft->name = file_tree_format(search->tree, "%s@%s", draft->name, mark_of(draft, kind));
        }
    }
}

static void make_drafts(const ServiceSearch *search, const GPtrArray *sets, const GPtrArray *deployments)
{
    for (guint i = 0; i < sets->len; i++) {
        const SettingsSet *set = sets->pdata[i];
        for (guint j = 0; j < MAX(set->deployments->len, 1); j++)
            add_draft(search, set, j < set->deployments->len ? set->deployments->pdata[j] : NULL);
    }
    for (guint i = 0; i < deployments->len; i++) {
        const Deployment *deployment = deployments->pdata[i];
        bool may_consume = deployment->workload->files->len > 0;
        for (guint j = 0; j < deployment->files->len; j++)
            may_consume |= ((TreeFile *)deployment->files->pdata[j])->speaks_of_kafka;
        if (!deployment->is_paired && may_consume)
            add_draft(search, NULL, deployment);
    }
    make_names_distinct(search);
}

static bool is_wholly_named(const SettingsSet *set)
{
    for (guint i = 0; i < set->files->len; i++)
        if (!((TreeFile *)set->files->pdata[i])->is_named)
            return false;
    return true;
}

/* Settings without a workload come last, since they make no service if a Compose service has read them. */
static void open_all_drafts(const ServiceSearch *search)
{
    for (int pass = 0; pass < 2; pass++) {
        guint end = 0;
        for (guint first = 0; first < search->drafts->len && search->services->len <= LIMIT_SERVICES;
             first = end) {
            const SettingsSet *set = draft_at(search, first)->set;
            const bool is_alone = set != NULL && set->deployments->len == 0;
            end = first + (set != NULL ? MAX(set->deployments->len, 1) : 1);
            if (is_alone ? pass == 1 && !is_wholly_named(set) : pass == 0)
                open_drafts(search, first, end);
        }
    }
}

/* A file that cannot be read and is of no service stands for the service that it may hold. */
static void add_unread_files(const ServiceSearch *search)
{
    for (guint i = 0; i < search->tree->files->len; i++) {
        TreeFile *file = search->tree->files->pdata[i];
        if (file->failure == NULL || file->is_used || file->skipped != NULL ||
            (file->is_kustomized && !is_kustomization(file->path)))
            continue;
        FoundService *service = g_new(FoundService, 1);
        *service = (FoundService){.name = file->path, .paths = g_ptr_array_new(), .failure = file->failure};
        use_file(service, file);
        g_ptr_array_add(search->services, service);
    }
}

static void draft_clear(void *draft)
{
    g_ptr_array_unref(((ServiceDraft *)draft)->files);
}

GPtrArray *services_find(FileTree *tree, const ImportOptions *flags, GError **error)
{
    if (!file_tree_search(tree, error))
        return NULL;
    g_autoptr(GPtrArray) services = g_ptr_array_new_with_free_func((GDestroyNotify)found_service_free);
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(ServiceDraft));
    g_array_set_clear_func(drafts, draft_clear);
    const ServiceSearch search = {tree, flags, drafts, services};
    g_autoptr(GPtrArray) deployments = deployments_find(tree, error);
    if (deployments == NULL)
        return NULL;
    for (guint i = 0; tree->team != NULL && i < tree->team->services->len; i++)
        if (g_array_index(tree->team->services, TeamService, i).files->len > 0)
            add_listed_draft(&search, &g_array_index(tree->team->services, TeamService, i));
    g_autoptr(GPtrArray) sets = settings_sets_find(tree);
    if (sets->len + deployments->len > LIMIT_SETS_AND_WORKLOADS) {
        refuse_too_many("applications and workloads", LIMIT_SETS_AND_WORKLOADS, error);
        return NULL;
    }
    pair_settings(tree, sets, deployments);
    make_drafts(&search, sets, deployments);
    open_all_drafts(&search);
    add_unread_files(&search);
    return services->len <= LIMIT_SERVICES || refuse_too_many("services", LIMIT_SERVICES, error)
               ? g_steal_pointer(&services)
               : NULL;
}
