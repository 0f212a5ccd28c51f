#include "import/kustomize/patch.h"

#include "engine/text.h"

#include <string.h>

enum { LIMIT_POINTER_STEPS = 30 };

Yaml *patch_node_new(GPtrArray *store, YamlKind kind, const Yaml *like)
{
    Yaml *node = g_new(Yaml, 1);
    *node = (Yaml){.kind = kind, .file = like->file, .line = like->line, .size = 1};
    if (kind == YAML_TEXT)
        node->text = "";
    else
        node->members = g_array_new(FALSE, FALSE, sizeof(YamlMember));
    g_ptr_array_add(store, node);
    return node;
}

static void append_member(Yaml *node, const YamlMember *member, const Yaml *value)
{
    const YamlMember copy = {member->key, member->line, value};
    if (value != NULL)
        g_array_append_val(node->members, copy);
}

/* The field by which the items of a list are merged; NULL for a list that a patch replaces. */
static const char *merge_key_of(const char *list)
{
    static const char *const BY_NAME[] = {"containers", "initContainers", "env", "volumes", NULL};
    return g_strv_contains(BY_NAME, list) ? "name" : strcmp(list, "volumeMounts") == 0 ? "mountPath" : NULL;
}

/* Returns a new table from a map's keys, or from that field of a list's items, to their nodes. */
static GHashTable *index_members(const Yaml *node, const char *field)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < yaml_count(node); i++) {
        const YamlMember *member = yaml_item(node, i);
        const char *key = field != NULL ? yaml_text(member->value, field) : member->key;
        if (key != NULL)
            g_hash_table_insert(index, (void *)key, (void *)member->value);
    }
    return index;
}

/* kustomize puts the patch's items first. */
// NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth
static const Yaml *merge_list(GPtrArray *store, const Yaml *list, const Yaml *patch, const char *field)
{
    Yaml *merged = patch_node_new(store, YAML_LIST, patch);
    g_autoptr(GHashTable) old = index_members(list, field);
    g_autoptr(GHashTable) patched = index_members(patch, field);
    bool is_replaced = false;
    for (guint i = 0; i < yaml_count(patch); i++) {
        const YamlMember *item = yaml_item(patch, i);
        const char *name = yaml_text(item->value, field);
        is_replaced |= name == NULL && yaml_is(item->value, "$patch", "replace");
        if (name != NULL)
            append_member(merged, item,
                          patch_merge(store, g_hash_table_lookup(old, name), item->value, true));
    }
    for (guint i = 0; !is_replaced && i < yaml_count(list); i++) {
        const char *name = yaml_text(yaml_item(list, i)->value, field);
        if (name == NULL || !g_hash_table_contains(patched, name))
            append_member(merged, yaml_item(list, i), yaml_item(list, i)->value);
    }
    return merged;
}

// NOLINTNEXTLINE(misc-no-recursion): the reader bounds the depth
const Yaml *patch_merge(GPtrArray *store, const Yaml *node, const Yaml *patch, bool knows_lists)
{
    if (yaml_is(patch, "$patch", "delete") || (patch->is_unquoted && patch->text[0] == '\0'))
        return NULL;
    if (node == NULL || node->kind != YAML_MAP || patch->kind != YAML_MAP ||
        yaml_is(patch, "$patch", "replace"))
        return patch;
    /* A variable is changed where its value is. Anything else is added to where it was first written. */
    Yaml *merged = patch_node_new(store, YAML_MAP, yaml_member(patch, "value") != NULL ? patch : node);
    g_autoptr(GHashTable) old = index_members(node, NULL);
    g_autoptr(GHashTable) patched = index_members(patch, NULL);
    for (guint i = 0; i < yaml_count(node); i++)
        if (!g_hash_table_contains(patched, yaml_item(node, i)->key))
            append_member(merged, yaml_item(node, i), yaml_item(node, i)->value);
    for (guint i = 0; i < yaml_count(patch); i++) {
        const YamlMember *member = yaml_item(patch, i);
        const Yaml *before = g_hash_table_lookup(old, member->key);
        const char *field =
            knows_lists && member->value->kind == YAML_LIST ? merge_key_of(member->key) : NULL;
        append_member(merged, member,
                      field != NULL
                          ? merge_list(store, before != NULL && before->kind == YAML_LIST ? before : NULL,
                                       member->value, field)
                          : patch_merge(store, before, member->value, knows_lists));
    }
    return merged;
}

/* The index of the member that a step names; the node's count for a new one; -1 for a step that cannot be. */
static int64_t index_of_step(const Yaml *node, const char *step)
{
    int64_t index = yaml_count(node);
    if (node->kind == YAML_LIST)
        return strcmp(step, "-") == 0 || text_to_integer(step, 0, index, &index) ? index : -1;
    for (guint i = 0; i < yaml_count(node); i++)
        index = strcmp(yaml_item(node, i)->key, step) == 0 ? i : index;
    return node->kind == YAML_MAP ? index : -1;
}

// NOLINTNEXTLINE(misc-no-recursion): patch_at bounds the steps
static const Yaml *patch_steps(GPtrArray *store, const Yaml *node, const char **steps, PatchAction action,
                               const Yaml *value)
{
    g_assert(steps[0] != NULL);
    const int64_t index = index_of_step(node, steps[0]);
    const bool is_last = steps[1] == NULL;
    const bool is_there = index >= 0 && index < yaml_count(node);
    const bool may_add = action == PATCH_ADD || (action == PATCH_REPLACE && node->kind == YAML_MAP);
    if (index < 0 || (!is_there && !(is_last && may_add)))
        return NULL;
    const Yaml *inner =
        is_last ? value : patch_steps(store, yaml_item(node, (guint)index)->value, steps + 1, action, value);
    if (!is_last && inner == NULL)
        return NULL;
    Yaml *copy = patch_node_new(store, node->kind,
                                is_last && inner != NULL && strcmp(steps[0], "value") == 0 ? inner : node);
    g_array_append_vals(copy->members, node->members->data, node->members->len);
    if (is_there && !(is_last && action == PATCH_ADD && node->kind == YAML_LIST))
        g_array_remove_index(copy->members, (guint)index);
    if (inner != NULL) {
        const YamlMember member = {node->kind == YAML_MAP ? steps[0] : NULL, inner->line, inner};
        g_array_insert_val(copy->members, (guint)index, member);
    }
    return copy;
}

const Yaml *patch_at(Import *import, GPtrArray *store, const Yaml *node, const char *pointer,
                     PatchAction action, const Yaml *value)
{
    g_assert((value == NULL) == (action == PATCH_REMOVE));
    g_auto(GStrv) steps = g_strsplit(pointer, "/", LIMIT_POINTER_STEPS + 1);
    if (pointer[0] != '/' || g_strv_length(steps) > LIMIT_POINTER_STEPS)
        return NULL;
    const char *kept[LIMIT_POINTER_STEPS] = {0};
    for (int i = 1; steps[i] != NULL; i++) {
        g_autoptr(GString) plain = g_string_new(steps[i]);
        g_string_replace(plain, "~1", "/", 0);
        g_string_replace(plain, "~0", "~", 0);
        kept[i - 1] = import_keep(import, plain->str);
    }
    return patch_steps(store, node, kept, action, value);
}
