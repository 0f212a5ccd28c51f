/* What a container hands its process. Secrets are never opened. */
#include "import/manifest.h"
#include "import/text.h"

#include <string.h>

static const Yaml *find_config_map(const Manifest *manifest, const char *name)
{
    const GPtrArray *objects = manifest->sources->objects;
    for (guint i = 0; i < objects->len; i++)
        if (yaml_is(objects->pdata[i], "kind", "ConfigMap") &&
            yaml_is(objects->pdata[i], "metadata/name", name))
            return yaml_at(objects->pdata[i], "data");
    return NULL;
}

static bool add(const Manifest *manifest, Form form, const char *name, const char *value, const Yaml *place)
{
    return sheet_add(manifest->import, manifest->sources->environment, value,
                     (Origin){form, place->file->name, place->line, name, NULL}, manifest->error);
}

/* Kubernetes' $(NAME) refers to an earlier variable. */
static const char *with_placeholders(Import *import, const char *text)
{
    if (strnlen(text, LIMIT_VALUE_LENGTH + 1) > LIMIT_VALUE_LENGTH || strstr(text, "$(") == NULL)
        return text;
    g_autofree char *copy = g_strdup(text);
    for (char *open = strstr(copy, "$("); open != NULL; open = strstr(open + 1, "$(")) {
        char *close = open + 2 + strspn(open + 2, TEXT_NAME);
        if (*close == ')') {
            open[1] = '{';
            *close = '}';
        }
    }
    return import_keep(import, copy);
}

/* A Deployment's pod has a new name, uid and address each time. A StatefulSet's keeps only its name. */
static const char *value_of_field(const Manifest *manifest, const char *field)
{
    if (strcmp(field, "metadata.name") == 0 ||
        (yaml_is(manifest->workload, "kind", "Deployment") &&
         (strcmp(field, "metadata.uid") == 0 || strcmp(field, "status.podIP") == 0)))
        return "{pod}";
    if (strstr(field, "apps.kubernetes.io/pod-index") != NULL ||
        strstr(field, "statefulset.kubernetes.io/pod-name") != NULL)
        return "{pod}";
    return strcmp(field, "metadata.namespace") == 0 ? yaml_text(manifest->workload, "metadata/namespace")
                                                    : NULL;
}

static bool read_variable(const Manifest *manifest, const Yaml *variable)
{
    const char *name = yaml_text(variable, "name");
    const char *field = yaml_text(variable, "valueFrom/fieldRef/fieldPath");
    const char *key = yaml_text(variable, "valueFrom/configMapKeyRef/key");
    const char *value = yaml_text(variable, "value");
    if (name == NULL)
        return true;
    if (yaml_at(variable, "valueFrom") == NULL)
        return add(manifest, FORM_MANIFEST_ENVIRONMENT, name,
                   with_placeholders(manifest->import, value != NULL ? value : ""), variable);
    const Yaml *mapped =
        key != NULL
            ? yaml_member(find_config_map(manifest, yaml_text(variable, "valueFrom/configMapKeyRef/name")),
                          key)
            : NULL;
    value = mapped != NULL ? mapped->text : field != NULL ? value_of_field(manifest, field) : NULL;
    return add(manifest, FORM_MANIFEST_ENVIRONMENT, name, value, variable);
}

static bool read_variables_from(const Manifest *manifest, const Yaml *source)
{
    const Yaml *data = find_config_map(manifest, yaml_text(source, "configMapRef/name"));
    const char *prefix = yaml_text(source, "prefix");
    if (data == NULL && yaml_at(source, "configMapRef") != NULL)
        note_add(manifest->import,
                 WARNING("unread-import", manifest_origin(manifest->import, source, "configMapRef"), NULL),
                 "no file has this ConfigMap, so its variables are missing");
    for (guint i = 0; i < yaml_count(data) && data->kind == YAML_MAP; i++) {
        const YamlMember *member = yaml_item(data, i);
        g_autofree char *name = g_strconcat(prefix != NULL ? prefix : "", member->key, NULL);
        if (!add(manifest, FORM_MANIFEST_CONFIG_MAP, name, member->value->text, member->value))
            return false;
    }
    return true;
}

