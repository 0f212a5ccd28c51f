#include "report/out/dir.h"

#include "engine/failure.h"
#include "engine/input_files.h"
#include "engine/text_file.h"
#include "engine/visible.h"
#include "report/out/checksums.h"
#include "report/out/names.h"
#include "report/out/recognition.h"
#include "scenario/json/json.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define STAGING_PREFIX ".writing-"

enum { LIMIT_COMPARED_BYTES = 64 << 20, REMOVAL_ATTEMPTS = 3 };

/* The lock is held while the open folder is changed, so that out_dir_abandon finds no step half done. */
G_LOCK_DEFINE_STATIC(open_folder);
static OutDir *open_folder;

static bool fail_on_file(GError **error, const char *action, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return fail_with_errno(error, action, path);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *names_in(const char *path)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

static bool is_listed(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

static void remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
}

/* A gnuplot that is still running may add an image between the listing and the removal of the folder. */
static void remove_staging(const char *staging)
{
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS && g_rmdir(staging) != 0; attempt++) {
        g_autoptr(GPtrArray) names = names_in(staging);
        for (guint i = 0; i < names->len; i++)
            remove_file(staging, names->pdata[i]);
    }
}

static bool is_abandoned_staging(const char *name, const char *path, const char *all_names)
{
    if (!g_str_has_prefix(name, STAGING_PREFIX) || strlen(name) != strlen(STAGING_PREFIX "XXXXXX") ||
        g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return false;
    g_autoptr(GPtrArray) names = names_in(path);
    for (guint i = 0; i < names->len; i++)
        if (!out_name_fits(all_names, names->pdata[i]) && strcmp(names->pdata[i], CHECKSUMS_FILE) != 0)
            return false;
    return true;
}

static char *outermost_missing(const char *path)
{
    char *missing = NULL;
    g_autofree char *folder = g_canonicalize_filename(path, NULL);
    while (!g_file_test(folder, G_FILE_TEST_EXISTS) && strcmp(folder, "/") != 0) {
        g_free(missing);
        missing = folder;
        folder = g_path_get_dirname(missing);
    }
    return missing;
}

static void discard(const OutDir *out)
{
    if (out->staging != NULL)
        remove_staging(out->staging);
    g_autofree char *folder = g_canonicalize_filename(out->path, NULL);
    while (out->first_made != NULL && g_str_has_prefix(folder, out->first_made) && g_rmdir(folder) == 0)
        *strrchr(folder, '/') = '\0';
}

static bool take_folder(OutDir *out, const char *all_names, GError **error)
{
    if (g_mkdir_with_parents(out->path, 0777) != 0 || (out->lock = open(out->path, O_RDONLY | O_CLOEXEC)) < 0)
        return fail_on_file(error, "write to the folder", out->path, NULL);
    /* Some network file systems have no locks, and results must still be saved there. */
    if (flock(out->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return refuse(error, "%s: another rebalsim is writing there", out->path);
    g_autoptr(GPtrArray) names = names_in(out->path);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(out->path, names->pdata[i], NULL);
        if (is_abandoned_staging(names->pdata[i], path, all_names))
            remove_staging(path);
    }
    g_autofree char *staging = g_build_filename(out->path, STAGING_PREFIX "XXXXXX", NULL);
    if (g_mkdtemp(staging) == NULL)
        return fail_on_file(error, "write to the folder", out->path, NULL);
    out->staging = g_steal_pointer(&staging);
    return true;
}

OutDir *out_dir_open(const char *path, const char *all_names, GError **error)
{
    g_autoptr(OutDir) out = g_new(OutDir, 1);
    *out = (OutDir){.path = g_strdup(path),
                    .first_made = outermost_missing(path),
                    .lock = -1,
                    .kept = g_ptr_array_new_with_free_func(g_free)};
    G_LOCK(open_folder);
    g_assert(open_folder == NULL);
    open_folder = out;
    const bool is_taken = take_folder(out, all_names, error);
    G_UNLOCK(open_folder);
    if (!is_taken)
        return NULL;
    g_autoptr(GPtrArray) names = names_in(path);
    out->checksums = is_listed(names, CHECKSUMS_FILE) ? checksums_read(path, error)
                                                      : checksums_by_recognition(path, names, all_names);
    return out->checksums != NULL ? g_steal_pointer(&out) : NULL;
}

void out_dir_free(OutDir *out)
{
    G_LOCK(open_folder);
    discard(out);
    open_folder = NULL;
    G_UNLOCK(open_folder);
    if (out->lock >= 0)
        close(out->lock);
    g_clear_pointer(&out->checksums, g_hash_table_unref);
    g_ptr_array_unref(out->kept);
    g_free(out->first_made);
    g_free(out->staging);
    g_free(out->path);
    g_free(out);
}

void out_dir_abandon(void)
{
    G_LOCK(open_folder);
    if (open_folder != NULL)
        discard(open_folder);
}

void out_dir_keep(OutDir *out, const char *name)
{
    g_ptr_array_add(out->kept, g_strdup(name));
}

void out_dir_keep_if_same(OutDir *out, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(out->path, name, NULL);
    g_autofree char *held_text = text_read_own_file(path, LIMIT_COMPARED_BYTES, NULL);
    g_autoptr(cJSON) held = held_text != NULL ? cJSON_Parse(held_text) : NULL;
    g_autoptr(cJSON) wanted = held != NULL ? cJSON_Parse(text) : NULL;
    if (cJSON_Compare(held, wanted, true))
        out_dir_keep(out, name);
}

/* Why a file that is in the folder must stay; NULL if it may be replaced or removed. */
static const char *reason_to_spare(const OutDir *out, const char *name)
{
    g_autofree char *path = g_build_filename(out->path, name, NULL);
    if (input_files_include(path))
        return "this command reads it";
    if (!g_hash_table_contains(out->checksums, name))
        return "rebalsim did not write it as it stands";
    return checksums_match(out->checksums, out->path, name) ? NULL : "it was edited after rebalsim wrote it";
}

/* The files at stake are those that are `staged`, or without that list all that fit `pattern`. */
static bool check_replaceable(const OutDir *out, const char *pattern, GPtrArray *staged, GError **error)
{
    g_autoptr(GPtrArray) names = names_in(out->path);
    g_autoptr(GString) problems = g_string_new("");
    int count = 0;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const bool is_at_stake = staged != NULL ? is_listed(staged, name) : out_name_fits(pattern, name);
        const char *reason = is_at_stake && !is_listed(out->kept, name) ? reason_to_spare(out, name) : NULL;
        g_autofree char *path = g_build_filename(out->path, name, NULL);
        if (reason != NULL)
            g_string_append_printf(problems, "%s%s: --out would replace it, and %s",
                                   count++ > 0 ? "\nrebalsim: " : "", path, reason);
    }
    return count == 0 || refuse(error, "%s\n  Choose another --out, or move %s away.", problems->str,
                                count == 1 ? "that file" : "those files");
}

bool out_dir_check(const OutDir *out, const char *names, GError **error)
{
    return check_replaceable(out, names, NULL, error);
}

FILE *out_dir_create(OutDir *out, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(out->staging, name, NULL);
    G_LOCK(open_folder);
    FILE *file = g_fopen(path, "w");
    if (file == NULL)
        fail_on_file(error, "write", out->path, name);
    G_UNLOCK(open_folder);
    return file;
}

bool out_dir_close(OutDir *out, const char *name, FILE *file, GError **error)
{
    const bool had_error = ferror(file) != 0;
    return (fclose(file) == 0 && !had_error) || fail_on_file(error, "write", out->path, name);
}

bool out_dir_write(OutDir *out, const char *name, const char *text, GError **error)
{
    FILE *file = out_dir_create(out, name, error);
    if (file == NULL)
        return false;
    g_autofree char *shown = visible_text(text);
    fputs(shown, file);
    return out_dir_close(out, name, file, error);
}

/* The checksums as they will be after the `staged` files are moved in. Adds the files that must go to
 * `stale`. */
static GHashTable *next_checksums(const OutDir *out, GPtrArray *staged, GPtrArray *stale)
{
    GHashTable *checksums = checksums_new();
    g_autoptr(GPtrArray) names = names_in(out->path);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *checksum = g_hash_table_lookup(out->checksums, name);
        if (checksum == NULL || is_listed(staged, name))
            continue;
        if (is_listed(out->kept, name) || reason_to_spare(out, name) != NULL)
            g_hash_table_insert(checksums, g_strdup(name), g_strdup(checksum));
        else
            g_ptr_array_add(stale, g_strdup(name));
    }
    for (guint i = 0; i < staged->len; i++)
        checksums_add(checksums, out->staging, staged->pdata[i]);
    return checksums;
}

