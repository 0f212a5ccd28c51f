/* SmallRye Reactive Messaging, which Quarkus uses. Each incoming channel is a consumer. Its scope is its name
 * as the keys have it, which is in quotes if it has dots. */
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/frameworks/take.h"
#include "import/settings/other_groups.h"

#include <string.h>

#define CHANNEL "mp.messaging.incoming.{scope}."
#define KAFKA_CONNECTOR "mp.messaging.connector.smallrye-kafka."

enum { SMALLRYE_POLL_RECORDS = 500, SMALLRYE_QUEUE_FACTOR = 2 };

/* An attribute is the channel's, or else the connector's. */
static const Property *find_attribute(const FoundConsumer *channel, const char *name)
{
    g_autofree char *own = g_strconcat(CHANNEL, name, NULL);
    g_autofree char *common = g_strconcat(KAFKA_CONNECTOR, name, NULL);
    return consumer_find_first(channel, (const char *const[]){own, common, NULL});
}

static bool mentions_kafka(const FoundConsumer *channel)
{
    return consumer_match(
               channel,
               "kafka|^mp\\.messaging\\.[^=]*\\.(group\\.id|auto\\.offset\\.reset|max\\.poll\\.[^=]*)=") !=
           NULL;
}

/* Quarkus gives a channel that names no connector the only one on the class path. */
static const char *cause_if_not_kafkas(const FoundConsumer *channel)
{
    const char *connector = consumer_text(channel, CHANNEL "connector");
    if (connector != NULL && strstr(connector, "smallrye-kafka") != NULL)
        return strcmp(connector, "smallrye-kafka") == 0
                   ? NULL
                   : "this channel's connector must be smallrye-kafka alone; quotes and comments count as "
                     "part of a value";
    if (connector != NULL && strstr(connector, "kafka") != NULL)
        return "this channel reads Kafka through a connector other than smallrye-kafka, which is not "
               "modelled";
    if (connector != NULL ||
        (!mentions_kafka(channel) &&
         consumer_match(
             channel,
             "amqp|rabbitmq|mqtt|pulsar|persistent://"
             "|\\.(sqs|sns|jms)\\.|^mp\\.messaging\\.[^=]*\\.(address|exchange\\.name|queue(\\.name)?)=") !=
             NULL))
        return "this channel's connector is not smallrye-kafka";
    return NULL;
}

static const char *examine_channel(FoundConsumer *channel)
{
    channel->scope = channel->name;
    if (channel->name[0] == '"')
        channel->name =
            import_format(channel->import, "%.*s", (int)strlen(channel->name) - 2, channel->name + 1);
    const char *cause = cause_if_not_kafkas(channel);
    if (cause != NULL)
        return cause;
    channel->topics_are_pattern = consumer_flag(channel, find_attribute(channel, "pattern"), false);
    if (!consumer_flag(channel, find_attribute(channel, "enabled"), true))
        return "this channel is not enabled";
    return find_attribute(channel, "assign-seek") != NULL
               ? "this channel assigns its partitions itself, so it joins no group and never rebalances"
               : NULL;
}

/* The connector polls on a thread of its own, and pauses while its queue is full
 * (KafkaRecordStreamSubscription). So a slow record does not pass max.poll.interval.ms. */
static void take_queue(const FoundConsumer *channel)
{
    Import *import = channel->import;
    const char *text = consumer_value(channel, find_attribute(channel, "max-queue-size-factor"));
    int64_t factor = SMALLRYE_QUEUE_FACTOR;
    if (text != NULL)
        text_to_integer(text, 1, INT16_MAX, &factor);
    const double queue = fact_number(import, "max.poll.records", SMALLRYE_POLL_RECORDS) * (double)factor;
    fact_state(import, "workers/size", cJSON_CreateNumber(1), consumer_file(channel), TRUST_IMPLIED);
    fact_state(import, "workers/queue", cJSON_CreateNumber(queue), consumer_file(channel), TRUST_IMPLIED);
}

