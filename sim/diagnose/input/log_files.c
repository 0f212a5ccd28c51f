#include "diagnose/input/log_files.h"

#include "diagnose/log_limits.h"
#include "engine/failure.h"
#include "engine/match.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define STANDARD_INPUT "standard input"

/* What a logger, logrotate, the kubelet or a user adds to the name of a log. */
#define ROTATION                                                                                             \
    "(?<=.)(?:\\.(?:log|txt|out|err|jsonl?|ndjson|csv|tsv)(?:[-._][\\d._T-]+|\\.\\d+\\.current)?|\\.gz|"     \
    "[-._](?:previous|prev|old)|[-._]20\\d\\d-?\\d\\d-?\\d\\d(?:[-._T]\\d+)*)+$"

/* The kubelet's two paths of a container's log, and Docker's. */
#define RUNTIME_PATH                                                                                         \
    "(?J)(?:^|/)(?:[a-z0-9-]+_(?<pod>[a-z0-9.-]+)_[0-9a-f-]{32,36}/[^/]+/\\d+|"                              \
    "(?<pod>[a-z0-9.-]+)_[a-z0-9-]+_[a-z0-9-]+-[0-9a-f]{64}|(?<pod>[0-9a-f]{12})[0-9a-f]{52}-json)$"

typedef struct FileSearch {
    GPtrArray *files;
    GHashTable *seen; /* of devices with inodes, so that no link leads to a file twice or round in a circle */
    GQueue folders;
} FileSearch;

static void free_log_file(void *data)
{
    LogFile *file = data;
    g_free(file->path);
    g_free(file->name);
    g_free(file->writer);
    g_free(file->pod);
    g_free(file);
}

static bool add_path(FileSearch *search, const char *path, bool is_in_folder, GError **error)
{
    GStatBuf status = {0};
    if (strcmp(path, "-") != 0 && g_stat(path, &status) != 0)
        return is_in_folder || refuse(error, "%s: %s", path, g_strerror(errno));
    if ((is_in_folder && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) ||
        !g_hash_table_add(search->seen,
                          g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
        return true;
    if (g_hash_table_size(search->seen) > LIMIT_LOG_FILES)
        return refuse(error, "%s: there are more files than the limit of %d", path, LIMIT_LOG_FILES);
    if (S_ISDIR(status.st_mode))
        g_queue_push_tail(&search->folders, g_strdup(path));
    else
        g_ptr_array_add(search->files,
                        g_memdup2(&(LogFile){g_strdup(path), .is_in_folder = is_in_folder}, sizeof(LogFile)));
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_folder(FileSearch *search, const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (listing == NULL)
        return refuse(error, "%s: %s", folder, g_strerror(errno));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(listing); name != NULL; name = g_dir_read_name(listing))
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    for (guint i = 0; i < paths->len; i++)
        if (!add_path(search, paths->pdata[i], true, error))
            return false;
    return true;
}

/* Points at the last `parts` parts of the path. */
static const char *end_of_path(const char *path, int parts)
{
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || --parts > 0))
        start--;
    return start;
}

/* Gives each path the shortest end that no other path has. Equal paths get the same. */
static GPtrArray *shortest_ends(const GPtrArray *paths)
{
    enum { MOST_PARTS = 8 };
    GPtrArray *ends = g_ptr_array_new();
    g_ptr_array_set_size(ends, (int)paths->len);
    for (int parts = 1; parts <= MOST_PARTS; parts++) {
        g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < paths->len; i++) {
            const char *end = end_of_path(paths->pdata[i], parts);
            const char *owner = g_hash_table_lookup(owners, end);
            g_hash_table_insert(owners, (void *)end,
                                owner == NULL || strcmp(owner, paths->pdata[i]) == 0 ? paths->pdata[i] : "");
        }
        for (guint i = 0; i < paths->len; i++) {
            const char *end = end_of_path(paths->pdata[i], parts);
            if (ends->pdata[i] == NULL && strcmp(g_hash_table_lookup(owners, end), "") != 0)
                ends->pdata[i] = (void *)end;
            if (ends->pdata[i] == NULL && parts == MOST_PARTS)
                ends->pdata[i] = paths->pdata[i];
        }
    }
    return ends;
}

static void name_files(const GPtrArray *files)
{
    g_autoptr(GRegex) rotation = g_regex_new(ROTATION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) runtime = g_regex_new(RUNTIME_PATH, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) writers = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        LogFile *file = files->pdata[i];
        const char *path = strcmp(file->path, "-") == 0 ? STANDARD_INPUT : file->path;
        char *stem = g_regex_replace_literal(rotation, path, -1, 0, "", 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (stem != NULL && g_regex_match(runtime, stem, 0, &match)) {
            file->writer = match_text(match, "pod");
            g_free(stem);
        } else {
            file->writer = stem != NULL ? stem : g_strdup(path);
        }
        g_ptr_array_add(paths, (void *)path);
        g_ptr_array_add(writers, file->writer);
    }
    g_autoptr(GPtrArray) names = shortest_ends(paths);
    g_autoptr(GPtrArray) pods = shortest_ends(writers);
    for (guint i = 0; i < files->len; i++) {
        LogFile *file = files->pdata[i];
        file->name = g_strdelimit(g_utf8_make_valid(names->pdata[i], -1), "\n\t", ' ');
        file->pod = g_strdelimit(g_utf8_make_valid(pods->pdata[i], -1), "\n\t", ' ');
    }
}

GPtrArray *log_files_find(char *const *operands, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(free_log_file);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FileSearch search = {files, seen, G_QUEUE_INIT};
    bool is_read = true;
    for (char *const *operand = operands; is_read && *operand != NULL; operand++)
        is_read = add_path(&search, *operand, false, error);
    while (!g_queue_is_empty(&search.folders)) {
        g_autofree char *folder = g_queue_pop_head(&search.folders);
        is_read = is_read && add_folder(&search, folder, error);
    }
    if (!is_read || (files->len == 0 && !refuse(error, "%s: the folder has no files", operands[0])))
        return NULL;
    name_files(files);
    return g_steal_pointer(&files);
}
