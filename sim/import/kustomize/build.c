#include "import/kustomize/build.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/containers/named_files.h"
#include "import/core/notes.h"
#include "import/import.h"
#include "import/kustomize/patch.h"
#include "import/yaml/read.h"

#include <string.h>

enum { LIMIT_KUSTOMIZE_DEPTH = 20, LIMIT_KUSTOMIZE_FILES = 2000, LIMIT_KUSTOMIZE_STEPS = 5000000 };

enum { STEPS_OF_MATCH = 10 };

typedef struct KustomizeBuild {
    Import *import;
    GPtrArray *store;
    GPtrArray *paths; /* gets each file that is opened; may be NULL */
    int files;
    int64_t steps; /* about one for each node that is looked at or copied */
    GError **error;
} KustomizeBuild;

typedef struct BuiltObject {
    const Yaml *node; /* NULL once a patch has deleted it */
    const char *name; /* with the prefixes and suffixes that it has got so far */
    int64_t size;     /* it has at most so many nodes */
} BuiltObject;

/* A named file is none of the import's own, so the store of nodes owns it, behind a node of no use. */
typedef struct NamedFile {
    Yaml node;
    InputFile file;
} NamedFile;

bool is_kustomization(const char *path)
{
    const char *name = text_last_part(path, '/');
    return strcmp(name, "kustomization.yaml") == 0 || strcmp(name, "kustomization.yml") == 0;
}

static void warn_unapplied(const KustomizeBuild *build, const Yaml *node, const char *text)
{
    note_add(build->import, WARNING("unapplied-kustomize", origin_at(node->file, node->line), NULL), "%s",
             text);
}

/* Counts work, and refuses past the limit. */
static bool spend_steps(KustomizeBuild *build, const Yaml *node, int64_t steps)
{
    build->steps += steps;
    return build->steps <= LIMIT_KUSTOMIZE_STEPS ||
           refuse(build->error, "%s: its patches take more steps than the limit of %d", node->file->name,
                  LIMIT_KUSTOMIZE_STEPS);
}

static const InputFile *keep_file(const KustomizeBuild *build, const char *name, const char *text)
{
    NamedFile *named = g_new0(NamedFile, 1);
    name = import_keep(build->import, name);
    named->file = (InputFile){name, name, (char *)import_keep(build->import, text), FORM_MANIFEST};
    g_ptr_array_add(build->store, named);
    return &named->file;
}

/* Returns a new path for `name` as seen from the file, without "." and with ".." only at its start. */
static char *path_from(const InputFile *file, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(file->name);
    g_autofree char *joined = g_build_filename(folder, name, NULL);
    g_auto(GStrv) steps = g_strsplit(joined, "/", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **step = steps; *step != NULL; step++) {
        if (strcmp(*step, "..") == 0 && kept->len > 0 &&
            !text_matches("^(\\.\\.)?$", kept->pdata[kept->len - 1]))
            g_ptr_array_remove_index(kept, kept->len - 1);
        else if (strcmp(*step, ".") != 0 && (**step != '\0' || step == steps))
            g_ptr_array_add(kept, *step);
    }
    g_ptr_array_add(kept, NULL);
    return g_strjoinv("/", (char **)kept->pdata);
}

/* Opens the file `name`, or the kustomization of that folder. If there is none, it warns at `node` and leaves
 * `file` NULL. */
static bool open_named(KustomizeBuild *build, const Yaml *node, const char *name, const InputFile **file)
{
    static const char *const ENDINGS[] = {"", "/kustomization.yaml", "/kustomization.yml"};
    *file = NULL;
    if (++build->files > LIMIT_KUSTOMIZE_FILES)
        return refuse(build->error, "%s: the kustomizations name more files than the limit of %d",
                      node->file->name, LIMIT_KUSTOMIZE_FILES);
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS) && name != NULL; i++) {
        g_autofree char *whole = g_strconcat(name, ENDINGS[i], NULL);
        g_autofree char *path = path_from(node->file, whole);
        g_autofree char *text = NULL;
        if (!named_file_read(build->import, path, &text, build->error))
            return false;
        if (text == NULL)
            continue;
        if (build->paths != NULL)
            g_ptr_array_add(build->paths, g_strdup(path));
        *file = keep_file(build, path, text);
        return files_count(build->import, path, FORM_SPRING_YAML, strlen(text), build->error);
    }
    warn_unapplied(build, node, "what this line names is left out, as it is remote or missing");
    return true;
}

