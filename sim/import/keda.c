/* A ScaledObject with a Kafka trigger, as the entry's autoscaler. */
#include "import/manifest.h"
#include "import/secrets.h"
#include "import/setting.h"

#include <string.h>

#define BEHAVIOUR "spec/advanced/horizontalPodAutoscalerConfig/behavior/"

static const ManifestField OF_OBJECT[] = {
    {"spec/minReplicaCount", "autoscale/min", MANIFEST_COUNT, 0, "0"},
    {"spec/maxReplicaCount", "autoscale/max", MANIFEST_COUNT, 1, "100"},
    {"spec/pollingInterval", "autoscale/polling", MANIFEST_SECONDS, 1, NULL},
    {"spec/cooldownPeriod", "autoscale/cooldown", MANIFEST_SECONDS, 0, NULL},
    {BEHAVIOUR "scaleUp/stabilizationWindowSeconds", "autoscale/scale_up_window", MANIFEST_SECONDS, 0, NULL},
    {BEHAVIOUR "scaleDown/stabilizationWindowSeconds", "autoscale/scale_down_window", MANIFEST_SECONDS, 0,
     NULL},
};

static const ManifestField OF_TRIGGER[] = {
    {"metadata/lagThreshold", "autoscale/lag_threshold", MANIFEST_COUNT, 1, "10"},
    {"metadata/activationLagThreshold", "autoscale/activation_lag", MANIFEST_COUNT, 0, NULL},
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

/* Written out, or named as a variable of the container. NULL if it is not known. */
static const char *read_name(const Manifest *manifest, const Yaml *trigger, const char *path, Origin *origin)
{
    g_autofree char *indirect = g_strconcat(path, "FromEnv", NULL);
    const char *variable = yaml_text(trigger, indirect);
    const char *name = yaml_text(trigger, path);
    const GPtrArray *environment = manifest->sources->environment;
    *origin = manifest_origin(manifest->import, trigger, name != NULL ? path : indirect);
    for (guint i = environment->len; name == NULL && variable != NULL && !key_is_secret(variable) && i > 0;
         i--)
        if (strcmp(((const Entry *)environment->pdata[i - 1])->key, variable) == 0)
            return ((const Entry *)environment->pdata[i - 1])->value;
    return name;
}

static bool read_names(const Manifest *manifest, const Yaml *trigger)
{
    Origin origin;
    secrets_learn(manifest->import, "bootstrapServers", yaml_text(trigger, "metadata/bootstrapServers"));
    const char *group = read_name(manifest, trigger, "metadata/consumerGroup", &origin);
    if (group != NULL && strchr(group, '$') == NULL && trigger == keda_kafka_trigger(manifest->scaler))
        setting_take(manifest->import, "group.id", &(Resolved){.text = group}, origin,
                     TRUST_SEEN_FROM_OUTSIDE);
    const char *list = read_name(manifest, trigger, "metadata/topic", &origin);
    g_auto(GStrv) topics = g_strsplit(list != NULL ? list : "", ",", LIMIT_IMPORT_TOPICS + 1);
    for (char **topic = topics; *topic != NULL; topic++)
        if (*g_strstrip(*topic) != '\0' &&
            import_add_topic(manifest->import, *topic, &origin, manifest->error) == NULL)
            return false;
    return true;
}

static void report_unmodelled(const Manifest *manifest, const Yaml *trigger)
{
    static const char *const OF_SCALER[][2] = {
        {"spec/idleReplicaCount", "an idle size below the least"},
        {"spec/initialCooldownPeriod", "a first cooldown"},
        {"spec/advanced/scalingModifiers", "formulas"},
        {BEHAVIOUR "scaleUp/policies", "other policies than the HPA's defaults"},
        {BEHAVIOUR "scaleDown/policies", "other policies than the HPA's defaults"},
        {BEHAVIOUR "scaleUp/selectPolicy", "other policies than the HPA's defaults"},
        {BEHAVIOUR "scaleDown/selectPolicy", "other policies than the HPA's defaults"},
        {BEHAVIOUR "scaleUp/tolerance", "a tolerance for one direction; autoscale/tolerance sets both"},
        {BEHAVIOUR "scaleDown/tolerance", "a tolerance for one direction; autoscale/tolerance sets both"},
    };
    static const char *const OF_KAFKA[][2] = {
        {"metadata/excludePersistentLag", "leaving out the lag of stuck partitions"},
        {"metadata/limitToPartitionsWithLag", "a limit by the partitions that lag"},
        {"metadata/partitionLimitation", "watching only some partitions"},
        {"metadata/ensureEvenDistributionOfPartitions", "sizes that divide the partitions"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(OF_SCALER); i++)
        manifest_report(manifest->import, manifest->scaler, OF_SCALER[i][0], OF_SCALER[i][1]);
    for (size_t i = 0; i < G_N_ELEMENTS(OF_KAFKA); i++)
        manifest_report(manifest->import, trigger, OF_KAFKA[i][0], OF_KAFKA[i][1]);
    const Yaml *annotations = yaml_at(manifest->scaler, "metadata/annotations");
    for (guint i = 0; i < yaml_count(annotations) && annotations->kind == YAML_MAP; i++) {
        const YamlMember *member = yaml_item(annotations, i);
        if (g_str_has_prefix(member->key, "autoscaling.keda.sh/paused") &&
            g_strcmp0(member->value->text, "false") != 0)
            note_add(manifest->import,
                     WARNING("not-modelled",
                             ((Origin){FORM_MANIFEST, annotations->file->name, member->line, NULL, NULL}),
                             NULL),
                     "rebalsim does not model a paused autoscaler; --set autoscale=null takes it out");
    }
    if (yaml_is(trigger, "metricType", "Value"))
        manifest_report(manifest->import, trigger, "metricType", "a target for the whole group's lag");
}

static void read_flags(const Manifest *manifest, const Yaml *trigger)
{
    Import *import = manifest->import;
    const char *allows_idle = yaml_text(trigger, "metadata/allowIdleConsumers");
    if (allows_idle != NULL)
        fact_state(import, "autoscale/allow_idle", cJSON_CreateBool(strchr("tT1", allows_idle[0]) != NULL),
                   manifest_origin(import, trigger, "metadata/allowIdleConsumers"), TRUST_CONFIGURED);
    const Fact *grace = fact_find(import, "events/deploy/grace");
    if (grace != NULL)
        fact_state(import, "autoscale/grace", cJSON_Duplicate(grace->value, true), grace->origin,
                   grace->trust);
    /* Without `replicas`, KEDA alone decides the size. */
    const Fact *count = fact_find(import, "count");
    const Fact *least = fact_find(import, "autoscale/min");
    if ((count == NULL || count->trust <= TRUST_IMPLIED) && least->value->valuedouble > 0)
        fact_state(import, "count", cJSON_Duplicate(least->value, true), origin_without_key(&least->origin),
                   TRUST_IMPLIED);
    else
        fact_assume(import, "count", cJSON_CreateNumber(1));
}

bool keda_read(const Manifest *manifest)
{
    const Yaml *first = keda_kafka_trigger(manifest->scaler);
    const Yaml *triggers = yaml_at(manifest->scaler, "spec/triggers");
    for (guint i = 0; i < yaml_count(triggers); i++) {
        const Yaml *trigger = yaml_item(triggers, i)->value;
        if (trigger != first)
            manifest_report(manifest->import, trigger, "type",
                            is_kafka_trigger(trigger) ? "a second trigger; here the first one's threshold "
                                                        "holds for the lag of all topics together"
                                                      : "triggers other than Kafka's lag");
        if (is_kafka_trigger(trigger) && !read_names(manifest, trigger))
            return false;
    }
    if (first == NULL)
        return true;
    manifest->import->found_consumer = true;
    for (size_t i = 0; i < G_N_ELEMENTS(OF_OBJECT); i++)
        if (!manifest_take(manifest, manifest->scaler, &OF_OBJECT[i]))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(OF_TRIGGER); i++)
        if (!manifest_take(manifest, first, &OF_TRIGGER[i]))
            return false;
    read_flags(manifest, first);
    report_unmodelled(manifest, first);
    return true;
}
