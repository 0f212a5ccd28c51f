/* Kafka Connect. Each task of a sink connector is a consumer, whose settings Worker.baseConsumerConfigs makes
 * of its own defaults, the worker's `consumer.` keys and the connector's `consumer.override.` keys. The
 * worker's bare group.id and timeouts are those of the workers' own group. */
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/platforms/common.h"
#include "import/platforms/connect_retries.h"
#include "import/platforms/connectors.h"
#include "import/settings/setting.h"
#include "kafka/framework_release.h"

#include <string.h>

#define OVERRIDE "consumer.override."
#define CONNECTOR_SIGN "^(connector\\.\\d++)\\.connector\\.class="

/* The images of Confluent and Debezium turn CONNECT_X_Y into the worker's x.y. */
#define WORKER_SIGN                                                                                          \
    "^(?:connect\\.)?(?:(?:config|offset|status)\\.storage\\.(?:topic|file\\.filename)|(?:key|value)\\."     \
    "converter|"                                                                                             \
    "plugin\\.path|rest\\.advertised\\.\\w+(?:\\.name)?|scheduled\\.rebalance\\.max\\.delay\\.ms|"           \
    "offset\\.flush\\.interval\\.ms|connector\\.client\\.config\\.override\\.policy)="

#define WORKERS_NOT_MODELLED                                                                                 \
    IMPORT_NOT_MODELLED                                                                                      \
    "the group of Connect's workers, to which a worker's group.id, session and heartbeat belong, nor "       \
    "the time in which it moves a task; each task is played as a process of its own"

static Property *worker_key(const FoundConsumer *consumer, const char *key)
{
    g_autofree char *variable = g_strconcat("connect.", key, NULL);
    const GSList *alike = lookup_alike(consumer->lookup, variable);
    return alike != NULL && property_is_variable(alike->data) ? alike->data : consumer_find(consumer, key);
}

/* A class need not say which it is. Only a sink must have topics, but some sources have such a key too. */
static bool is_sink(const FoundConsumer *consumer)
{
    const char *class = consumer_text(consumer, "{scope}." CONNECTOR_CLASS);
    if (class != NULL && text_matches("Sink|Source|Mirror|debezium", class))
        return text_matches("Sink", class);
    return consumer_find(consumer, "{scope}.topics") != NULL ||
           consumer_find(consumer, "{scope}.topics.regex") != NULL;
}

static const char *examine_connector(FoundConsumer *consumer)
{
    consumer->scope = consumer->name;
    if (!is_sink(consumer))
        return "this is a source connector, which writes to Kafka and is no member of a consumer group";
    const char *name = consumer_text(consumer, "{scope}.name");
    consumer->name = name != NULL && name[0] != '\0' ? name : consumer->scope;
    /* The members are the tasks, however many workers a manifest gives them to run in. */
    g_tree_remove(consumer->import->facts, "count");
    return NULL;
}

static const char *examine_worker(FoundConsumer *consumer)
{
    /* MirrorMaker 2 has a worker's keys too, and is refused under its own name. */
    if (consumer_match(consumer, "^clusters=") != NULL)
        return "";
    return consumer_match(consumer, CONNECTOR_SIGN) != NULL
               ? "this is a worker of Kafka Connect, and none of the connectors here is a sink"
               : NULL;
}

/* Before Kafka 3.0 the default policy was None, and since then it is All. */
static bool policy_allows(const FoundConsumer *consumer, const char *setting)
{
    const char *policy =
        consumer_value(consumer, worker_key(consumer, "connector.client.config.override.policy"));
    if (policy == NULL || !text_matches("(?i)(^|\\.)(None|Principal|Allowlist)(Connector\\w*)?$", policy))
        return true;
    const char *allowed =
        consumer_value(consumer, worker_key(consumer, "connector.client.config.override.allowlist"));
    g_auto(GStrv) names = g_strsplit_set(allowed != NULL ? allowed : "", ", ", -1);
    return text_matches("(?i)allowlist", policy) && g_strv_contains((const char *const *)names, setting);
}