static void add_object(GArray *objects, const Yaml *node)
{
    const BuiltObject object = {node, yaml_text(node, "metadata/name"), node->size};
    if (yaml_text(node, "kind") != NULL && object.name != NULL)
        g_array_append_val(objects, object);
}

static bool build_layer(KustomizeBuild *build, const InputFile *file, GArray *objects, int depth);

/* A component works on the objects that are there, and any other kustomization on its own alone. */
// NOLINTNEXTLINE(misc-no-recursion): build_layer bounds the depth
static bool add_resources(KustomizeBuild *build, const Yaml *root, const char *key, GArray *objects,
                          int depth)
{
    const Yaml *list = yaml_at(root, key);
    for (guint i = 0; i < yaml_count(list); i++) {
        const Yaml *item = yaml_item(list, i)->value;
        const InputFile *file = NULL;
        g_autoptr(GPtrArray) roots = g_ptr_array_new();
        g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(BuiltObject));
        if (!open_named(build, item, item->text, &file))
            return false;
        if (file != NULL &&
            !(is_kustomization(file->name)
                  ? build_layer(build, file, strcmp(key, "components") == 0 ? objects : own, depth + 1)
                  : yaml_read(build->import, file, build->store, roots, build->error)))
            return false;
        g_array_append_vals(objects, own->data, own->len);
        for (guint j = 0; j < roots->len; j++) {
            const Yaml *items = yaml_at(roots->pdata[j], "items");
            add_object(objects, roots->pdata[j]);
            for (guint k = 0; k < yaml_count(items); k++)
                add_object(objects, yaml_item(items, k)->value);
        }
    }
    return true;
}

static Yaml *put_member(const KustomizeBuild *build, Yaml *map, const char *key, YamlKind kind,
                        const Yaml *like)
{
    Yaml *node = patch_node_new(build->store, kind, like);
    const YamlMember member = {import_keep(build->import, key), like->line, node};
    g_array_append_val(map->members, member);
    return node;
}

/* Takes KEY=VALUE. kustomize strips the quotes of a literal, and not those of a line in a file. */
static void put_assignment(const KustomizeBuild *build, Yaml *data, const char *text, const Yaml *like,
                           bool is_literal)
{
    g_auto(GStrv) parts = g_strsplit(text + strspn(text, " \t"), "=", 2);
    if (parts[0] == NULL || parts[1] == NULL || parts[0][0] == '#')
        return;
    const int length = (int)strlen(parts[1]);
    const int quotes =
        is_literal && length > 1 && strchr("\"'", parts[1][0]) != NULL && parts[1][length - 1] == parts[1][0];
    Yaml *value = put_member(build, data, parts[0], YAML_TEXT, like);
    value->made_from = is_literal ? FORM_GENERATOR_LITERAL : FORM_GENERATOR_LINE;
    value->text = import_format(build->import, "%.*s", length - 2 * quotes, parts[1] + quotes);
}

static bool fill_config_map(KustomizeBuild *build, const Yaml *generator, Yaml *data)
{
    const Yaml *envs = yaml_at(generator, "envs");
    const Yaml *literals = yaml_at(generator, "literals");
    const Yaml *files = yaml_at(generator, "files");
    const InputFile *file = NULL;
    for (guint i = 0; i < yaml_count(envs); i++) {
        if (!open_named(build, yaml_item(envs, i)->value, yaml_item(envs, i)->value->text, &file))
            return false;
        g_autofree char *text = g_strdup(file != NULL ? file->text : "");
        for (Lines lines = {.rest = text}; lines_next(&lines);) {
            if (!spend_steps(build, generator, STEPS_OF_MATCH))
                return false;
            put_assignment(build, data, lines.line, &(Yaml){.file = file, .line = lines.number}, false);
        }
    }
    for (guint i = 0; i < yaml_count(literals); i++)
        if (yaml_item(literals, i)->value->text != NULL)
            put_assignment(build, data, yaml_item(literals, i)->value->text, yaml_item(literals, i)->value,
                           true);
    for (guint i = 0; i < yaml_count(files); i++) {
        const Yaml *item = yaml_item(files, i)->value;
        const char *written = item->text != NULL ? item->text : "";
        const char *path = text_last_part(written, '=');
        g_autofree char *key =
            path > written ? g_strndup(written, strcspn(written, "=")) : g_path_get_basename(path);
        /* Anything else may be large or binary, and holds no settings. */
        if (!text_matches("\\.(ya?ml|properties|conf|json|toml)$", key))
            continue;
        if (!open_named(build, item, path, &file))
            return false;
        if (file != NULL)
            put_member(build, data, key, YAML_TEXT, &(Yaml){.file = file, .line = 1})->text = file->text;
    }
    return true;
}

