#include "import/kubernetes/environment.h"

#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/kubernetes/command_line.h"
#include "import/settings/property.h"
#include "import/yaml/tree.h"

#include <string.h>

static const Yaml *find_config_map(const Manifest *manifest, const char *name)
{
    return yaml_at(manifest_config_map(manifest, name), "data");
}

static bool add_variable(const Manifest *manifest, Form form, const char *name, const char *value,
                         const Yaml *place)
{
    /* A template that has not been rendered leaves the value unknown. */
    const bool is_template = value != NULL && strstr(value, "{{") != NULL && strstr(value, "}}") != NULL;
    return properties_add(manifest->import, manifest->sources->environment, is_template ? NULL : value,
                          (Origin){form, place->file->name, place->line, name, NULL}, manifest->error);
}

/* Turns Kubernetes' $(NAME), which refers to an earlier variable, into a placeholder. HOSTNAME is set only
 * inside the container, so Kubernetes leaves a reference to it as it is. */
static const char *references_to_placeholders(Import *import, const Sources *sources, const char *text)
{
    if (strnlen(text, LIMIT_VALUE_LENGTH + 1) > LIMIT_VALUE_LENGTH || strstr(text, "$(") == NULL)
        return text;
    g_autofree char *copy = g_strdup(text);
    for (char *open = strstr(copy, "$("); open != NULL; open = strstr(open + 1, "$(")) {
        char *close = open + 2 + strspn(open + 2, TEXT_NAME);
        if (*close == ')' &&
            (!g_str_has_prefix(open, "$(HOSTNAME)") || sources_variable(sources, "HOSTNAME") != NULL)) {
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
        (!yaml_is(manifest->workload, "kind", "StatefulSet") &&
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
        return add_variable(
            manifest, FORM_MANIFEST_ENVIRONMENT, name,
            references_to_placeholders(manifest->import, manifest->sources, value != NULL ? value : ""),
            variable);
    const Yaml *mapped =
        key != NULL
            ? yaml_member(find_config_map(manifest, yaml_text(variable, "valueFrom/configMapKeyRef/name")),
                          key)
            : NULL;
    value = mapped != NULL ? mapped->text : field != NULL ? value_of_field(manifest, field) : NULL;
    return add_variable(manifest, FORM_MANIFEST_ENVIRONMENT, name, value, variable);
}

static bool read_variables_from(const Manifest *manifest, const Yaml *source)
{
    const Yaml *data = find_config_map(manifest, yaml_text(source, "configMapRef/name"));
    const char *prefix = yaml_text(source, "prefix");
    if (data == NULL && yaml_at(source, "configMapRef") != NULL)
        note_add(manifest->import,
                 WARNING("unread-import", manifest_origin(manifest->import, source, "configMapRef"), NULL),
                 "no file has this ConfigMap, so its variables are missing");
    for (guint i = 0; data != NULL && data->kind == YAML_MAP && i < yaml_count(data); i++) {
        const YamlMember *member = yaml_item(data, i);
        g_autofree char *name = g_strconcat(prefix != NULL ? prefix : "", member->key, NULL);
        const Form form =
            member->value->made_from != FORM_ASSUMED ? member->value->made_from : FORM_MANIFEST_CONFIG_MAP;
        if (!add_variable(manifest, form, name, member->value->text, member->value))
            return false;
    }
    return true;
}

static bool read_container_command(const Manifest *manifest)
{
    for (const char *const *path = (const char *const[]){"command", "args", NULL}; *path != NULL; path++) {
        const Yaml *words = yaml_at(manifest->container, *path);
        for (guint i = 0; i < yaml_count(words); i++) {
            const Yaml *word = yaml_item(words, i)->value;
            if (word->text != NULL &&
                !command_line_add(manifest->import, manifest->sources,
                                  references_to_placeholders(manifest->import, manifest->sources, word->text),
                                  yaml_place(word), manifest->error))
                return false;
        }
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
    if (!read_container_command(manifest))
        return false;
    /* A StatefulSet gives each pod its own name as its host name, whatever the template says. */
    const Yaml *hostname = yaml_at(manifest->pod_owner, POD "hostname");
    return hostname == NULL || yaml_is(manifest->workload, "kind", "StatefulSet") ||
           sources_variable(manifest->sources, "HOSTNAME") != NULL ||
           add_variable(manifest, FORM_MANIFEST_ENVIRONMENT, "HOSTNAME", hostname->text, hostname);
}
