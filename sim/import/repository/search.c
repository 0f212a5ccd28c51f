#include "import/repository/search.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/kustomize/build.h"
#include "import/repository/paths.h"
#include "scenario/scenario_limits.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_TREE_DEPTH = 64, LIMIT_TREE_ENTRIES = 1000000, LIMIT_TREE_BYTES = 256 << 20 };

/* These hold what a tool keeps for itself, and are passed over without a word. */
static const char *const TOOL_FOLDERS[] = {".git",    ".hg",     ".svn",      ".idea",       ".vscode",
                                           ".vs",     ".github", ".gitlab",   ".circleci",   ".mvn",
                                           ".gradle", ".cache",  ".settings", "__pycache__", NULL};
static const char *const VENDORED_FOLDERS[] = {
    "node_modules", "vendor", "vendored",      "third_party", "third-party", "thirdparty", "bower_components",
    "venv",         ".venv",  "site-packages", ".tox",        ".terraform",  ".m2",        NULL};
static const char *const OUTPUT_FOLDERS[] = {"target", "build", "out", "dist", "bin", "obj", "_build", NULL};
static const char *const BUILD_FILES[] = {
    "pom.xml",      "build.gradle", "build.gradle.kts", "build.sbt",        "go.mod",
    "package.json", "Cargo.toml",   "pyproject.toml",   "requirements.txt", NULL};

#define TEST_FOLDER                                                                                          \
    "(?i)(^|/)(src/(it|test[^/]*|[^/]*test)|tests?|__tests__|testdata|test-resources|fixtures|e2e|"          \
    "[^/]+\\.[a-z]*tests?)$"

typedef struct TreeSearch {
    FileTree *tree;
    char *bound; /* the real path of the scope, which no link may leave */
    int entries;
    size_t bytes; /* of the texts that are kept */
    GError **error;
} TreeSearch;

/* An entry of a folder. */
typedef struct TreeEntry {
    const char *path;
    const char *whole; /* absolute */
    const char *name;
    int depth;
    bool is_in_tests;
} TreeEntry;

static bool has_suffix_among(const char *name, const char *const *suffixes)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL && text_is_one_of(dot, suffixes);
}

static bool is_build_file(const char *name)
{
    return g_strv_contains(BUILD_FILES, name) ||
           has_suffix_among(name, (const char *const[]){".csproj", ".fsproj", NULL});
}

static bool may_hold_settings(const char *name)
{
    static const char *const SUFFIXES[] = {".yml", ".yaml",  ".properties", ".conf",   ".json", ".toml",
                                           ".env", ".hocon", ".cfg",        ".config", NULL};
    return (has_suffix_among(name, SUFFIXES) || g_str_has_prefix(name, ".env.")) && !is_build_file(name) &&
           !g_str_has_suffix(name, "-lock.json") && !g_str_has_suffix(name, "-lock.yaml") &&
           strcmp(name, ".pre-commit-config.yaml") != 0;
}

static bool holds_entry(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    return g_lstat(path, &status) == 0;
}

/* A service may be called target or vendor. It then has sources or a build file of its own, which output has
 * not, unless it is a JavaScript package's. */