static void set_home_in_worker(const FoundConsumer *consumer, const char *setting, const Origin *worker,
                               const char *prefix, const char *name)
{
    g_autofree char *key =
        g_strconcat(form_traits(worker->form)->is_variable ? "connect." : "", prefix, name, NULL);
    /* A worker's keys are in YAML only in Strimzi's resource. */
    platform_set_home(consumer->import, setting, worker,
                      form_traits(worker->form)->is_yaml ? "spec.config" : "", key);
}

static void set_worker_home(const FoundConsumer *consumer, const char *setting, const Origin *worker)
{
    set_home_in_worker(consumer, setting, worker, "consumer.", setting);
}

static void apply_policy(const FoundConsumer *consumer, const char *setting)
{
    g_autofree char *key = g_strconcat("{scope}." OVERRIDE, setting, NULL);
    const Property *override = consumer_find(consumer, key);
    set_worker_home(consumer, setting,
                    &worker_key(consumer, "connector.client.config.override.policy")->origin);
    if (override != NULL)
        note_add(consumer->import, REFUSAL("bad-value", consumer_origin(consumer, override), setting),
                 "Connect refuses this connector: the worker's connector.client.config.override.policy does "
                 "not let it override %s",
                 setting);
}

/* Strimzi's resource has the class and the number of tasks beside the other keys, under names of its own. */
static void set_connector_homes(const FoundConsumer *consumer)
{
    const Origin *class = &consumer->origin;
    const bool is_resource = consumer->import->has_objects && strcmp(class->leaf, "class") == 0;
    const int length = (int)strlen(class->key) - (int)strlen("." CONNECTOR_CLASS);
    g_autofree char *parent =
        is_resource ? g_strdup("spec.config") : g_strndup(class->key, (size_t)MAX(length, 0));
    platform_set_home(consumer->import, "count", class, is_resource ? "spec" : parent,
                      is_resource ? "tasksMax" : "tasks.max");
    for (const Setting *setting = consumer->import->family->settings->rows; setting->name != NULL;
         setting++) {
        g_autofree char *leaf = g_strconcat(OVERRIDE, setting->name, NULL);
        if (policy_allows(consumer, setting->name))
            platform_set_home(consumer->import, setting->name, class, parent, leaf);
        else
            apply_policy(consumer, setting->name);
    }
    if (g_strcmp0(fact_text(consumer->import, "retry/wait"), "pause") == 0) {
        platform_set_home(consumer->import, "retry/attempts", class, parent, "max.retries");
        platform_set_home(consumer->import, "retry/backoff", class, parent, "retry.backoff.ms");
    }
}

/* Takes one of the worker's own times as the fact `key`. */
static void take_worker_time(const FoundConsumer *consumer, const char *name, const char *key)
{
    Import *import = consumer->import;
    const Property *worker = consumer_match(consumer, WORKER_SIGN);
    Property *property = worker_key(consumer, name);
    int64_t millis = 0;
    if (worker != NULL)
        set_home_in_worker(consumer, key, &worker->origin, "", name);
    if (property == NULL)
        return;
    const Resolved value = {.text = consumer_value(consumer, property)};
    property->is_referred_to = true;
    if (note_if_unresolved(import, key, &value, property->origin))
        return;
    if (text_to_integer(value.text, 0, INT32_MAX, &millis))
        fact_state(import, key,
                   strchr(key, '.') != NULL ? cJSON_CreateNumber((double)MAX(millis, 1))
                                            : json_duration(millis * MILLISECOND),
                   property->origin, TRUST_CONFIGURED);
    else
        note_add(import, REFUSAL("bad-value", property->origin, key),
                 "Connect refuses to start: %s must be a whole number of milliseconds, in digits alone",
                 name);
}

