#include "import/repository/settings_sets.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/import.h"
#include "import/repository/paths.h"

#include <string.h>

enum { INCLUDE_DEPTH = 3 };

static void settings_set_free(void *memory)
{
    SettingsSet *set = memory;
    g_ptr_array_unref(set->files);
    g_ptr_array_unref(set->deployments);
    g_free(set);
}

static SettingsSet *settings_set_new(const FileTree *tree, TreeFile *file)
{
    SettingsSet *set = g_new(SettingsSet, 1);
    *set = (SettingsSet){.home = file_tree_home(tree, file->path),
                         .files = g_ptr_array_new(),
                         .deployments = g_ptr_array_new()};
    set->name = file_tree_name_of(tree, set->home);
    g_ptr_array_add(set->files, file);
    return set;
}

/* The files of one application have the same key. Spring also looks in config/, and MicroProfile in
 * META-INF/. */
static const char *application_key(const FileTree *tree, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const bool is_inner = text_matches("(^|/)(config|META-INF)$", folder);
    g_autofree char *outer = is_inner ? g_path_get_dirname(folder) : g_strdup(folder);
    /* The folder in which the application is started overrides what is packed into it. */
    if (text_matches("(^|/)src/main/resources$", outer))
        return file_tree_home(tree, path);
    return file_tree_format(tree, "%s", outer);
}

/* A later file overrides an earlier one. */
static int rank_in_application(const char *path)
{
    if (text_matches("(^|/)(reference|bootstrap|microprofile-config)\\.[a-z]+$", path))
        return 0;
    return 1 + text_matches("(^|/)config/[^/]+$", path) + 2 * (strstr(path, "src/main/resources/") == NULL) +
           4 * text_matches("(application-|appsettings\\.)[^/]+\\.[a-z]+$", path);
}

static int compare_ranks(const void *a, const void *b)
{
    return rank_in_application((*(TreeFile *const *)a)->path) -
           rank_in_application((*(TreeFile *const *)b)->path);
}

static const char *declared_name_in(const FileTree *tree, const TreeFile *file)
{
    g_autoptr(GRegex) regex =
        g_regex_new("(?m)(?:^(?:spring|quarkus|micronaut)\\.application\\.name[ \t]*+[=:]|"
                    "^[ \t]++application:\\s++name:)[ \t\"']*+([\\w.-]{1,63})[ \t\"'\r]*+$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (file->text == NULL || !g_regex_match(regex, file->text, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    return file_tree_format(tree, "%s", name);
}

static void finish_application(const FileTree *tree, SettingsSet *set)
{
    g_ptr_array_sort(set->files, compare_ranks);
    for (guint i = 0; i < set->files->len && set->declared_name == NULL; i++)
        set->declared_name = declared_name_in(tree, set->files->pdata[i]);
    /* The root's own name differs from one checkout to the next. */
    if (strcmp(set->home, ".") == 0 && set->declared_name != NULL)
        set->name = set->declared_name;
    g_autofree char *folder = g_path_get_dirname(((TreeFile *)set->files->pdata[0])->path);
    set->environment = path_environment(path_below(file_tree_format(tree, "%s/-", folder), set->home));
}

/* A file of no known name that cannot be read counts only if it has one of a consumer's own words. */
static bool makes_a_set(FileTree *tree, TreeFile *file)
{
    if (file->failure != NULL)
        return true;
    if (!file->speaks_of_kafka)
        return false;
    g_autoptr(GError) error = NULL;
    ImportSurvey survey;
    const bool is_read = import_survey(file->path, file->text, file->length, &survey, &error);
    g_autofree char *cause = survey.cause;
    if (is_read && (survey.has_consumer || survey.has_inactive_consumer))
        return true;
    if (!is_read && text_is_template(file->text))
        file->skipped = SKIPPED_TEMPLATE;
    else if (!is_read && !failure_is(error, FAILURE_NO_CONSUMER) &&
             (strlen(file->text) < file->length ||
              text_matches("(?i)consumer|group[._-]?id|max[._-]?poll|session[._-]?timeout", file->text)))
        return true;
    else if (is_read && survey.form == FORM_ASSUMED)
        file->skipped = "not a form of settings that can be imported";
    else
        file_tree_skip(tree, file, is_read ? cause : error->message);
    return false;
}

static bool is_springs(const TreeFile *file)
{
    return file->text != NULL && text_matches("(?m)^spring[.:]", file->text);
}

/* Spring Cloud Config lays NAME-PROFILE.yml over NAME.yml. */
static void add_shared_file(const FileTree *tree, SettingsSet *set, const TreeFile *file, const char *stem)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *name = g_strconcat(stem, ".", text_last_part(file->path, '.'), NULL);
    g_autofree char *path = path_resolve(folder, name);
    TreeFile *shared = path != NULL ? g_hash_table_lookup(tree->by_path, path) : NULL;
    if (shared != NULL && shared != file && shared->text != NULL && is_springs(file))
        g_ptr_array_insert(set->files, 0, shared);
}

