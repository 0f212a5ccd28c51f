#include "scenario/json/node.h"

#include "kafka/family.h"
#include "scenario/scenario_limits.h"

#include <string.h>

Node node_member(const Node *object, const char *key)
{
    const cJSON *json = cJSON_IsObject(object->json) ? json_given(object->json, key) : NULL;
    return (Node){.reader = object->reader, .json = json, .parent = object, .key = key};
}

bool node_next(const Node *container, Node *child)
{
    if (!node_present(container))
        return false;
    const cJSON *json = child->json != NULL ? child->json->next : container->json->child;
    if (json == NULL)
        return false;
    *child = (Node){.reader = container->reader,
                    .json = json,
                    .parent = container,
                    .key = cJSON_IsObject(container->json) ? json->string : NULL,
                    .index = child->json != NULL ? child->index + 1 : 0};
    return true;
}

/* The root, and a NULL `node`, have no path. */
static char *path_of_node(const Node *node)
{
    if (node == NULL || node->parent == NULL)
        return NULL;
    GString *path = g_string_new("");
    for (const char *separator = ""; node->parent != NULL; node = node->parent, separator = "/") {
        g_autofree char *step = node->key != NULL ? g_strdup_printf("%.100s%s", node->key, separator)
                                                  : g_strdup_printf("%d%s", node->index, separator);
        g_string_prepend(path, step);
    }
    return g_string_free(path, FALSE);
}

/* `failure` has the kind, the cause and any hint; its paths are filled in here. */
static void fail_at_node(const Node *node, Failure failure, Remedy remedy)
{
    if (node_failed(node))
        return;
    g_autofree char *path = path_of_node(node);
    g_autofree char *rival = path_of_node(remedy.rival);
    g_autofree char *setting = path_of_node(remedy.setting);
    failure.path = path;
    failure.rival = rival;
    failure.setting = setting;
    failure.remedy = remedy.value;
    refuse_with(&node->reader->error, &failure);
}

/* A remedy that names a setting makes it a rejection by Kafka. */
G_GNUC_PRINTF(4, 0)
static void fail_formatted(const Node *node, Remedy remedy, const char *hint, const char *format,
                           va_list arguments)
{
    const FailureKind kind = remedy.setting == NULL ? FAILURE_INVALID
                             : remedy.by_broker     ? FAILURE_BROKER_REJECTS
                                                    : FAILURE_CLIENT_REJECTS;
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    fail_at_node(node, (Failure){.kind = kind, .cause = cause, .hint = hint}, remedy);
}

void node_refuse(const Node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_formatted(node, (Remedy){0}, NULL, format, arguments);
    va_end(arguments);
}

void node_refuse_clash(const Node *node, const Node *rival, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_formatted(node, (Remedy){.rival = rival}, NULL, format, arguments);
    va_end(arguments);
}

void node_reject(const Node *node, Remedy remedy, const char *format, ...)
{
    g_assert(remedy.setting != NULL);
    va_list arguments;
    va_start(arguments, format);
    fail_formatted(node, remedy, NULL, format, arguments);
    va_end(arguments);
}

void node_reject_with_hint(const Node *node, Remedy remedy, const char *hint, const char *format, ...)
{
    g_assert(remedy.setting != NULL);
    va_list arguments;
    va_start(arguments, format);
    fail_formatted(node, remedy, hint, format, arguments);
    va_end(arguments);
}

void node_adopt_rejection(const Node *node, Remedy remedy, GError **error)
{
    if (*error != NULL)
        node_reject(node, remedy, "%s", (*error)->message);
    g_clear_error(error);
}

void node_warn(const Node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path = path_of_node(node);
    g_ptr_array_add(node->reader->scenario->warnings,
                    failure_describe(&(Failure){.cause = cause, .path = path}));
}

void node_adopt(const Node *node, GError **error)
{
    if (*error != NULL)
        fail_at_node(node,
                     (Failure){.kind = failure_is(*error, FAILURE_UNKNOWN_NAME) ? FAILURE_UNKNOWN_NAME
                                                                                : FAILURE_INVALID,
                               .cause = (*error)->message},
                     (Remedy){0});
    g_clear_error(error);
}

void node_refuse_unknown(const Node *node, const char *kind, const Nearest *nearest)
{
    GError *error = NULL;
    refuse_unknown(&error, kind, nearest);
    node_adopt(node, &error);
}

void node_require(const Node *object, const char *key)
{
    if (node_member(object, key).json == NULL)
        node_refuse(object, "\"%s\" is missing", key);
}

bool node_is_object(const Node *node, const Field *fields)
{
    if (node_present(node) && !cJSON_IsObject(node->json))
        node_refuse(node, "expected an object, in braces");
    for (Node member = {0}; fields != NULL && node_next(node, &member);) {
        if (fields_have(fields, member.key))
            continue;
        Nearest nearest = {.typed = member.key};
        fields_offer(fields, &nearest);
        if (fields_key_means_threads(member.key) && fields_have(fields, "threads"))
            node_refuse(&member, "write this as the entry's \"threads\"");
        if (family_with_setting(member.key, NULL) != NULL || framework_find_setting(member.key) != NULL ||
            settings_find(&BROKER_SETTINGS, member.key) != NULL)
            node_refuse(&member, "unknown key; a Kafka setting goes under \"config\"");
        node_refuse_unknown(&member, "key", &nearest);
    }
    for (const Field *field = fields; field != NULL && field->key != NULL && node_present(node); field++)
        if (field->required)
            node_require(node, field->key);
    return node_present(node);
}

bool node_is_array(const Node *node)
{
    if (node_present(node) && !cJSON_IsArray(node->json))
        node_refuse(node, "expected a list, in square brackets");
    return node_present(node);
}

void node_check_name(const Node *node)
{
    size_t length = strlen(node->key);
    if (length == 0 || length > LIMIT_NAME_LENGTH ||
        strspn(node->key, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-") < length)
        node_refuse(node, "a name is 1 to %d letters, digits, dots, underscores or hyphens",
                    LIMIT_NAME_LENGTH);
}
