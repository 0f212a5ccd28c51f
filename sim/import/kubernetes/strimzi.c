#include "import/kubernetes/strimzi.h"

#include "engine/text.h"
#include "import/containers/candidates.h"
#include "import/containers/topic_sizes.h"
#include "import/core/notes.h"
#include "import/core/state.h"

#include <string.h>

const char *strimzi_topic_name(const Yaml *topic)
{
    const char *name = yaml_text(topic, "spec/topicName");
    return name != NULL ? name : yaml_text(topic, "metadata/name");
}

const char *strimzi_cluster_name(const Yaml *resource)
{
    const Yaml *label = yaml_member(yaml_at(resource, "metadata/labels"), "strimzi.io/cluster");
    return label != NULL ? label->text : NULL;
}

bool strimzi_is_sink(const Yaml *object)
{
    return yaml_is(object, "kind", "KafkaConnector") && (yaml_at(object, "spec/config/topics") != NULL ||
                                                         yaml_at(object, "spec/config/topics.regex") != NULL);
}

/* Without `partitions` a topic has the brokers' num.partitions, which no file here gives. */
static bool read_topic(const Manifest *manifest, const Yaml *topic)
{
    const Origin origin = manifest_origin(manifest->import, topic, "spec/partitions");
    const char *text = yaml_text(topic, "spec/partitions");
    int64_t partitions = 0;
    if (origin.line == 0 || strimzi_topic_name(topic) == NULL)
        return true;
    if (text == NULL || !text_to_integer(text, 1, INT32_MAX, &partitions))
        return refuse_in(manifest->error, &origin, "spec.partitions must be a whole number from 1%s",
                         manifest_template_advice(text));
    topic_size_declare(manifest->import, strimzi_topic_name(topic), (int)partitions, origin);
    return true;
}

static void report_group_settings(Import *import, const Yaml *config)
{
    for (guint i = 0; i < yaml_count(config) && config->kind == YAML_MAP; i++) {
        if (g_str_has_prefix(yaml_item(config, i)->key, "group.")) {
            note_unread_broker(import, yaml_place(yaml_item(config, i)->value));
            return;
        }
    }
}

bool strimzi_read_topics(const Manifest *manifest)
{
    const GPtrArray *objects = manifest->sources->objects;
    for (guint i = 0; i < objects->len; i++) {
        const Yaml *object = objects->pdata[i];
        if (yaml_is(object, "kind", "KafkaTopic") && !read_topic(manifest, object))
            return false;
        if (yaml_is(object, "kind", "Kafka"))
            report_group_settings(manifest->import, yaml_at(object, "spec/kafka/config"));
    }
    return true;
}

/* `leaf` is the key as it stands on the node's line. A node that is absent adds nothing. */
static bool add_as(const Manifest *manifest, GPtrArray *properties, const Yaml *node, const char *key,
                   const char *leaf)
{
    if (node == NULL || node->text == NULL)
        return true;
    if (!properties_add(manifest->import, properties, node->text,
                        (Origin){FORM_SPRING_YAML, node->file->name, node->line, key, NULL}, manifest->error))
        return false;
    ((Property *)properties->pdata[properties->len - 1])->origin.leaf = leaf;
    return true;
}

static bool add_config(const Manifest *manifest, GPtrArray *properties, const Yaml *resource,
                       const char *prefix)
{
    const Yaml *config = yaml_at(resource, "spec/config");
    for (guint i = 0; i < yaml_count(config) && config->kind == YAML_MAP; i++) {
        const YamlMember *member = yaml_item(config, i);
        g_autofree char *key = g_strconcat(prefix, member->key, NULL);
        if (!add_as(manifest, properties, member->value, key, member->key))
            return false;
    }
    return true;
}

static const Yaml *find_cluster(const Manifest *manifest, const Yaml *connector)
{
    const GPtrArray *objects = manifest->sources->objects;
    if (strimzi_cluster_name(connector) != NULL)
        return manifest_find(manifest, "KafkaConnect", "metadata/name", strimzi_cluster_name(connector));
    for (guint i = 0; i < objects->len; i++)
        if (yaml_is(objects->pdata[i], "kind", "KafkaConnect"))
            return objects->pdata[i];
    return NULL;
}

/* Returns whether there is any. */
static bool pass_over_sources(const Manifest *manifest)
{
    const GPtrArray *objects = manifest->sources->objects;
    for (guint i = 0; i < objects->len; i++) {
        if (yaml_is(objects->pdata[i], "kind", "KafkaConnector")) {
            note_pass_over(manifest->import, manifest_origin(manifest->import, objects->pdata[i], "kind"),
                           "this connector names no topics to read, so it is a source, and has no consumer");
            return true;
        }
    }
    return false;
}

/* Strimzi gives every worker a config.storage.topic, and spec.tasksMax wins over a tasks.max in the config.
 */
bool strimzi_read_connect(const Manifest *manifest, const Yaml *connector)
{
    if (connector == NULL && pass_over_sources(manifest))
        return true;
    const Yaml *cluster = find_cluster(manifest, connector);
    if (cluster == NULL && connector != NULL)
        note_add(manifest->import,
                 REMARK("unread-import", manifest_origin(manifest->import, connector, "kind"), NULL),
                 "no file has this connector's KafkaConnect, so any consumer.* settings there are missing");
    g_autoptr(GPtrArray) worker = properties_new();
    g_autoptr(GPtrArray) own = properties_new();
    if (!add_as(manifest, worker, yaml_at(cluster, "kind"), "config.storage.topic", "kind") ||
        !add_config(manifest, worker, cluster, "") ||
        !add_as(manifest, own, yaml_at(connector, "metadata/name"), "name", "name") ||
        !add_as(manifest, own, yaml_at(connector, "spec/class"), "config.connector.class", "class") ||
        !add_config(manifest, own, connector, "config.") ||
        !add_as(manifest, own, yaml_at(connector, "spec/tasksMax"), "config.tasks.max", "tasksMax"))
        return false;
    sources_add_document(manifest->sources->spring, worker);
    sources_add_document(manifest->sources->spring, own);
    return true;
}
