#include "import/kubernetes/keda.h"

#include "import/core/facts.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/topics.h"
#include "import/core/types.h"
#include "import/kubernetes/autoscaler.h"
#include "import/settings/placeholders.h"
#include "import/settings/property.h"
#include "import/settings/setting.h"
#include "import/settings/sources.h"
#include "scenario/json/json.h"
#include "scenario/secrets.h"

#include <string.h>

static const ManifestField OF_OBJECT[] = {
    {"spec/minReplicaCount", "autoscale/min", MANIFEST_COUNT, 0, "0"},
    {"spec/maxReplicaCount", "autoscale/max", MANIFEST_COUNT, 1, "100"},
    {"spec/pollingInterval", "autoscale/polling", MANIFEST_SECONDS, 1, NULL},
    {"spec/cooldownPeriod", "autoscale/cooldown", MANIFEST_SECONDS, 0, NULL},
};

static bool is_kafka_trigger(const Yaml *trigger)
{
    return yaml_is(trigger, "type", "kafka") || yaml_is(trigger, "type", "apache-kafka");
}

const Yaml *keda_kafka_trigger(const Yaml *scaler)
{
    const Yaml *triggers = yaml_at(scaler, "spec/triggers");
    for (guint i = 0; i < yaml_count(triggers); i++)
        if (is_kafka_trigger(yaml_item(triggers, i)->value))
            return yaml_item(triggers, i)->value;
    return NULL;
}

/* Reads a trigger's field, which is written out or names a variable of the container. NULL if it is not
 * known. */
static const char *read_name(const Manifest *manifest, const Yaml *trigger, const char *path, Origin *origin)
{
    g_autofree char *indirect = g_strconcat(path, "FromEnv", NULL);
    const char *variable = yaml_text(trigger, indirect);
    const char *name = yaml_text(trigger, path);
    *origin = manifest_origin(manifest->import, trigger, name != NULL ? path : indirect);
    const Property *property = name == NULL && variable != NULL && !key_is_secret(variable)
                                   ? sources_variable(manifest->sources, variable)
                                   : NULL;
    return property != NULL ? property->value : name;
}

static bool read_topics(const Manifest *manifest, const Yaml *trigger, const char *key)
{
    Origin origin;
    const char *list = read_name(manifest, trigger, "metadata/topic", &origin);
    if (list == NULL && origin.line > 0)
        note_add(manifest->import, WARNING("unresolved-placeholder", origin, NULL),
                 "no file gives the trigger's topic, so here it counts the lag of all topics");
    g_auto(GStrv) topics = g_strsplit(list != NULL ? list : "", ",", LIMIT_IMPORT_TOPICS + 1);
    g_autoptr(cJSON) names = cJSON_CreateArray();
    for (char **topic = topics; *topic != NULL; topic++) {
        if (*g_strstrip(*topic) == '\0')
            continue;
        const char *name = topics_add(manifest->import, *topic, &origin, manifest->error);
        if (name == NULL)
            return false;
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
    if (names->child != NULL)
        fact_state(manifest->import, key, g_steal_pointer(&names), origin, TRUST_CONFIGURED);
    return true;
}

static void report_unmodelled_trigger(Import *import, const Yaml *trigger)
{
    manifest_warn_unmodelled(import, trigger, "metadata/excludePersistentLag",
                             "leaving out the lag of stuck partitions");
    manifest_warn_unmodelled(import, trigger, "metadata/partitionLimitation",
                             "watching only some partitions");
    manifest_warn_unmodelled(import, trigger, "useCachedMetrics", "a lag that is as old as the last poll");
}

/* `prefix` is how the scenario's keys for this trigger begin. */
static bool read_trigger(const Manifest *manifest, const Yaml *trigger, const char *prefix)
{
    static const char *const FLAGS[][2] = {
        {"metadata/allowIdleConsumers", "allow_idle"},
        {"metadata/scaleToZeroOnInvalidOffset", "ignore_uncommitted"},
        {"metadata/limitToPartitionsWithLag", "limit_to_lagging"},
        {"metadata/ensureEvenDistributionOfPartitions", "even_distribution"},
    };
    Import *import = manifest->import;
    for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
        const char *text = yaml_text(trigger, FLAGS[i][0]);
        const char *key = import_format(import, "%s%s", prefix, FLAGS[i][1]);
        manifest_set_home(import, trigger, FLAGS[i][0], key, SPELT_QUOTED);
        if (text != NULL)
            fact_state(import, key, cJSON_CreateBool(strchr("tT1", text[0]) != NULL),
                       manifest_origin(import, trigger, FLAGS[i][0]), TRUST_CONFIGURED);
    }
    if (yaml_is(trigger, "metricType", "Value"))
        fact_state(import, import_format(import, "%smetric_type", prefix), cJSON_CreateString("value"),
                   manifest_origin(import, trigger, "metricType"), TRUST_CONFIGURED);
    report_unmodelled_trigger(import, trigger);
    const ManifestField threshold = {"metadata/lagThreshold",
                                     import_format(import, "%slag_threshold", prefix), MANIFEST_QUOTED_COUNT,
                                     1, "10"};
    const ManifestField activation = {"metadata/activationLagThreshold",
                                      import_format(import, "%sactivation_lag", prefix),
                                      MANIFEST_QUOTED_COUNT, 0, NULL};
    return read_topics(manifest, trigger, import_format(import, "%stopics", prefix)) &&
           manifest_take(manifest, trigger, &threshold) && manifest_take(manifest, trigger, &activation) &&
           manifest_take_word(manifest, trigger, "metadata/offsetResetPolicy",
                              import_format(import, "%soffset_reset", prefix),
                              (const char *const[]){"latest", "earliest", NULL});
}