static bool has_name(const BuiltObject *object, const char *name)
{
    return g_strcmp0(object->name, name) == 0 || yaml_is(object->node, "metadata/name", name);
}

static bool generate_config_map(KustomizeBuild *build, const Yaml *generator, GArray *objects)
{
    const char *name = yaml_text(generator, "name");
    Yaml *made = patch_node_new(build->store, YAML_MAP, generator);
    put_member(build, made, "kind", YAML_TEXT, generator)->text = "ConfigMap";
    put_member(build, put_member(build, made, "metadata", YAML_MAP, generator), "name", YAML_TEXT, generator)
        ->text = name != NULL ? name : "";
    if (!fill_config_map(build, generator, put_member(build, made, "data", YAML_MAP, generator)) ||
        !spend_steps(build, generator, (int64_t)objects->len * STEPS_OF_MATCH))
        return false;
    for (guint i = 0; i < objects->len; i++) {
        BuiltObject *object = &g_array_index(objects, BuiltObject, i);
        if (yaml_is(object->node, "kind", "ConfigMap") && has_name(object, name)) {
            const guint size = yaml_count(yaml_at(object->node, "data"));
            object->node = yaml_is(generator, "behavior", "merge")
                               ? patch_merge(build->store, object->node, made, false)
                               : made;
            return spend_steps(build, generator, size);
        }
    }
    made->size += (int)yaml_count(yaml_at(made, "data"));
    add_object(objects, made);
    return true;
}

/* A selector holds if each of its terms, KEY=VALUE, KEY!=VALUE or KEY, does. */
static bool selects(const char *selector, const Yaml *labels)
{
    g_auto(GStrv) terms = g_strsplit(selector != NULL ? selector : "", ",", 20);
    bool holds = true;
    for (char **term = terms; *term != NULL; term++) {
        g_autofree char *key = g_strstrip(g_strndup(*term, strcspn(*term, "!=")));
        const Yaml *label = yaml_member(labels, key);
        g_autofree char *wanted = g_strstrip(g_strdup(text_last_part(*term, '=')));
        const bool is_equal =
            label != NULL && (strchr(*term, '=') == NULL || g_strcmp0(label->text, wanted) == 0);
        holds &= is_equal != (strstr(*term, "!=") != NULL);
    }
    return holds;
}

/* A target's kind and name are regular expressions, which must match the whole. */
static bool matches_whole(const char *pattern, const char *text)
{
    if (pattern == NULL || text == NULL || text_consists_of(pattern, TEXT_LETTERS G_CSET_DIGITS "-"))
        return pattern == NULL || g_strcmp0(pattern, text) == 0;
    g_autofree char *whole = g_strdup_printf("(*LIMIT_MATCH=1000)^(?:%.200s)$", pattern);
    return text_matches(whole, text);
}

static bool is_target(const BuiltObject *object, const Yaml *target, const Yaml *patch)
{
    const Yaml *node = object->node;
    if (node == NULL || target == NULL)
        return yaml_is(node, "kind", yaml_text(patch, "kind")) &&
               has_name(object, yaml_text(patch, "metadata/name"));
    const char *name = yaml_text(target, "name");
    return matches_whole(yaml_text(target, "kind"), yaml_text(node, "kind")) &&
           (matches_whole(name, object->name) || matches_whole(name, yaml_text(node, "metadata/name"))) &&
           selects(yaml_text(target, "labelSelector"), yaml_at(node, "metadata/labels")) &&
           selects(yaml_text(target, "annotationSelector"), yaml_at(node, "metadata/annotations"));
}

