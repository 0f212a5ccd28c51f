#include "import/core/files.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "scenario/scenario_limits.h"

#include <string.h>

bool files_count(Import *import, const char *name, Form form, size_t length, GError **error)
{

    import->bytes += length;
    import->settings_bytes += form_traits(form)->holds_settings ? length : 0;
    if (import->files->len >= LIMIT_IMPORT_FILES)
        return refuse(error, "%s: there are more files than the limit of %d", name, LIMIT_IMPORT_FILES);
    if (import->settings_bytes > LIMIT_FILE_BYTES)
        return refuse(error, "%s: the settings and manifests are larger than the limit of %d MiB", name,
                      LIMIT_FILE_BYTES >> 20);
    return import->bytes <= LIMIT_IMPORT_BYTES ||
           refuse(error,
                  "%s: the files are larger than the limit of %d MiB; cut a log to the part that matters",
                  name, LIMIT_IMPORT_BYTES >> 20);
}

const InputFile *files_add(Import *import, const char *name, const char *own_name, char *text, Form form)
{
    InputFile *file = g_new(InputFile, 1);
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    *file = (InputFile){import_keep(import, valid_name), import_keep(import, own_name), NULL, form};
    file->text = text;
    g_ptr_array_add(import->files, file);
    return file;
}

bool files_add_mounted(Import *import, const char *name, const char *own_name, const char *text,
                       int first_line, GError **error)
{
    g_assert(first_line >= 1);
    const Form form = text_matches("\\.ya?ml$", own_name) ? FORM_SPRING_YAML : FORM_JAVA_PROPERTIES;
    if (!files_count(import, name, form, strlen(text) + (size_t)first_line, error))
        return false;
    /* Empty lines before the text give its lines the numbers that they have in the outer file. */
    g_autofree char *padding = g_strnfill((size_t)first_line - 1, '\n');
    g_autofree char *clean = text_clean(text, strlen(text));
    files_add(import, name, own_name, g_strconcat(padding, clean, NULL), form);
    return true;
}