static bool is_module_folder(const char *whole)
{
    g_autoptr(GDir) folder = g_dir_open(whole, 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
        if (is_build_file(name) && strcmp(name, "package.json") != 0)
            return true;
    return holds_entry(whole, "src/main");
}

static TreeFile *leave_out(const TreeSearch *search, const TreeEntry *entry, bool is_folder,
                           const char *reason)
{
    TreeFile *file = g_new(TreeFile, 1);
    *file = (TreeFile){.path = file_tree_format(search->tree, "%s%s", entry->path, is_folder ? "/" : ""),
                       .is_claimed = true,
                       .skipped = reason};
    file_tree_add(search->tree, file);
    return file;
}

static void fail_to_enter(const TreeSearch *search, const TreeEntry *entry, const char *cause)
{
    leave_out(search, entry, true, NULL)->failure =
        file_tree_format(search->tree, "%s: %s", entry->path, cause);
}

static const char *reason_not_to_enter(const TreeSearch *search, const TreeEntry *entry)
{
    const bool is_vendored = g_strv_contains(VENDORED_FOLDERS, entry->name);
    if ((!is_vendored && !g_strv_contains(OUTPUT_FOLDERS, entry->name)) || is_module_folder(entry->whole))
        return NULL;
    g_autofree char *parent = g_path_get_dirname(entry->path);
    return is_vendored ? "vendored code"
           : g_hash_table_contains(search->tree->modules, parent)
               ? "build output"
               : "named like build output; if it is none, list it under `include` in " TEAM_FILE_NAME;
}

/* An overlay for the environment "test" is no test. */
static bool is_test_folder(const TreeEntry *entry)
{
    return text_matches(TEST_FOLDER, entry->path) &&
           !text_matches("(^|/)(overlays|envs|environments)/test$", entry->path) &&
           !holds_entry(entry->whole, "kustomization.yaml") && !holds_entry(entry->whole, "src/main");
}

static bool is_worth_keeping(const TreeFile *file)
{
    return file->speaks_of_kafka || file->failure != NULL || path_is_framework_settings(file->path) ||
           is_kustomization(file->path) || g_str_has_suffix(file->path, ".conf") ||
           text_matches("(?m)^(\\xef\\xbb\\xbf)?(kind|services):|\"apiVersion\"", file->text);
}

static void visit_file(TreeSearch *search, const TreeEntry *entry, const char *real, goffset size)
{
    FileTree *tree = search->tree;
    if (g_hash_table_contains(tree->by_path, entry->path))
        return;
    if (strcmp(entry->name, TEAM_FILE_NAME) == 0 || strcmp(entry->name, ".rebalsim.yaml") == 0) {
        leave_out(search, entry, false,
                  "only the nearest " TEAM_FILE_NAME " from the checked folder up is read");
        return;
    }
    if (size > LIMIT_FILE_BYTES && !path_is_framework_settings(entry->path)) {
        leave_out(search, entry, false,
                  file_tree_format(tree, "larger than the limit of %d MiB", LIMIT_FILE_BYTES >> 20));
        return;
    }
    TreeFile *file = tree_file_read(tree, entry->path, real, size);
    if (entry->is_in_tests ? !file->speaks_of_kafka : !is_worth_keeping(file)) {
        tree->other_files++;
        tree_file_free(file);
        return;
    }
    const bool is_template = text_matches("(?i)[._-](example|sample|template)(\\.[a-z]+)?$", entry->name) &&
                             strstr(entry->name, ".env") != NULL;
    file->is_claimed = entry->is_in_tests || is_template;
    file->skipped = entry->is_in_tests ? "for tests" : is_template ? "an example to copy" : NULL;
    search->bytes += file->length;
    file_tree_add(tree, file);
}

/* What a link to a folder leads to is searched where it stands, if at all, so links can make no loop. */
static void visit_link(TreeSearch *search, const TreeEntry *entry)
{
    g_autofree char *real = realpath(entry->whole, NULL);
    GStatBuf status;
    const bool exists = real != NULL && g_stat(real, &status) == 0;
    const bool is_folder = exists && S_ISDIR(status.st_mode);
    if (!is_folder && !may_hold_settings(entry->name))
        search->tree->other_files++;
    else if (!exists)
        leave_out(search, entry, false, "a link that leads nowhere");
    else if (!path_is_within(real, search->bound))
        leave_out(search, entry, is_folder, "a link out of the checked folder");
    else if (is_folder)
        leave_out(search, entry, true, "a link to a folder, which is searched where it stands");
    else if (!S_ISREG(status.st_mode))
        leave_out(search, entry, false, "not a regular file");
    else
        visit_file(search, entry, real, status.st_size);
}

static bool search_folder(TreeSearch *search, const TreeEntry *folder);

// NOLINTNEXTLINE(misc-no-recursion): search_folder bounds the depth
static bool visit_entry(TreeSearch *search, TreeEntry entry)
{
    const TeamFile *team = search->tree->team;
    GStatBuf status;
    if (g_lstat(entry.whole, &status) != 0) {
        fail_to_enter(search, &entry, g_strerror(errno));
        return true;
    }
    const bool is_folder = S_ISDIR(status.st_mode);
    const bool is_included = team != NULL && team_file_matches_path(team, team->included, entry.path);
    entry.is_in_tests = !is_included && (entry.is_in_tests || (is_folder && is_test_folder(&entry)));
    if (team != NULL && team_file_matches_path(team, team->excluded, entry.path)) {
        if (is_folder || may_hold_settings(entry.name))
            leave_out(search, &entry, is_folder, "excluded by " TEAM_FILE_NAME);
    } else if (S_ISLNK(status.st_mode)) {
        visit_link(search, &entry);
    } else if (is_folder) {
        const char *reason = is_included ? NULL : reason_not_to_enter(search, &entry);
        if (reason != NULL)
            leave_out(search, &entry, true, reason);
        else if (is_included || !g_strv_contains(TOOL_FOLDERS, entry.name))
            return search_folder(search, &entry);
    } else if (!may_hold_settings(entry.name)) {
        search->tree->other_files++;
    } else if (S_ISREG(status.st_mode)) {
        visit_file(search, &entry, entry.whole, status.st_size);
    } else {
        leave_out(search, &entry, false, "not a regular file");
    }
    return true;
}

static bool check_search_limits(const TreeSearch *search)
{
    return (search->entries <= LIMIT_TREE_ENTRIES ||
            refuse_too_many("files", LIMIT_TREE_ENTRIES, search->error)) &&
           (search->bytes <= LIMIT_TREE_BYTES ||
            refuse_too_many("MiB of settings and manifests", LIMIT_TREE_BYTES >> 20, search->error));
}

static int compare_entry_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Returns the folder's names in order, and notes what they make of it. NULL if it cannot be read. */
static GPtrArray *list_folder(TreeSearch *search, const TreeEntry *folder)
{
    FileTree *tree = search->tree;
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder->whole, 0, &error);
    if (listing == NULL) {
        fail_to_enter(search, folder, text_last_part(error->message, ':') + 1);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL;
         search->entries <= LIMIT_TREE_ENTRIES && (name = g_dir_read_name(listing)) != NULL;
         search->entries++) {
        g_ptr_array_add(names, g_strdup(name));
        if (is_build_file(name) || strcmp(name, "Chart.yaml") == 0)
            g_hash_table_add(is_build_file(name) ? tree->modules : tree->charts,
                             (void *)file_tree_format(tree, "%s", folder->path));
    }
    g_ptr_array_sort(names, compare_entry_names);
    return names;
}

static bool search_folder(TreeSearch *search, const TreeEntry *folder) // NOLINT(misc-no-recursion)
{
    if (folder->depth > LIMIT_TREE_DEPTH) {
        fail_to_enter(
            search, folder,
            file_tree_format(search->tree, "it lies past the limit of %d levels", LIMIT_TREE_DEPTH));
        return true;
    }
    g_autoptr(GPtrArray) names = list_folder(search, folder);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *whole = g_build_filename(folder->whole, name, NULL);
        const TreeEntry entry = {path_below(whole, search->tree->root), whole, name, folder->depth + 1,
                                 folder->is_in_tests};
        if (!visit_entry(search, entry) || !check_search_limits(search))
            return false;
    }
    return true;
}

bool file_tree_search(FileTree *tree, GError **error)
{
    g_autofree char *bound = g_canonicalize_filename(tree->scope, tree->root);
    TreeSearch search = {.tree = tree, .bound = bound, .error = error};
    return search_folder(&search, &(TreeEntry){.path = tree->scope, .whole = bound});
}