/* The first Kafka trigger names the group, and the others count only if they watch the same one. */
static bool read_triggers(const Manifest *manifest, const Yaml *first)
{
    Import *import = manifest->import;
    const Yaml *triggers = yaml_at(manifest->scaler, "spec/triggers");
    for (guint i = 0; i < yaml_count(triggers); i++)
        secrets_learn(import, "bootstrapServers",
                      yaml_text(yaml_item(triggers, i)->value, "metadata/bootstrapServers"));
    Origin origin;
    const char *group = first != NULL ? read_name(manifest, first, "metadata/consumerGroup", &origin) : NULL;
    if (group != NULL && strchr(group, '$') == NULL)
        setting_take(import, "group.id", &(Resolved){.text = group}, origin, TRUST_SEEN_FROM_OUTSIDE);
    for (guint i = 0; i < yaml_count(triggers); i++) {
        const Yaml *trigger = yaml_item(triggers, i)->value;
        if (!is_kafka_trigger(trigger))
            manifest_warn_unmodelled(import, trigger, "type", "triggers other than Kafka's lag");
        else if (g_strcmp0(read_name(manifest, trigger, "metadata/consumerGroup", &origin), group) != 0)
            manifest_warn_unmodelled(import, trigger, "type", "a trigger on the lag of another group");
        else if (!read_trigger(manifest, trigger,
                               trigger == first
                                   ? "autoscale/"
                                   : import_format(import, "autoscale/more_triggers/" LIST_ITEM "/", i)))
            return false;
    }
    return true;
}

static void report_unmodelled(const Manifest *manifest)
{
    manifest_warn_unmodelled(manifest->import, manifest->scaler, "spec/initialCooldownPeriod",
                             "a first cooldown");
    manifest_warn_unmodelled(manifest->import, manifest->scaler, "spec/advanced/scalingModifiers",
                             "formulas");
    manifest_warn_unmodelled(manifest->import, manifest->scaler, "spec/fallback",
                             "a size to fall back on; here the size stays while the lag cannot be read");
    const Yaml *annotations = yaml_at(manifest->scaler, "metadata/annotations");
    for (guint i = 0; i < yaml_count(annotations) && annotations->kind == YAML_MAP; i++) {
        const YamlMember *member = yaml_item(annotations, i);
        if (g_str_has_prefix(member->key, "autoscaling.keda.sh/paused") &&
            g_strcmp0(member->value->text, "false") != 0)
            note_add(manifest->import,
                     WARNING("not-modelled",
                             ((Origin){FORM_MANIFEST, annotations->file->name, member->line, NULL, NULL}),
                             NULL),
                     IMPORT_NOT_MODELLED "a paused autoscaler; --set autoscale=null takes it out");
    }
}

static void read_idle_size(const Manifest *manifest)
{
    Import *import = manifest->import;
    if (yaml_is(manifest->scaler, "spec/idleReplicaCount", "0"))
        fact_state(import, "autoscale/idle_at_zero", cJSON_CreateTrue(),
                   manifest_origin(import, manifest->scaler, "spec/idleReplicaCount"), TRUST_CONFIGURED);
    else
        manifest_warn_unmodelled(import, manifest->scaler, "spec/idleReplicaCount",
                                 "an idle size other than 0");
}

bool keda_read(const Manifest *manifest)
{
    const Yaml *first = keda_kafka_trigger(manifest->scaler);
    if (!read_triggers(manifest, first))
        return false;
    if (first == NULL)
        return true;
    manifest->import->found_consumer = true;
    for (size_t i = 0; i < G_N_ELEMENTS(OF_OBJECT); i++)
        if (!manifest_take(manifest, manifest->scaler, &OF_OBJECT[i]))
            return false;
    read_idle_size(manifest);
    report_unmodelled(manifest);
    return autoscaler_finish(manifest, manifest->scaler,
                             "spec/advanced/horizontalPodAutoscalerConfig/behavior");
}