static bool move_in(const OutDir *out, const GPtrArray *staged, const GPtrArray *stale, GError **error)
{
    for (guint i = 0; i < stale->len; i++)
        remove_file(out->path, stale->pdata[i]);
    for (guint i = 0; i < staged->len; i++) {
        g_autofree char *from = g_build_filename(out->staging, staged->pdata[i], NULL);
        g_autofree char *to = g_build_filename(out->path, staged->pdata[i], NULL);
        if (g_rename(from, to) != 0)
            return fail_on_file(error, "replace", out->path, staged->pdata[i]);
    }
    return true;
}

bool out_dir_publish(OutDir *out, GError **error)
{
    for (guint i = 0; i < out->kept->len; i++)
        remove_file(out->staging, out->kept->pdata[i]);
    g_autoptr(GPtrArray) staged = names_in(out->staging);
    /* The user may have edited or added a file while the work went on. */
    if (!check_replaceable(out, NULL, staged, error))
        return false;
    g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func(g_free);
    GHashTable *checksums = next_checksums(out, staged, stale);
    g_hash_table_unref(out->checksums);
    out->checksums = checksums;
    g_autofree char *text = checksums_text(checksums);
    if (!out_dir_write(out, CHECKSUMS_FILE, text, error))
        return false;
    g_ptr_array_add(staged, g_strdup(CHECKSUMS_FILE));
    G_LOCK(open_folder);
    const bool is_moved = move_in(out, staged, stale, error);
    G_UNLOCK(open_folder);
    return is_moved;
}
