#include "import/yaml/load.h"

#include "engine/text.h"
#include "import/compose/project.h"
#include "import/kustomize/build.h"
#include "import/settings/property.h"
#include "import/yaml/read.h"
#include "import/yaml/tree.h"

static bool is_kubernetes_object(const Yaml *root)
{
    return yaml_text(root, "kind") != NULL &&
           (yaml_at(root, "apiVersion") != NULL || yaml_at(root, "spec") != NULL);
}

/* A chart's template can be valid YAML, if its actions stand in quotes. Other programs have {{ }} in their
 * settings too, so only Helm's own objects count. */
static bool refuse_helm_template(const InputFile *file, GError **error)
{
    if (strstr(file->text, "{{") == NULL || !text_matches("(?m)^kind:", file->text))
        return true;
    g_autoptr(GRegex) action =
        g_regex_new("(?m)^[^#\\n]*?\\{\\{[^}\\n]{0,200}?(\\.(Values|Release|Chart)\\.|\\binclude \")",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!g_regex_match(action, file->text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL))
        return true;
    const Origin origin = origin_at(file, text_line_at(file->text, file->text + start));
    return refuse_in(error, &origin,
                     "this is a Helm chart's template; render it first, as `helm template` does");
}

bool yaml_load_file(Import *import, const InputFile *file, Sources *sources, GError **error)
{
    if (is_kustomization(file->own_name))
        return kustomize_build(import, file, sources->yaml_nodes, sources->objects, error);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    if (!refuse_helm_template(file, error) || !yaml_read(import, file, sources->yaml_nodes, roots, error))
        return false;
    for (guint i = 0; i < roots->len; i++) {
        const Yaml *root = roots->pdata[i];
        const Yaml *items = yaml_at(root, "items");
        g_autoptr(GPtrArray) properties = properties_new();
        if (is_kubernetes_object(root)) {
            g_ptr_array_add(sources->objects, (void *)root);
            for (guint j = 0; j < yaml_count(items); j++)
                g_ptr_array_add(sources->objects, (void *)yaml_item(items, j)->value);
        } else if (compose_recognises(root)) {
            g_ptr_array_add(sources->compose, (void *)root);
        } else if (root->kind == YAML_MAP && !yaml_flatten(import, root, properties, error)) {
            return false;
        }
        sources_add_document(sources->spring, properties);
    }
    return true;
}
