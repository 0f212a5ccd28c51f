#include "import/kubernetes/mounts.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/containers/signs.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/yaml/tree.h"

#include <string.h>

enum { LIMIT_MOUNTS = 200 };

typedef struct Mounts {
    const Manifest *manifest;
    GHashTable *read;    /* the files that have been read, by their nodes */
    GHashTable *sources; /* the volume sources that have been gone through whole */
} Mounts;

/* `path` is where the container finds the file. */
static bool read_file(const Mounts *mounts, const Yaml *file, const char *path)
{
    const char *name = text_last_part(path, '/');
    return file == NULL || file->text == NULL || !is_settings_file_name(name) ||
           !g_hash_table_add(mounts->read, (void *)file) ||
           files_add_mounted(mounts->manifest->import, file->file->name, name, file->text,
                             file->line + file->is_block, mounts->manifest->error);
}

/* A volume's `items` choose keys and rename them, and a mount's `subPath` picks one file of those. */
static bool read_source(const Mounts *mounts, const Yaml *source, const Yaml *mount)
{
    const Yaml *data = yaml_at(manifest_config_map(mounts->manifest, yaml_text(source, "name")), "data");
    const Yaml *items = yaml_at(source, "items");
    const char *sub_path = yaml_text(mount, "subPath");
    const char *mount_path = yaml_text(mount, "mountPath");
    const bool has_items = yaml_count(items) > 0;
    if (data == NULL || (sub_path == NULL && !g_hash_table_add(mounts->sources, (void *)source)))
        return true;
    for (guint i = 0; i < yaml_count(has_items ? items : data); i++) {
        const YamlMember *member = yaml_item(has_items ? items : data, i);
        const char *key = has_items ? yaml_text(member->value, "key") : member->key;
        const char *path = has_items ? yaml_text(member->value, "path") : key;
        if (key == NULL || path == NULL || (sub_path != NULL && !g_str_has_prefix(path, sub_path)))
            continue;
        const bool is_renamed = mount_path != NULL && g_strcmp0(path, sub_path) == 0;
        if (!read_file(mounts, has_items ? yaml_member(data, key) : member->value,
                       is_renamed ? mount_path : path))
            return false;
    }
    return true;
}

static bool read_mount(const Mounts *mounts, const Yaml *mount)
{
    const Yaml *volumes = yaml_at(mounts->manifest->pod_owner, POD "volumes");
    for (guint i = 0; i < yaml_count(volumes); i++) {
        const Yaml *volume = yaml_item(volumes, i)->value;
        const Yaml *projected = yaml_at(volume, "projected/sources");
        if (!yaml_is(volume, "name", yaml_text(mount, "name")))
            continue;
        for (guint j = 0; j < yaml_count(projected); j++)
            if (!read_source(mounts, yaml_at(yaml_item(projected, j)->value, "configMap"), mount))
                return false;
        return read_source(mounts, yaml_at(volume, "configMap"), mount);
    }
    return true;
}

/* Without a workload, a ConfigMap was given for its own sake. */
static bool read_or_report_the_rest(const Mounts *mounts, const Yaml *data)
{
    for (guint i = 0; i < yaml_count(data) && data->kind == YAML_MAP; i++) {
        const YamlMember *member = yaml_item(data, i);
        if (mounts->manifest->workload == NULL && !read_file(mounts, member->value, member->key))
            return false;
        if (is_settings_file_name(member->key) && member->value->text != NULL &&
            !g_hash_table_contains(mounts->read, member->value))
            note_add(
                mounts->manifest->import, WARNING("unmounted-file", yaml_place(member->value), NULL),
                "this file is left out, as the consumer's container does not mount it; if the application "
                "gets it by other means, import it as a file of its own");
    }
    return true;
}

bool manifest_read_mounts(const Manifest *manifest)
{
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    const Mounts mounts = {manifest, read, sources};
    const Yaml *list = yaml_at(manifest->container, "volumeMounts");
    if (yaml_count(list) > LIMIT_MOUNTS)
        return refuse(manifest->error, "%s: a container has more volumeMounts than the limit of %d",
                      list->file->name, LIMIT_MOUNTS);
    for (guint i = 0; i < yaml_count(list); i++)
        if (!read_mount(&mounts, yaml_item(list, i)->value))
            return false;
    const GPtrArray *objects = manifest->sources->objects;
    for (guint i = 0; i < objects->len; i++)
        if (yaml_is(objects->pdata[i], "kind", "ConfigMap") &&
            !read_or_report_the_rest(&mounts, yaml_at(objects->pdata[i], "data")))
            return false;
    return true;
}
