#include "import/yaml/load.h"

#include "import/settings/property.h"
#include "import/yaml/read.h"
#include "import/yaml/tree.h"

static bool is_kubernetes_object(const Yaml *root)
{
    return yaml_text(root, "kind") != NULL &&
           (yaml_at(root, "apiVersion") != NULL || yaml_at(root, "spec") != NULL);
}

bool yaml_load_file(Import *import, const InputFile *file, Sources *sources, GError **error)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    if (!yaml_read(import, file, sources->yaml_nodes, roots, error))
        return false;
    for (guint i = 0; i < roots->len; i++) {
        const Yaml *root = roots->pdata[i];
        const Yaml *items = yaml_at(root, "items");
        g_autoptr(GPtrArray) properties = properties_new();
        if (is_kubernetes_object(root)) {
            g_ptr_array_add(sources->objects, (void *)root);
            for (guint j = 0; j < yaml_count(items); j++)
                g_ptr_array_add(sources->objects, (void *)yaml_item(items, j)->value);
        } else if (root->kind == YAML_MAP && !yaml_flatten(import, root, properties, error)) {
            return false;
        }
        sources_add_document(sources->spring, properties);
    }
    return true;
}
