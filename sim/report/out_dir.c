#include "report/out_dir.h"

#include "engine/failure.h"

#include <errno.h>
#include <glib/gstdio.h>

#define STAGING_PREFIX ".writing-"

static bool fail(GError **error, const char *action, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return fail_with_errno(error, action, path);
}

OutDir *out_dir_open(const char *path, GError **error)
{
    g_autofree char *staging = g_build_filename(path, STAGING_PREFIX "XXXXXX", NULL);
    const bool is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (g_mkdir_with_parents(path, 0777) != 0 || g_mkdtemp(staging) == NULL) {
        fail(error, "write to the folder", path, NULL);
        return NULL;
    }
    OutDir *out = g_new(OutDir, 1);
    *out =
        (OutDir){g_strdup(path), g_steal_pointer(&staging), g_ptr_array_new_with_free_func(g_free), is_new};
    return out;
}

static GPtrArray *names_in(const char *path)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
        g_ptr_array_add(names, g_strdup(name));
    return names;
}

static void remove_each(const char *folder, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_unlink(path);
    }
}

static void remove_staging(const char *staging)
{
    g_autoptr(GPtrArray) names = names_in(staging);
    remove_each(staging, names);
    g_rmdir(staging);
}

void out_dir_tidy(const char *path)
{
    g_autoptr(GPtrArray) names = names_in(path);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *staging = g_build_filename(path, names->pdata[i], NULL);
        if (g_str_has_prefix(names->pdata[i], STAGING_PREFIX) &&
            !g_file_test(staging, G_FILE_TEST_IS_SYMLINK))
            remove_staging(staging);
    }
}

void out_dir_free(OutDir *out)
{
    remove_staging(out->staging);
    if (out->is_new)
        g_rmdir(out->path); /* succeeds only if nothing was published */
    g_ptr_array_unref(out->superseded);
    g_free(out->staging);
    g_free(out->path);
    g_free(out);
}

FILE *out_dir_create(OutDir *out, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(out->staging, name, NULL);
    FILE *file = g_fopen(path, "w");
    if (file == NULL)
        fail(error, "write", out->path, name);
    return file;
}

bool out_dir_close(OutDir *out, const char *name, FILE *file, GError **error)
{
    const bool had_error = ferror(file) != 0;
    return (fclose(file) == 0 && !had_error) || fail(error, "write", out->path, name);
}

bool out_dir_write(OutDir *out, const char *name, const char *text, GError **error)
{
    FILE *file = out_dir_create(out, name, error);
    if (file == NULL)
        return false;
    fputs(text, file);
    return out_dir_close(out, name, file, error);
}

void out_dir_supersede(OutDir *out, const char *name)
{
    g_autofree char *staged = g_build_filename(out->staging, name, NULL);
    g_unlink(staged);
    g_ptr_array_add(out->superseded, g_strdup(name));
}

bool out_dir_publish(OutDir *out, GError **error)
{
    g_autoptr(GPtrArray) names = names_in(out->staging);
    /* What would stop a rename is found before the first, so that old and new files are never mixed. */
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *to = g_build_filename(out->path, names->pdata[i], NULL);
        GStatBuf status;
        if (g_lstat(to, &status) == 0 && S_ISDIR(status.st_mode)) {
            errno = EISDIR;
            return fail(error, "replace", out->path, names->pdata[i]);
        }
    }
    remove_each(out->path, out->superseded);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *from = g_build_filename(out->staging, names->pdata[i], NULL);
        g_autofree char *to = g_build_filename(out->path, names->pdata[i], NULL);
        if (g_rename(from, to) != 0)
            return fail(error, "replace", out->path, names->pdata[i]);
    }
    return true;
}