static const Yaml *apply_operations(const KustomizeBuild *build, const Yaml *node, const Yaml *operations)
{
    for (guint i = 0; i < yaml_count(operations); i++) {
        const Yaml *operation = yaml_item(operations, i)->value;
        const char *pointer = yaml_text(operation, "path");
        const Yaml *value = yaml_member(operation, "value");
        const Yaml *patched = NULL;
        if (yaml_is(operation, "op", "test"))
            continue;
        if (pointer != NULL && yaml_is(operation, "op", "remove"))
            patched = patch_at(build->import, build->store, node, pointer, PATCH_REMOVE, NULL);
        else if (pointer != NULL && value != NULL &&
                 (yaml_is(operation, "op", "add") || yaml_is(operation, "op", "replace")))
            patched = patch_at(build->import, build->store, node, pointer,
                               yaml_is(operation, "op", "add") ? PATCH_ADD : PATCH_REPLACE, value);
        if (patched == NULL)
            warn_unapplied(
                build, operation,
                "this operation is left out: it is no add, replace or remove, or its path leads nowhere");
        node = patched != NULL ? patched : node;
    }
    return node;
}

/* A merge never renames its target. */
static const Yaml *apply_merge(const KustomizeBuild *build, const Yaml *node, const Yaml *patch)
{
    const bool knows_lists = yaml_is(node, "apiVersion", "apps/v1") || yaml_is(node, "apiVersion", "v1");
    const Yaml *name = yaml_at(node, "metadata/name");
    const Yaml *merged = patch_merge(build->store, node, patch, knows_lists);
    const Yaml *named = merged != NULL && name != NULL ? patch_at(build->import, build->store, merged,
                                                                  "/metadata/name", PATCH_REPLACE, name)
                                                       : NULL;
    return named != NULL ? named : merged;
}

static bool apply_patch(KustomizeBuild *build, const Yaml *patch, const Yaml *target, GArray *objects)
{
    bool is_applied = patch->kind == YAML_TEXT;
    for (guint i = 0; i < objects->len && patch->kind != YAML_TEXT; i++) {
        BuiltObject *object = &g_array_index(objects, BuiltObject, i);
        const bool is_hit = is_target(object, target, patch);
        const int64_t copies = !is_hit ? 0 : patch->kind == YAML_LIST ? yaml_count(patch) : 1;
        object->size += is_hit ? patch->size : 0;
        if (!spend_steps(build, patch, STEPS_OF_MATCH + copies * object->size))
            return false;
        if (is_hit)
            object->node = patch->kind == YAML_LIST ? apply_operations(build, object->node, patch)
                                                    : apply_merge(build, object->node, patch);
        is_applied |= is_hit;
    }
    /* Labels that a kustomization adds are not applied here, so a selector may miss what kustomize finds. */
    if (!is_applied && (target == NULL || yaml_at(target, "labelSelector") != NULL))
        warn_unapplied(build, patch, "this patch is left out, as its target is not found");
    return true;
}

/* An item is a path or a patch, by itself or under `path` or `patch`. */
static bool apply_patches(KustomizeBuild *build, const Yaml *list, GArray *objects)
{
    for (guint i = 0; i < yaml_count(list); i++) {
        const Yaml *item = yaml_item(list, i)->value;
        const Yaml *written =
            item->text != NULL && strchr(item->text, '\n') != NULL ? item : yaml_at(item, "patch");
        const InputFile *file = NULL;
        if (written != NULL && written->text != NULL) {
            /* Empty lines before the text give its lines the numbers that they have in the outer file. */
            g_autofree char *padding = g_strnfill((size_t)written->line - (written->is_block ? 0 : 1), '\n');
            g_autofree char *text = g_strconcat(padding, written->text, NULL);
            if (!files_count(build->import, item->file->name, FORM_SPRING_YAML, strlen(text), build->error))
                return false;
            file = keep_file(build, item->file->name, text);
        } else if (!open_named(build, item, item->text != NULL ? item->text : yaml_text(item, "path"),
                               &file)) {
            return false;
        }
        g_autoptr(GPtrArray) roots = g_ptr_array_new();
        if (file != NULL && !yaml_read(build->import, file, build->store, roots, build->error))
            return false;
        for (guint j = 0; j < roots->len; j++)
            if (!apply_patch(build, roots->pdata[j], yaml_at(item, "target"), objects))
                return false;
    }
    return true;
}