static SettingsSet *set_of_one_file(const FileTree *tree, TreeFile *file)
{
    SettingsSet *set = settings_set_new(tree, file);
    g_autofree char *stem = path_stem(file->path);
    set->environment = path_environment(path_below(file->path, set->home));
    const size_t kept = strlen(stem) - (set->environment != NULL ? strlen(set->environment) + 1 : 0);
    if (set->environment != NULL && g_str_has_suffix(stem, set->environment))
        stem[kept < strlen(stem) ? kept : 0] = '\0';
    add_shared_file(tree, set, file, stem);
    if (stem[0] != '\0' && stem[0] != '.' && !name_is_generic(stem))
        set->name = file_tree_format(tree, "%s", stem);
    set->declared_name = declared_name_in(tree, file);
    return set;
}

static bool set_matches(const SettingsSet *set, const char *pattern)
{
    const TreeFile *file = set->files->pdata[set->files->len - 1];
    return file->text != NULL && text_matches(pattern, file->text);
}

/* A connector's consumers get the settings of the worker that runs it, which is taken to be the nearest one.
 * Such a worker is no service by itself. */
static void join_connect_workers(GPtrArray *sets)
{
    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sets->len; i++)
        if (set_matches(sets->pdata[i],
                        "(?m)^[ \t]*+((config|offset|status)\\.storage\\.(topic|file)|plugin\\.path|"
                        "(key|value)\\.converter[ \t=:])") &&
            !set_matches(sets->pdata[i], "connector\\.class"))
            g_ptr_array_add(workers, sets->pdata[i]);
    for (guint i = 0; i < sets->len && workers->len > 0; i++) {
        SettingsSet *set = sets->pdata[i];
        if (!set_matches(set, "connector\\.class"))
            continue;
        Best best = {0};
        for (guint j = 0; j < workers->len; j++) {
            const TreeFile *worker = ((SettingsSet *)workers->pdata[j])->files->pdata[0];
            best_offer(&best, workers->pdata[j],
                       1 + path_shared_depth(worker->path, ((TreeFile *)set->files->pdata[0])->path));
        }
        TreeFile *file = ((SettingsSet *)best.item)->files->pdata[0];
        if (best.is_tied) {
            set->doubt = "Several Connect workers are as near to this connector, so none of them is taken.";
            set->doubted_file = file->path;
        } else {
            g_ptr_array_insert(set->files, 0, file);
            g_hash_table_add(taken, best.item);
        }
    }
    for (guint i = sets->len; i > 0; i--)
        if (g_hash_table_contains(taken, sets->pdata[i - 1]))
            g_ptr_array_remove_index(sets, i - 1);
}

static bool is_unclaimed_settings(const TreeFile *file)
{
    return !file->is_claimed && file->objects == NULL;
}

