#include "import/kubernetes/manifest.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "scenario/json/json.h"

#include <string.h>

Origin manifest_origin(Import *import, const Yaml *object, const char *path)
{
    const Yaml *node = yaml_at(object, path);
    Origin origin = {.form = FORM_MANIFEST, .file = object->file->name};
    if (node == NULL)
        return origin;
    g_autofree char *dotted = g_strdelimit(g_strdup(path), "/", '.');
    origin.line = node->line;
    origin.key = import_keep(import, dotted);
    origin.leaf = text_last_part(origin.key, '.');
    return origin;
}

void manifest_set_home(Import *import, const Yaml *object, const char *path, const char *key,
                       FieldSpelling spelling)
{
    Origin origin = manifest_origin(import, object, path);
    g_autofree char *dotted = g_strdelimit(g_strdup(path), "/", '.');
    origin.line = origin.line > 0 ? origin.line : yaml_nearest_line(object, path);
    field_home_set(import, key, (FieldHome){origin, import_keep(import, dotted), .spelling = spelling});
}

void manifest_set_advice(Import *import, Origin origin, const char *key, const char *advice)
{
    field_home_set(import, key, (FieldHome){.origin = origin, .advice = advice});
}

const char *manifest_template_advice(const char *value)
{
    return value != NULL && (strchr(value, '{') != NULL || value[0] == '$') ? "; render the template first"
                                                                            : "";
}

bool manifest_take(const Manifest *manifest, const Yaml *object, const ManifestField *field)
{
    const Origin origin = manifest_origin(manifest->import, object, field->path);
    const char *written = origin.line > 0 ? yaml_text(object, field->path) : field->fallback;
    manifest_set_home(manifest->import, object, field->path, field->key,
                      field->type == MANIFEST_SECONDS        ? SPELT_IN_SECONDS
                      : field->type == MANIFEST_QUOTED_COUNT ? SPELT_QUOTED
                                                             : SPELT_AS_IS);
    if (origin.line == 0 && written == NULL)
        return true;
    g_autofree char *text = g_strstrip(g_strdup(written != NULL ? written : ""));
    const bool is_share = field->type == MANIFEST_PODS && g_str_has_suffix(text, "%");
    if (is_share)
        text[strlen(text) - 1] = '\0';
    int64_t number = 0;
    if (!text_to_integer(text, field->least, INT32_MAX, &number))
        return refuse_in(manifest->error, &origin, "%s must be a whole number from %d%s%s", origin.key,
                         (int)field->least, field->type == MANIFEST_PODS ? ", or a percentage" : "",
                         manifest_template_advice(text));
    cJSON *value = is_share
                       ? cJSON_CreateString(import_format(manifest->import, "%d%%", (int)MIN(number, 100)))
                   : field->type == MANIFEST_SECONDS
                       ? cJSON_CreateString(import_format(manifest->import, "%ds", (int)number))
                       : cJSON_CreateNumber((double)number);
    fact_state(manifest->import, field->key, value, origin,
               origin.line > 0 ? TRUST_CONFIGURED : TRUST_IMPLIED);
    return true;
}

void manifest_warn_unmodelled(Import *import, const Yaml *object, const char *path, const char *unmodelled)
{
    const Origin origin = manifest_origin(import, object, path);
    if (origin.line > 0 && !yaml_is(object, path, "false"))
        note_add(import, WARNING("not-modelled", origin, NULL), "%s: " IMPORT_NOT_MODELLED "%s", origin.key,
                 unmodelled);
}

bool manifest_take_word(const Manifest *manifest, const Yaml *object, const char *path, const char *key,
                        const char *const *words)
{
    const Origin origin = manifest_origin(manifest->import, object, path);
    const char *written = yaml_text(object, path);
    if (origin.line == 0)
        return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    if (written == NULL || !g_strv_contains(words, written))
        return refuse_in(manifest->error, &origin, "%s must be one of %s", origin.key, choices);
    g_autofree char *word = g_ascii_strdown(written, -1);
    fact_state(manifest->import, key, cJSON_CreateString(word), origin, TRUST_CONFIGURED);
    return true;
}

/* An object that names no namespace goes into whichever it is applied to. */
static bool may_share_namespace(const Yaml *object, const Yaml *other)
{
    const char *namespace = yaml_text(other, "metadata/namespace");
    return namespace == NULL || yaml_at(object, "metadata/namespace") == NULL ||
           yaml_is(object, "metadata/namespace", namespace);
}

const Yaml *manifest_find(const Manifest *manifest, const char *kind, const char *path, const char *name)
{
    const GPtrArray *objects = manifest->sources->objects;
    for (guint i = objects->len; i > 0 && name != NULL; i--) {
        const Yaml *object = objects->pdata[i - 1];
        if (yaml_is(object, "kind", kind) && yaml_is(object, path, name) &&
            may_share_namespace(object, manifest->workload))
            return object;
    }
    return NULL;
}

const Yaml *manifest_scaler(const Manifest *manifest, const char *kind, const Yaml *workload)
{
    const GPtrArray *objects = manifest->sources->objects;
    const char *target = yaml_text(workload, "metadata/name");
    for (guint i = 0; i < objects->len; i++) {
        const Yaml *object = objects->pdata[i];
        if (yaml_is(object, "kind", kind) && may_share_namespace(object, workload) &&
            (target == NULL || yaml_is(object, "spec/scaleTargetRef/name", target) ||
             yaml_is(object, "spec/scaleTargetRef/deploymentName", target)))
            return object;
    }
    return NULL;
}