static bool set_replicas(KustomizeBuild *build, const Yaml *list, GArray *objects)
{
    for (guint i = 0; i < yaml_count(list); i++) {
        const Yaml *count = yaml_at(yaml_item(list, i)->value, "count");
        if (!spend_steps(build, list, (int64_t)objects->len * STEPS_OF_MATCH))
            return false;
        for (guint j = 0; count != NULL && j < objects->len; j++) {
            BuiltObject *object = &g_array_index(objects, BuiltObject, j);
            if (yaml_at(object->node, "spec/template") != NULL &&
                has_name(object, yaml_text(yaml_item(list, i)->value, "name")))
                object->node = patch_at(build->import, build->store, object->node, "/spec/replicas",
                                        PATCH_REPLACE, count);
        }
    }
    return true;
}

static void rename_objects(const KustomizeBuild *build, const Yaml *root, GArray *objects)
{
    const char *prefix = yaml_text(root, "namePrefix");
    const char *suffix = yaml_text(root, "nameSuffix");
    for (guint i = 0; i < objects->len && (prefix != NULL || suffix != NULL); i++) {
        BuiltObject *object = &g_array_index(objects, BuiltObject, i);
        object->name = import_format(build->import, "%.63s%.253s%.63s", prefix != NULL ? prefix : "",
                                     object->name, suffix != NULL ? suffix : "");
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded here
static bool build_layer(KustomizeBuild *build, const InputFile *file, GArray *objects, int depth)
{
    static const char *const UNAPPLIED[] = {"helmCharts", "replacements", "transformers", "generators",
                                            "vars"};
    if (depth > LIMIT_KUSTOMIZE_DEPTH)
        return refuse(build->error, "%s: the kustomizations include each other, or nest past the limit of %d",
                      file->name, LIMIT_KUSTOMIZE_DEPTH);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    if (!yaml_read(build->import, file, build->store, roots, build->error))
        return false;
    const Yaml *root = roots->len > 0 ? roots->pdata[0] : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(UNAPPLIED); i++)
        if (yaml_count(yaml_at(root, UNAPPLIED[i])) > 0)
            warn_unapplied(build, yaml_at(root, UNAPPLIED[i]),
                           import_format(build->import, "kustomize's %s are left out", UNAPPLIED[i]));
    if (!add_resources(build, root, "resources", objects, depth) ||
        !add_resources(build, root, "bases", objects, depth))
        return false;
    const Yaml *generators = yaml_at(root, "configMapGenerator");
    for (guint i = 0; i < yaml_count(generators); i++)
        if (!generate_config_map(build, yaml_item(generators, i)->value, objects))
            return false;
    if (!add_resources(build, root, "components", objects, depth) ||
        !apply_patches(build, yaml_at(root, "patchesStrategicMerge"), objects) ||
        !apply_patches(build, yaml_at(root, "patches"), objects))
        return false;
    rename_objects(build, root, objects);
    return apply_patches(build, yaml_at(root, "patchesJson6902"), objects) &&
           set_replicas(build, yaml_at(root, "replicas"), objects);
}

bool kustomize_build(Import *import, const InputFile *file, GPtrArray *store, GPtrArray *objects,
                     GError **error)
{
    KustomizeBuild build = {.import = import, .store = store, .error = error};
    g_autoptr(GArray) built = g_array_new(FALSE, FALSE, sizeof(BuiltObject));
    if (!build_layer(&build, file, built, 0))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < built->len; i++) {
        const Yaml *node = g_array_index(built, BuiltObject, i).node;
        const char *name = yaml_text(node, "metadata/name");
        if (yaml_text(node, "kind") == NULL || name == NULL)
            continue;
        if (g_hash_table_add(seen, (void *)import_format(import, "%s/%s", yaml_text(node, "kind"), name)))
            g_ptr_array_add(objects, (void *)node);
        else if (yaml_at(node, "spec/template") != NULL)
            warn_unapplied(
                &build, node,
                "this workload is included twice, and only the first is read; check each overlay by itself");
    }
    return true;
}

GPtrArray *kustomization_parts(const char *name, const char *text, size_t length, const char *tree)
{
    const ImportOptions options = {.tree = tree};
    g_autoptr(Import) import = import_new(&options);
    g_autoptr(GPtrArray) store = yaml_store_new();
    g_autoptr(GArray) built = g_array_new(FALSE, FALSE, sizeof(BuiltObject));
    KustomizeBuild build = {
        .import = import, .store = store, .paths = g_ptr_array_new_with_free_func(g_free)};
    build_layer(&build, files_add(import, name, name, text_clean(text, length), FORM_MANIFEST), built, 0);
    return build.paths;
}
