#include "import/repository/tree.h"

#include "engine/failure.h"
#include "engine/input_files.h"
#include "engine/text.h"
#include "import/kustomize/build.h"
#include "import/repository/paths.h"
#include "scenario/scenario_limits.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

bool path_is_framework_settings(const char *path)
{
    const char *name = text_last_part(path, '/');
    return strchr("abmr", name[0]) != NULL &&
           text_matches("^(application(-.+)?\\.(ya?ml|properties)|bootstrap\\.(ya?ml|properties)|"
                        "microprofile-config\\.properties|(application|reference)\\.conf|"
                        "appsettings(\\..+)?\\.json)$",
                        name);
}

static bool text_speaks_of_kafka(const char *text)
{
    return text_matches("(?i)kafka|\\bgroup\\.id|bootstrap[._-]?servers|max[._-]?poll|mp\\.messaging|"
                        "(session[._-]?timeout|heartbeat[._-]?interval)[._-]?ms|auto[._-]?offset[._-]?reset|"
                        "enable[._-]?auto[._-]?commit|partition[._-]?assignment|group\\.(instance|protocol)|"
                        "cloud[._:\\s]++stream|connector\\.class",
                        text);
}

bool refuse_too_many(const char *things, int limit, GError **error)
{
    return refuse(error,
                  "the folder has more %s than the limit of %d; check a part of it, or list folders under "
                  "`exclude` in " TEAM_FILE_NAME,
                  things, limit);
}

const char *file_tree_format(const FileTree *tree, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(tree->strings, text);
}

const char *file_tree_enclosing(GHashTable *folders, const char *path)
{
    g_autofree char *folder = g_strdup(path);
    void *found = NULL;
    while (found == NULL && strcmp(folder, ".") != 0) {
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
        found = g_hash_table_lookup(folders, folder);
    }
    return found;
}

void file_tree_skip(const FileTree *tree, TreeFile *file, const char *message)
{
    const char *rest = message != NULL ? message : "it holds no consumer";
    const char *colon = g_str_has_prefix(rest, file->path) ? strchr(rest + strlen(file->path), ':') : NULL;
    const bool has_path = colon != NULL;
    rest = has_path ? colon + 1 : rest;
    file->skipped = file_tree_format(tree, "%s%s", has_path && g_ascii_isdigit(rest[0]) ? "line " : "",
                                     rest + (rest[0] == ' '));
}

const char *file_tree_home(const FileTree *tree, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    while (strcmp(folder, ".") != 0 && !g_hash_table_contains(tree->modules, folder)) {
        const char *name = text_last_part(folder, '/');
        if (!name_is_structural(name) && g_strcmp0(path_environment(name), name) != 0 &&
            strstr(folder, "src/main/") == NULL)
            break;
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
    }
    return file_tree_format(tree, "%s", folder);
}

const char *file_tree_name_of(const FileTree *tree, const char *folder)
{
    return text_last_part(strcmp(folder, ".") == 0 ? tree->root : folder, '/');
}

void tree_file_free(TreeFile *file)
{
    g_clear_pointer(&file->objects, g_ptr_array_unref);
    g_clear_pointer(&file->parts, g_ptr_array_unref);
    g_free(file->text);
    g_free(file);
}

void file_tree_add(FileTree *tree, TreeFile *file)
{
    g_ptr_array_add(tree->files, file);
    g_hash_table_insert(tree->by_path, (void *)file->path, file);
}

/* Text in UTF-16 is judged too, so that it is refused and not passed over. */
static bool bytes_speak_of_kafka(const char *bytes, size_t length)
{
    g_autoptr(GString) text = g_string_sized_new(length);
    for (const char *piece = bytes; piece < bytes + length; piece += strlen(piece) + 1)
        g_string_append(text, piece);
    return text_speaks_of_kafka(text->str);
}

TreeFile *tree_file_read(FileTree *tree, const char *path, const char *real_path, goffset size)
{
    TreeFile *file = g_new0(TreeFile, 1);
    file->path = file_tree_format(tree, "%s", path);
    g_autofree char *folder = g_path_get_dirname(path);
    const bool is_overlay = is_kustomization(path) && text_matches("(^|/)overlays/[^/]+$", folder);
    file->environment =
        is_overlay ? file_tree_format(tree, "%s", text_last_part(folder, '/')) : path_environment(path);
    g_autoptr(GError) error = NULL;
    gsize length = 0;
    if (size > LIMIT_FILE_BYTES) {
        file->failure =
            file_tree_format(tree, "%s: it is larger than the limit of %d MiB", path, LIMIT_FILE_BYTES >> 20);
    } else if (g_file_get_contents(real_path, &file->text, &length, &error)) {
        input_files_add(real_path);
        file->length = length;
        file->speaks_of_kafka = bytes_speak_of_kafka(file->text, length);
    } else {
        /* GLib's message begins with the whole path, and ends with the cause. */
        file->failure = file_tree_format(tree, "%s:%s", path, text_last_part(error->message, ':'));
    }
    return file;
}

