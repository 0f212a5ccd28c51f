/* The rows follow StreamsConfig.getMainConsumerConfigs: `main.consumer.` wins over `consumer.`, that over a
 * bare key, and that over Streams' own defaults. They differ only in where a framework keeps those keys. */
#include "import/platforms/streams.h"

#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/platforms/common.h"

enum { BUFFERED_RECORDS = 1000 };

/* Streams makes both ids itself. */
#define STREAMS_PREFIX(prefix)                                                                               \
    {                                                                                                        \
        prefix, .except = "^(group|client)\\.id$"                                                            \
    }

/* The levels of a framework that has two maps of Streams' keys, of which the first wins. */
#define STREAMS_MAPS(first, second)                                                                          \
    STREAMS_PREFIX(first "main.consumer."), STREAMS_PREFIX(second "main.consumer."),                         \
        STREAMS_PREFIX(first "consumer."), STREAMS_PREFIX(second "consumer."), STREAMS_PREFIX(first),        \
        STREAMS_PREFIX(second), {first "num.stream.threads", .means = "threads"},                            \
    {                                                                                                        \
        second "num.stream.threads", .means = "threads"                                                      \
    }

#define STREAMS_OWN_KEY                                                                                      \
    "(?:num\\.(?:stream\\.threads|standby\\.replicas)|processing\\.guarantee|default\\.(?:key|value)\\."     \
    "serde|"                                                                                                 \
    "max\\.warmup\\.replicas|acceptable\\.recovery\\.lag|probing\\.rebalance\\.interval\\.ms|"               \
    "main\\.consumer\\.[^=]*+)="

/* A stream thread buffers what it polls, pauses a partition whose buffer is full, and polls again after half
 * of max.poll.interval.ms. So a large batch does not expel it, as it would a plain loop. It closes without
 * leaving its group. */
void streams_take_habits(Import *import, Origin origin)
{
    platform_state_buffer(import, BUFFERED_RECORDS, origin);
    fact_state(import, "leave_on_close", cJSON_CreateFalse(), origin, TRUST_IMPLIED);
    note_add(import, WARNING("other-kind-of-group", origin, NULL),
             "this is Kafka Streams, whose tasks and state are not modelled, nor its restoring, probing "
             "rebalances, "
             "commit interval or transactions. Only its main consumer is played, as a cooperative one that "
             "polls on "
             "while it works, so a single record that outlasts max.poll.interval.ms goes unnoticed");
}

/* Beside a group.id, or in a file that says nothing of Kafka, an application.id is the application's own. */
static const char *examine_streams(FoundConsumer *consumer)
{
    const bool is_streams =
        consumer_match(consumer, "^" STREAMS_OWN_KEY) != NULL ||
        (form_traits(consumer->origin.form)->is_plain && consumer_match(consumer, "^group\\.id=") == NULL &&
         consumer_match(consumer, "^(bootstrap\\.servers=|state\\.dir=|(consumer|commit|max\\.poll|session|"
                                  "heartbeat|auto\\.offset|"
                                  "group|fetch)\\.)") != NULL);
    return is_streams && !form_traits(consumer->origin.form)->is_variable ? NULL : "";
}

/* A listener or a channel beside the streams is a plain consumer, of which the results say more. */
static const char *examine_spring_streams(FoundConsumer *consumer)
{
    return consumer_match(
               consumer,
               "^spring\\.(cloud\\.stream\\.|kafka\\.(listener\\.|consumer\\.(properties\\.)?group))") != NULL
               ? ""
               : NULL;
}

static const char *examine_quarkus_streams(FoundConsumer *consumer)
{
    if (consumer_match(consumer, "^mp\\.messaging\\.incoming\\.") == NULL)
        return NULL;
    note_add(consumer->import, WARNING("other-kind-of-group", origin_without_key(&consumer->origin), NULL),
             "Kafka Streams is not modelled; the results hold only for the application's channels");
    return "";
}

static bool finish_streams(const FoundConsumer *consumer, GError **error)
{
    const Property *protocol = consumer_setting(consumer, "group.protocol");
    const char *name = consumer_value(consumer, protocol);
    if (name != NULL && g_ascii_strcasecmp(name, "streams") == 0)
        return refuse_in_as(
            error, FAILURE_NOT_MODELLED, &protocol->origin,
            "under group.protocol=streams the broker assigns Kafka Streams' tasks, which is not "
            "modelled");
    const Property *group = consumer_find(consumer, "group.id");
    if (group != NULL && !property_is_variable(group))
        note_add(consumer->import, WARNING("overridden-key", consumer_origin(consumer, group), NULL),
                 "group.id has no effect here, as the group of Kafka Streams is its application.id");
    /* Classic is the default, and a client before 3.7 has no such setting. */
    fact_drop(consumer->import, "group.protocol");
    streams_take_habits(consumer->import, consumer_file(consumer));
    return true;
}

static const FrameworkDefault STREAMS_DEFAULTS[] = {
    {"max.poll.records", .value = "1000"},
    {"auto.offset.reset", .value = "earliest"},
    {"enable.auto.commit", "false", .is_forced = true},
    {"group.protocol", "classic", .is_forced = true},
    {"partition.assignment.strategy", STREAMS_STAND_IN_ASSIGNOR, .is_forced = true},
    {0},
};

#define STREAMS_ROW                                                                                          \
    .name = "Kafka Streams", .noun = "application", .defaults = STREAMS_DEFAULTS,                            \
    .numbers_instance_ids = true, .finish = finish_streams

const Framework STREAMS = {
    STREAMS_ROW,
    .sign = "^(?:application\\.id=|" STREAMS_OWN_KEY ")",
    .levels =
        (const KeyLevel[]){
            STREAMS_PREFIX("main.consumer."),
            STREAMS_PREFIX("consumer."),
            STREAMS_PREFIX(""),
            {"application.id", .means = "group.id"},
            {"num.stream.threads", .means = "threads"},
            {0},
        },
    .prefixes = (const char *const[]){"main.consumer.", "consumer.", NULL},
    .has_shell_defaults = true,
    .examine = examine_streams,
};

/* Without its own key for the id, Spring Boot puts the application's name over what the maps have. */
const Framework STREAMS_IN_SPRING = {
    STREAMS_ROW,
    .sign = "^spring\\.kafka\\.streams\\.",
    .levels =
        (const KeyLevel[]){
            STREAMS_MAPS("spring.kafka.streams.properties.", "spring.kafka.properties."),
            {"spring.kafka.streams.application-id", .means = "group.id"},
            {"spring.application.name", .means = "group.id"},
            {"spring.kafka.streams.properties.application.id", .means = "group.id"},
            {0},
        },
    .reads_variables = true,
    .examine = examine_spring_streams,
};

const Framework STREAMS_IN_QUARKUS = {
    STREAMS_ROW,
    .sign = "^(?:quarkus\\.kafka[-.]|kafka-)streams\\.",
    .levels =
        (const KeyLevel[]){
            STREAMS_MAPS("quarkus.kafka-streams.", "kafka-streams."),
            {"quarkus.kafka-streams.application-id", .means = "group.id"},
            {"quarkus.application.name", .means = "group.id"},
            {"quarkus.kafka-streams.topics", .means = "topics"},
            {0},
        },
    .reads_variables = true,
    .examine = examine_quarkus_streams,
};
