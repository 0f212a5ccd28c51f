#include "import/yaml/tree.h"

#include "import/core/origin.h"
#include "import/settings/property.h"

guint yaml_count(const Yaml *node)
{
    return node != NULL && node->members != NULL ? node->members->len : 0;
}

const YamlMember *yaml_item(const Yaml *node, guint index)
{
    g_assert(index < yaml_count(node));
    return &g_array_index(node->members, YamlMember, index);
}

const Yaml *yaml_member(const Yaml *map, const char *key)
{
    for (guint i = yaml_count(map); i > 0; i--)
        if (g_strcmp0(yaml_item(map, i - 1)->key, key) == 0)
            return yaml_item(map, i - 1)->value;
    return NULL;
}

const Yaml *yaml_at(const Yaml *node, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    for (char **step = steps; *step != NULL; step++)
        node = yaml_member(node, *step);
    return node != NULL && node->kind == YAML_TEXT && node->text[0] == '\0' ? NULL : node;
}

const char *yaml_text(const Yaml *node, const char *path)
{
    node = yaml_at(node, path);
    return node != NULL ? node->text : NULL;
}

int yaml_nearest_line(const Yaml *node, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    int line = node->line;
    for (char **step = steps; *step != NULL; node = yaml_member(node, *step++))
        for (guint i = 0; i < yaml_count(node); i++)
            if (g_strcmp0(yaml_item(node, i)->key, *step) == 0)
                line = yaml_item(node, i)->line;
    return line;
}

bool yaml_is(const Yaml *node, const char *path, const char *text)
{
    return text != NULL && g_strcmp0(yaml_text(node, path), text) == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth
static bool flatten(Import *import, const Yaml *node, GString *key, GPtrArray *properties, GError **error)
{
    const size_t length = key->len;
    if (node->repeated_line > 0) {
        const Origin origin = origin_at(node->file, node->repeated_line);
        return refuse_in(error, &origin, "Spring refuses this file: the key on this line is given twice");
    }
    for (guint i = 0; i < yaml_count(node); i++) {
        const YamlMember *member = yaml_item(node, i);
        g_string_truncate(key, length);
        if (member->key == NULL)
            g_string_append_printf(key, "[%u]", i);
        else
            g_string_append_printf(key, "%s%s", length > 0 && member->key[0] != '[' ? "." : "", member->key);
        Origin origin = origin_at(node->file, member->line);
        origin.key = key->str;
        origin.leaf = member->key;
        if (!(member->value->kind == YAML_TEXT
                  ? properties_add(import, properties, member->value->text, origin, error)
                  : flatten(import, member->value, key, properties, error)))
            return false;
        if (member->value->is_unquoted)
            ((Property *)properties->pdata[properties->len - 1])->is_unquoted_yaml = true;
    }
    return true;
}

bool yaml_flatten(Import *import, const Yaml *root, GPtrArray *properties, GError **error)
{
    g_autoptr(GString) key = g_string_new("");
    return flatten(import, root, key, properties, error);
}