static void take_commit_strategy(const FoundConsumer *channel)
{
    Import *import = channel->import;
    const Fact *automatic = fact_find(import, "enable.auto.commit");
    const Property *property = find_attribute(channel, "commit-strategy");
    const char *strategy = consumer_value(channel, property);
    if (automatic != NULL && cJSON_IsTrue(automatic->value))
        return;
    fact_state(import, "commit", cJSON_CreateString("async"), consumer_file(channel), TRUST_IMPLIED);
    if (strategy == NULL || strcmp(strategy, "throttled") == 0)
        note_add(import, WARNING("not-modelled", origin_without_key(&channel->origin), NULL),
                 IMPORT_NOT_MODELLED
                 "the throttled commit strategy in full: here finished records are committed at each poll, "
                 "so a crash repeats fewer, and a record that waits for 60 s does not fail the health check");
    else if (strcmp(strategy, "latest") != 0)
        framework_warn_unmodelled(channel, property,
                                  "this commit strategy; here finished records are committed at each poll");
}

static bool finish_channel(const FoundConsumer *channel, GError **error)
{
    const Property *share = find_attribute(channel, "share-group.enabled");
    share = share != NULL ? share : find_attribute(channel, "share-group");
    if (consumer_flag(channel, share, false))
        return other_group_refuse(OTHER_GROUP_SHARE, &share->origin, error);
    if (!mentions_kafka(channel))
        framework_guess_kafka(channel, "connector");
    if (consumer_setting(channel, "group.id") == NULL)
        note_add(channel->import, REMARK("anonymous-group", origin_without_key(&channel->origin), NULL),
                 "this channel has no group.id, and is taken to use the application's name, as it does in "
                 "Quarkus; elsewhere each process makes up a group of its own");
    const Property *partitions = find_attribute(channel, "partitions");
    if (partitions != NULL && partitions != consumer_setting(channel, "threads") &&
        g_strcmp0(consumer_value(channel, partitions), "1") != 0)
        framework_warn_unmodelled(channel, partitions,
                                  "it beside concurrency; give their product with --set threads=N");
    if (consumer_flag(channel, find_attribute(channel, "pause-if-no-requests"), true))
        take_queue(channel);
    take_commit_strategy(channel);
    return true;
}

const Framework SMALLRYE = {
    .name = "SmallRye Reactive Messaging",
    .noun = "channel",
    .sign = "^mp\\.messaging\\.incoming\\.(\"[^\"=]+\"|[^.=\"]+)\\.",
    .variable_sign =
        "^mp\\.messaging\\.incoming\\.([^=]+?)\\.(?:(?:connector|topics?|enabled|concurrency|partitions|"
        "pattern|batch)=|"
        "group\\.i|auto\\.(?:offset|commit)|enable\\.auto|max\\.(?:poll|queue|partition)|session\\.timeout|"
        "heartbeat\\.interval|"
        "partition\\.assignment|bootstrap\\.servers|dead\\.letter\\.queue\\.|delayed\\.retry\\.)",
    .levels =
        (const KeyLevel[]){
            {.key = CHANNEL},
            {CHANNEL "topic", .means = "topics"},
            {CHANNEL "topics", .means = "topics"},
            {CHANNEL "concurrency", .means = "threads"},
            {CHANNEL "partitions", .means = "threads"},
            {.key = KAFKA_CONNECTOR},
            {KAFKA_CONNECTOR "topic", .means = "topics"},
            {KAFKA_CONNECTOR "topics", .means = "topics"},
            {KAFKA_CONNECTOR "partitions", .means = "threads"},
            /* These two are Quarkus's (KafkaRuntimeConfigProducer), which reads any separator as a dot. */
            {"kafka.", .spelling = SPELT_WITH_DASHES},
            {"quarkus.application.name", .means = "group.id"},
            {0},
        },
    .defaults =
        (const FrameworkDefault[]){
            {"enable.auto.commit", .value = "false"},
            {"reconnect.backoff.max.ms", .value = "10000"},
            {"topics", .value = "{}"},
            {0},
        },
    .unmodelled =
        (const UnmodelledKey[]){
            {CHANNEL "kafka-configuration", NULL, "the settings that this bean adds; give them with --set"},
            {CHANNEL "ordered", "(?i)^unordered$",
             "records that are processed side by side; give their number with --set workers/size=N"},
            {CHANNEL "graceful-shutdown", "(?i)^true$", "closing without waiting for the records in hand"},
            {0},
        },
    .prefixes = (const char *const[]){CHANNEL, KAFKA_CONNECTOR, "kafka.", NULL},
    .reads_variables = true,
    .reads_underscores = true,
    .drops_empty_values = true,
    .examine = examine_channel,
    .finish = finish_channel,
};