TreeFile *file_tree_fetch(FileTree *tree, const char *named)
{
    g_autofree char *path = path_resolve(".", named);
    if (path == NULL)
        return NULL;
    TreeFile *file = g_hash_table_lookup(tree->by_path, path);
    if (file != NULL)
        return file->text != NULL || file->failure != NULL ? file : NULL;
    g_autofree char *whole = g_build_filename(tree->root, path, NULL);
    g_autofree char *real = realpath(whole, NULL);
    GStatBuf status;
    if (real == NULL || !path_is_within(real, tree->root) || g_stat(real, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return NULL;
    file = tree_file_read(tree, path, real, status.st_size);
    file->is_claimed = true;
    file_tree_add(tree, file);
    return file;
}

/* The nearest folder from `start` upwards that has an entry of that name; NULL if there is none. */
static char *find_upwards(const char *start, const char *name)
{
    for (char *folder = g_strdup(start);;) {
        g_autofree char *inner = folder;
        g_autofree char *path = g_build_filename(inner, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) == 0)
            return g_steal_pointer(&inner);
        if (strcmp(inner, "/") == 0)
            return NULL;
        folder = g_path_get_dirname(inner);
    }
}

char *repository_path_of(const char *typed)
{
    /* The last step is kept as it is, since a repository knows a link by its own path. */
    g_autofree char *folder = g_path_get_dirname(typed);
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *whole = g_canonicalize_filename(real != NULL ? text_last_part(typed, '/') : typed, real);
    g_autofree char *checkout = real != NULL ? find_upwards(real, ".git") : NULL;
    g_autofree char *root = checkout != NULL ? g_steal_pointer(&checkout) : realpath(".", NULL);
    return g_strdup(root != NULL && path_is_within(whole, root) ? path_below(whole, root) : whole);
}

static bool read_team(FileTree *tree, const char *folder, GError **error)
{
    g_autofree char *path = path_resolve(path_below(folder, tree->root), TEAM_FILE_NAME);
    TreeFile *file = file_tree_fetch(tree, path);
    if (file == NULL)
        return refuse(error, "%s: it is no regular file inside the repository", path);
    if (file->failure != NULL)
        return refuse(error, "%s", file->failure);
    file->is_used = true;
    tree->team = team_file_parse(path, file->text, file->length, error);
    return tree->team != NULL;
}

FileTree *file_tree_open(const char *folder, GError **error)
{
    g_autofree char *real = realpath(folder, NULL);
    if (real == NULL) {
        refuse(error, "%s: %s", folder, g_strerror(errno));
        return NULL;
    }
    g_autofree char *checkout = find_upwards(real, ".git");
    g_autofree char *teams = find_upwards(real, TEAM_FILE_NAME);
    const bool has_team = teams != NULL && (checkout == NULL || path_is_within(teams, checkout));
    g_autoptr(FileTree) tree = g_new(FileTree, 1);
    *tree = (FileTree){.root = g_strdup(checkout != NULL ? checkout
                                        : has_team       ? teams
                                                         : real),
                       .files = g_ptr_array_new_with_free_func((GDestroyNotify)tree_file_free),
                       .by_path = g_hash_table_new(g_str_hash, g_str_equal),
                       .modules = g_hash_table_new(g_str_hash, g_str_equal),
                       .charts = g_hash_table_new(g_str_hash, g_str_equal),
                       .strings = g_string_chunk_new(4096)};
    tree->scope = file_tree_format(tree, "%s", path_below(real, tree->root));
    return !has_team || read_team(tree, teams, error) ? g_steal_pointer(&tree) : NULL;
}

void file_tree_free(FileTree *tree)
{
    g_clear_pointer(&tree->team, team_file_free);
    g_ptr_array_unref(tree->files);
    g_hash_table_unref(tree->by_path);
    g_hash_table_unref(tree->modules);
    g_hash_table_unref(tree->charts);
    g_string_chunk_free(tree->strings);
    g_free(tree->root);
    g_free(tree);
}