/* The words that begin with `flag`, as in -Dkey=value. */
static bool read_words(const Manifest *manifest, const Yaml *place, const char *text, const char *flag)
{
    if (text == NULL || strnlen(text, LIMIT_VALUE_LENGTH + 1) > LIMIT_VALUE_LENGTH)
        return true;
    g_auto(GStrv) words = g_strsplit_set(with_placeholders(manifest->import, text), " \t\n\"'", -1);
    for (char **word = words; *word != NULL; word++) {
        char *equals = strchr(*word, '=');
        if (!g_str_has_prefix(*word, flag) || equals == NULL)
            continue;
        *equals = '\0';
        if (!add(manifest, FORM_MANIFEST_ARGUMENT, *word + strlen(flag),
                 import_keep(manifest->import, equals + 1), place))
            return false;
    }
    return true;
}

static bool read_arguments(const Manifest *manifest, const char *flag)
{
    for (const char *const *path = (const char *const[]){"command", "args", NULL}; *path != NULL; path++) {
        const Yaml *words = yaml_at(manifest->container, *path);
        for (guint i = 0; i < yaml_count(words); i++)
            if (!read_words(manifest, yaml_item(words, i)->value, yaml_item(words, i)->value->text, flag))
                return false;
    }
    return true;
}

/* Spring puts system properties over variables, and its own arguments over both. */
static bool read_options(const Manifest *manifest)
{
    static const char *const OPTIONS[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", NULL};
    const Yaml *variables = yaml_at(manifest->container, "env");
    for (guint i = 0; i < yaml_count(variables); i++) {
        const Yaml *variable = yaml_item(variables, i)->value;
        const char *name = yaml_text(variable, "name");
        if (name != NULL && g_strv_contains(OPTIONS, name) &&
            !read_words(manifest, variable, yaml_text(variable, "value"), "-D"))
            return false;
    }
    return read_arguments(manifest, "-D") && read_arguments(manifest, "--");
}

static bool is_mounted(const Manifest *manifest, const Yaml *config_map)
{
    const Yaml *volumes = yaml_at(manifest->workload, "spec/template/spec/volumes");
    bool mounts_any = false;
    for (guint i = 0; i < yaml_count(volumes); i++) {
        const char *name = yaml_text(yaml_item(volumes, i)->value, "configMap/name");
        if (yaml_is(config_map, "metadata/name", name))
            return true;
        mounts_any |= name != NULL;
    }
    return !mounts_any;
}

static bool read_files_in(const Manifest *manifest, const Yaml *config_map)
{
    const Yaml *data = yaml_at(config_map, "data");
    for (guint i = 0; i < yaml_count(data) && data->kind == YAML_MAP; i++) {
        const char *name = yaml_item(data, i)->key;
        const Yaml *file = yaml_item(data, i)->value;
        const bool holds_settings =
            g_str_has_prefix(name, "application")
                ? g_str_has_suffix(name, ".yml") || g_str_has_suffix(name, ".yaml") ||
                      g_str_has_suffix(name, ".properties")
                : (strstr(name, "consumer") != NULL || strstr(name, "kafka") != NULL) &&
                      g_str_has_suffix(name, ".properties");
        if (holds_settings && file->text != NULL &&
            !import_add_inner(manifest->import, file->file->name, name, file->text,
                              file->line + file->is_block, manifest->error))
            return false;
    }
    return true;
}

bool manifest_read_environment(const Manifest *manifest)
{
    const Yaml *sources = yaml_at(manifest->container, "envFrom");
    const Yaml *variables = yaml_at(manifest->container, "env");
    for (guint i = 0; i < yaml_count(sources); i++)
        if (!read_variables_from(manifest, yaml_item(sources, i)->value))
            return false;
    for (guint i = 0; i < yaml_count(variables); i++)
        if (!read_variable(manifest, yaml_item(variables, i)->value))
            return false;
    const GPtrArray *objects = manifest->sources->objects;
    for (guint i = 0; i < objects->len; i++)
        if (yaml_is(objects->pdata[i], "kind", "ConfigMap") && is_mounted(manifest, objects->pdata[i]) &&
            !read_files_in(manifest, objects->pdata[i]))
            return false;
    return read_options(manifest);
}
