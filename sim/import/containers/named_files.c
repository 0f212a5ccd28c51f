#include "import/containers/named_files.h"

#include "engine/failure.h"
#include "engine/input_files.h"
#include "engine/text.h"
#include "scenario/scenario_limits.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

const char *named_file_path(Import *import, const char *folder, const char *path)
{
    if (path == NULL)
        return NULL;
    while (g_str_has_prefix(path, "./"))
        path += strlen("./");
    return g_path_is_absolute(path) || strcmp(folder, ".") == 0
               ? import_keep(import, path)
               : import_format(import, "%s/%s", folder, path);
}

const char *named_file_folder(Import *import, const InputFile *file)
{
    g_autofree char *folder = g_path_get_dirname(file->name);
    return import_keep(import, folder);
}

const InputFile *named_file_find(const Import *import, const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *wanted = g_canonicalize_filename(path, here);
    for (guint i = 0; i < import->files->len; i++) {
        g_autofree char *given = g_canonicalize_filename(files_at(import, i)->name, here);
        if (strcmp(given, wanted) == 0)
            return files_at(import, i);
    }
    return NULL;
}

/* The size of a file that exists, or else -1. */
static gint64 size_in_tree(const Import *import, const char *path)
{
    g_autofree char *tree = import->options->tree != NULL ? realpath(import->options->tree, NULL) : NULL;
    g_autofree char *real = tree != NULL ? realpath(path, NULL) : NULL;
    GStatBuf status;
    if (real == NULL || !g_str_has_prefix(real, tree) ||
        (strcmp(tree, "/") != 0 && real[strlen(tree)] != '/'))
        return -1;
    return g_stat(real, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

bool named_file_exists(const Import *import, const char *path)
{
    return size_in_tree(import, path) >= 0;
}

bool named_file_read(const Import *import, const char *path, char **text, GError **error)
{
    const gint64 size = size_in_tree(import, path);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    *text = NULL;
    if (size > LIMIT_FILE_BYTES)
        return refuse(error, "%s: it is larger than the limit of %d MiB", path, LIMIT_FILE_BYTES >> 20);
    /* The kernel's files have a size of 0, and reading one of them may never end. */
    if (size < 0 || (size > 0 && !g_file_get_contents(path, &bytes, &length, NULL)))
        return true;
    if (length > 0 && memchr(bytes, '\0', length) != NULL)
        return refuse(error, "%s: it has NUL bytes, as UTF-16 has; save it as UTF-8 text", path);
    input_files_add(path);
    *text = text_clean(bytes != NULL ? bytes : "", length);
    return true;
}