static void finish_task(const FoundConsumer *consumer)
{
    fact_state(consumer->import, "framework", cJSON_CreateString(framework_facts(FRAMEWORK_CONNECT)->id),
               consumer_file(consumer), TRUST_IMPLIED);
    take_worker_time(consumer, "offset.flush.interval.ms", "offset.flush.interval.ms");
    take_worker_time(consumer, "task.shutdown.graceful.timeout.ms", "shutdown_timeout");
    platform_report_misplaced(
        consumer,
        "^(?:connect\\.)?(?|consumer\\.(?:override\\.)?(.+)|(max\\.poll\\..+|"
        "auto\\.offset\\.reset|partition\\.assignment\\.strategy|group\\.instance\\.id))$",
        ": a worker hands a setting to its sinks' consumers only as consumer.NAME");
}

static bool finish_connector(const FoundConsumer *consumer, GError **error)
{
    (void)error;
    Import *import = consumer->import;
    const Fact *group = fact_find(import, "group.id");
    if (consumer->name == consumer->scope && group != NULL && group->trust == TRUST_IMPLIED) {
        g_tree_remove(import->facts, "group.id");
        fact_assume(import, "group.id", cJSON_CreateString("connect-unnamed"));
    }
    connect_take_retries(consumer);
    set_connector_homes(consumer);
    finish_task(consumer);
    return true;
}

static bool finish_worker(const FoundConsumer *consumer, GError **error)
{
    (void)error;
    for (const Setting *setting = consumer->import->family->settings->rows; setting->name != NULL; setting++)
        set_worker_home(consumer, setting->name, &consumer->origin);
    note_add(consumer->import, WARNING("unread-import", origin_without_key(&consumer->origin), NULL),
             "this is a worker of Kafka Connect. A sink's group, topics, tasks and overrides are in its "
             "connector's file; give that too");
    fact_assume(consumer->import, "group.id", cJSON_CreateString("connect-unnamed"));
    finish_task(consumer);
    return true;
}

/* A worker reads a variable only through a config provider, which is called env by custom. */
static char *write_connect_value(const char *setting, const char *text, const Origin *place)
{
    (void)setting;
    GString *value = g_string_new(text);
    if (!form_traits(place->form)->is_variable)
        g_string_replace(value, "${HOSTNAME}", "${env:HOSTNAME}", 0);
    return g_string_free(value, FALSE);
}

static const KeyLevel CONNECT_LEVELS[] = {
    {.key = "{scope}." OVERRIDE},
    {"CONNECT_CONSUMER_", .spelling = SPELT_AS_VARIABLE},
    {.key = "consumer."},
    {"{scope}.tasks.max", .means = "count"},
    {"{scope}.topics", .means = "topics"},
    {"{scope}.topics.regex", .means = "pattern"},
    {0},
};

/* A worker alone has all of these but the first two. */
static const FrameworkDefault CONNECT_DEFAULTS[] = {
    {"group.id", .value = "connect-{}"},
    {"count", .value = "1"},
    {"enable.auto.commit", .value = "false"},
    {"auto.offset.reset", .value = "earliest"},
    {0},
};

const Framework CONNECT_SINK = {
    .name = "Kafka Connect",
    .noun = "connector",
    .sign = CONNECTOR_SIGN,
    .levels = CONNECT_LEVELS,
    .defaults = CONNECT_DEFAULTS,
    .caveat = WORKERS_NOT_MODELLED,
    .has_shell_defaults = true,
    .prefixes = (const char *const[]){"{scope}.", NULL},
    .examine = examine_connector,
    .write_value = write_connect_value,
    .restate_value = connect_restate_retry,
    .finish = finish_connector,
};

const Framework CONNECT_WORKER = {
    .name = "Kafka Connect",
    .noun = "worker",
    .sign = WORKER_SIGN,
    .levels = CONNECT_LEVELS,
    .defaults = CONNECT_DEFAULTS + 2,
    .caveat = WORKERS_NOT_MODELLED,
    .has_shell_defaults = true,
    .examine = examine_worker,
    .write_value = write_connect_value,
    .finish = finish_worker,
};