/* Spring's spring.config.import names a file in full, and HOCON's include may leave its ending out. */
static bool is_included(const SettingsSet *application, const TreeFile *file)
{
    g_autofree char *stem = path_stem(file->path);
    g_autofree char *quoted = g_strconcat("\"", stem, "\"", NULL);
    for (guint i = 0; i < application->files->len; i++) {
        const char *text = ((TreeFile *)application->files->pdata[i])->text;
        if (text != NULL && (text_has_word(text, "include") || strstr(text, "import") != NULL) &&
            (text_has_word(text, text_last_part(file->path, '/')) ||
             (g_str_has_suffix(file->path, ".conf") && strstr(text, quoted) != NULL)))
            return true;
    }
    return false;
}

/* Adds a set for each framework's application, and returns a new table of them by application_key. */
static GHashTable *find_applications(FileTree *tree, GPtrArray *sets)
{
    GHashTable *applications = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tree->files->len; i++) {
        TreeFile *file = tree->files->pdata[i];
        if (!is_unclaimed_settings(file) || !path_is_framework_settings(file->path))
            continue;
        const char *key = application_key(tree, file->path);
        SettingsSet *set = g_hash_table_lookup(applications, key);
        if (set != NULL) {
            g_ptr_array_add(set->files, file);
        } else {
            g_ptr_array_add(sets, settings_set_new(tree, file));
            g_hash_table_insert(applications, (void *)key, sets->pdata[sets->len - 1]);
        }
        file->is_claimed = true;
    }
    for (guint i = 0; i < sets->len; i++)
        finish_application(tree, sets->pdata[i]);
    for (int depth = 0; depth < INCLUDE_DEPTH; depth++)
        for (guint i = 0; i < tree->files->len; i++) {
            TreeFile *file = tree->files->pdata[i];
            SettingsSet *set = is_unclaimed_settings(file)
                                   ? g_hash_table_lookup(applications, application_key(tree, file->path))
                                   : NULL;
            if (set != NULL && set->files->len < LIMIT_IMPORT_FILES && is_included(set, file)) {
                g_ptr_array_add(set->files, file);
                file->is_claimed = true;
            }
        }
    return applications;
}

GPtrArray *settings_sets_find(FileTree *tree)
{
    GPtrArray *sets = g_ptr_array_new_with_free_func(settings_set_free);
    g_autoptr(GHashTable) applications = find_applications(tree, sets);
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    for (guint i = 0; i < tree->files->len; i++) {
        TreeFile *file = tree->files->pdata[i];
        if (!is_unclaimed_settings(file) || !makes_a_set(tree, file))
            continue;
        if (text_matches("\\.env(\\.[^/]+)?$", file->path) &&
            g_hash_table_contains(applications, file_tree_home(tree, file->path))) {
            file->skipped = "nothing shows that the application beside it gets these variables";
            continue;
        }
        SettingsSet *set = set_of_one_file(tree, file);
        SettingsSet *beside = g_hash_table_lookup(applications, application_key(tree, file->path));
        g_ptr_array_add(sets, set);
        /* In the folder of a Spring Cloud Config server, application.yml lies under every service's file. */
        if (beside == NULL || !is_springs(file) || !text_matches("(?i)config[^/]*/[^/]+$", file->path))
            continue;
        for (guint j = 0; j < beside->files->len; j++)
            g_ptr_array_insert(set->files, (int)j, beside->files->pdata[j]);
        if (!g_ptr_array_find(shared, beside, NULL) &&
            strstr(((TreeFile *)beside->files->pdata[0])->path, "src/main/resources/application") == NULL)
            g_ptr_array_add(shared, beside);
    }
    for (guint i = 0; i < shared->len; i++)
        g_ptr_array_remove(sets, shared->pdata[i]);
    join_connect_workers(sets);
    return sets;
}
