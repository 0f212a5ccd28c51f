#include "import/compose/other_files.h"

#include "engine/text.h"
#include "import/containers/named_files.h"
#include "import/core/notes.h"
#include "import/properties/syntax.h"
#include "import/yaml/read.h"

#include <string.h>

/* Sets `file` to NULL if it cannot be had. A file that the import does not have yet is read here, so no text
 * is left for the loader that comes to it later. */
static bool open_and_read(ComposeProject *project, const char *path, Form form, const InputFile **file)
{
    Import *import = project->import;
    Sources *sources = project->sources;
    g_autofree char *text = NULL;
    *file = path != NULL ? named_file_find(import, path) : NULL;
    if (path == NULL || *file != NULL)
        return true;
    if (!named_file_read(import, path, &text, project->error))
        return false;
    if (text == NULL)
        return true;
    if (!files_count(import, path, form, strlen(text), project->error))
        return false;
    *file = files_add(import, path, path, g_steal_pointer(&text), form);
    const bool is_read =
        form == FORM_ENVIRONMENT
            ? properties_read_lines(import, *file, project->opened, project->error)
            : yaml_read(import, *file, sources->yaml_nodes, sources->compose, project->error);
    (*file)->text[0] = '\0';
    return is_read;
}

bool compose_open_variables(ComposeProject *project, const char *path, GPtrArray **variables)
{
    const GPtrArray *const lists[] = {project->given, project->opened};
    const InputFile *file = NULL;
    if (!open_and_read(project, path, FORM_ENVIRONMENT, &file))
        return false;
    *variables = file != NULL ? g_ptr_array_new() : NULL;
    for (size_t list = 0; file != NULL && list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            if (((const Property *)lists[list]->pdata[i])->origin.file == file->name)
                g_ptr_array_add(*variables, lists[list]->pdata[i]);
    return true;
}

const Yaml *compose_root_of(const ComposeProject *project, const InputFile *file)
{
    const GPtrArray *roots = project->sources->compose;
    for (guint i = 0; i < roots->len; i++)
        if (((const Yaml *)roots->pdata[i])->file == file)
            return roots->pdata[i];
    return NULL;
}

bool compose_open_yaml(ComposeProject *project, const char *path, const Yaml **root)
{
    const InputFile *file = NULL;
    const bool is_read = open_and_read(project, path, FORM_SPRING_YAML, &file);
    *root = compose_root_of(project, file);
    return is_read;
}

void compose_report_override(const ComposeProject *project, const Yaml *root)
{
    static const char *const ENDINGS[] = {"yml", "yaml"};
    const char *name = root->file->name;
    if (!text_matches("(^|/)(docker-)?compose\\.ya?ml$", name))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        g_autofree char *path =
            g_strdup_printf("%.*s.override.%s", (int)(strrchr(name, '.') - name), name, ENDINGS[i]);
        if (named_file_find(project->import, path) == NULL && named_file_exists(project->import, path))
            note_add(project->import, WARNING("unread-import", origin_at(root->file, 0), NULL),
                     "a plain `docker compose up` also reads %s; to include it, name it too", path);
    }
}
