/* Spring Cloud Stream with its Kafka binder. Each input binding is a consumer. The order of the levels is
 * that of BindingUtils.createConsumerConfigs and
 * KafkaBinderConfigurationProperties.mergedConsumerConfiguration. */
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/binding_container.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/frameworks/take.h"

#include <string.h>

#define STREAM_SIGN "^spring\\.cloud\\.stream\\."
#define KAFKA_BINDER STREAM "kafka.binder."
#define OWN_ENVIRONMENT STREAM "binders.{scope}.environment."

/* A named binder has an environment of its own, which lies over the application's. The binder drops a group
 * and automatic commits that are set at its level or below. */
#define BINDER_LEVEL(prefix, spelt)                                                                          \
    {OWN_ENVIRONMENT prefix, .spelling = (spelt), .except = "^(group\\.id|enable\\.auto\\.commit)$"},        \
    {                                                                                                        \
        prefix, .spelling = (spelt), .except = "^(group\\.id|enable\\.auto\\.commit)$"                       \
    }

#define FOR_THE_GROUP "the binder drops it, and takes the group from the binding"
#define FOR_COMMITS "the binder drops it, and commits for the binding"

static bool has_key_under(const FoundConsumer *binding, const char *template)
{
    return consumer_first_under(binding, template) != NULL;
}

static const char *function_definition(const FoundConsumer *binding)
{
    return consumer_value(
        binding, consumer_find_first(binding, (const char *const[]){"spring.cloud.function.definition",
                                                                    STREAM "function.definition", NULL}));
}

/* A function's bindings are named for it, and those of a composition such as "a|b" for "ab". */
static bool is_of_defined_function(const FoundConsumer *binding, const char *letters)
{
    const char *definition = function_definition(binding);
    g_auto(GStrv) functions = g_strsplit(definition != NULL ? definition : "", ";", -1);
    for (char **function = functions; *function != NULL; function++) {
        g_autofree char *name = key_letters(*function);
        if (g_str_has_prefix(letters, name) && text_matches("^in\\d+$", letters + strlen(name)))
            return true;
    }
    return *functions == NULL;
}

static bool is_renamed_from(const FoundConsumer *binding, const char *direction)
{
    g_autofree char *name = g_regex_escape_string(binding->name, -1);
    g_autofree char *pattern =
        g_strdup_printf(STREAM_SIGN "function\\.bindings\\.[^=]*%s[.-]?\\d+=%s\\s*$", direction, name);
    return consumer_match(binding, pattern) != NULL;
}

/* Only the code says which way a binding with a name of its own goes, but its keys and its name nearly always
 * show it. */
static const char *cause_if_no_input(const FoundConsumer *binding)
{
    g_autofree char *letters = key_letters(binding->name);
    const char *other_name = consumer_text(binding, STREAM "function.bindings.{}");
    if (text_matches("out\\d+$", letters) || is_renamed_from(binding, "out"))
        return "";
    if (other_name != NULL && strcmp(other_name, binding->name) != 0)
        return "these keys have no effect, as spring.cloud.stream.function.bindings gives the binding "
               "another name";
    if (is_renamed_from(binding, "in"))
        return NULL;
    if (text_matches("in\\d+$", letters))
        return is_of_defined_function(binding, letters)
                   ? NULL
                   : "this binding is never started, as spring.cloud.function.definition does not list its "
                     "function";
    if (has_key_under(binding, BINDING "consumer.") || has_key_under(binding, KAFKA_BINDING))
        return NULL;
    if (has_key_under(binding, BINDING "producer.") ||
        has_key_under(binding, STREAM "kafka.bindings.{}.producer.") ||
        text_matches("(?i:output|outbound|producer|publish|(^|[-_])out$)|Out$", binding->name))
        return "";
    if (consumer_find(binding, BINDING "group") != NULL ||
        text_matches("(?i:input|inbound|consumer|(^|[-_])in$)|In$", binding->name))
        return NULL;
    return "this binding has no group and no consumer's key, so it is taken to be an output";
}

static const char *sole_binder(const FoundConsumer *binding)
{
    static const char PREFIX[] = STREAM "binders.";
    const Property *first = consumer_first_under(binding, PREFIX);
    if (first == NULL || !g_str_has_prefix(first->dotted, PREFIX))
        return NULL;
    const char *name = first->dotted + strlen(PREFIX);
    return import_format(binding->import, "%.*s", (int)strcspn(name, "."), name);
}

/* Without a name, the binder is the one on the class path, of which the other keys are the only sign. */
static const char *binder_type(FoundConsumer *binding)
{
    binding->scope = consumer_value(
        binding, consumer_find_first(binding, (const char *const[]){BINDING "binder", STREAM "default.binder",
                                                                    STREAM "default-binder", NULL}));
    if (has_key_under(binding, STREAM "kafka.streams.bindings.{}."))
        return "kstream";
    if (binding->scope == NULL)
        binding->scope = sole_binder(binding);
    const char *type = consumer_text(binding, STREAM "binders.{scope}.type");
    if (binding->scope != NULL)
        return type != NULL ? type : binding->scope;
    if (has_key_under(binding, KAFKA_BINDING))
        return "kafka";
    if (has_key_under(binding, STREAM "kafka.streams."))
        return consumer_find(binding, BINDING "group") != NULL && has_key_under(binding, KAFKA_BINDER)
                   ? "kafka"
                   : "kstream";
    if (has_key_under(binding, STREAM "rabbit.bindings.{}."))
        return "rabbit";
    if (has_key_under(binding, STREAM "kafka."))
        return "kafka";
    /* Boot's keys for Kafka may serve only a KafkaTemplate, so beside another broker's they decide nothing.
     */
    const bool has_kafka = consumer_match(binding, "^spring\\.kafka\\.") != NULL;
    const bool has_other =
        consumer_match(binding, "^(spring\\.(cloud\\.(stream\\.)?)?)?(rabbit|rocketmq|pulsar|kinesis|"
                                "solace|gcp|azure|servicebus|eventhubs|nats|sqs)") != NULL;
    return has_kafka == has_other ? NULL : has_kafka ? "kafka" : "other";
}

/* The defaults for all bindings stand for a consumer only if no input has keys of its own. */
static const char *name_the_default_binding(FoundConsumer *binding)
{
    if (consumer_match(binding, STREAM_SIGN "(kafka\\.)?bindings\\.(?![^=]*out(put)?[.-]?\\d*\\.)") != NULL)
        return "";
    const char *definition = function_definition(binding);
    /* A function that has only an output is a supplier. */
    if (has_key_under(binding, STREAM "function.bindings.") ||
        (has_key_under(binding, STREAM "bindings.") &&
         consumer_find(binding, STREAM "default.group") == NULL))
        return "";
    if (definition != NULL && text_consists_of(definition, TEXT_NAME))
        binding->name = import_format(binding->import, "%s-in-0", definition);
    return NULL;
}

static const char *examine_binding(FoundConsumer *binding)
{
    const char *cause =
        binding->name[0] == '\0' ? name_the_default_binding(binding) : cause_if_no_input(binding);
    if (cause != NULL)
        return cause;
    const char *type = binder_type(binding);
    binding->topics_are_pattern =
        consumer_flag(binding, binding_kafka_key(binding, "destination-is-pattern"), false);
    binding->comes_last = consumer_setting(binding, "group.id") == NULL ||
                          !consumer_flag(binding, binding_key(binding, "auto-startup"), true);
    if (type != NULL && text_matches("(?i)^reactor-?kafka$", type))
        return "this binding belongs to the reactive Kafka binder, which is not modelled";
    if (type != NULL && text_matches("(?i)^(kstream|(global)?ktable)$", type))
        return "this binding belongs to Kafka Streams, which is not modelled";
    if (type != NULL && g_ascii_strcasecmp(type, "kafka") != 0)
        return "this binding's binder is not Kafka's";
    const Property *rebalances = binding_kafka_key(binding, "auto-rebalance-enabled");
    return consumer_flag(binding, rebalances, true)
               ? NULL
               : "this binding assigns its partitions itself, so it joins no group and never rebalances";
}

static void take_anonymous_group(const FoundConsumer *binding)
{
    Import *import = binding->import;
    const Fact *reset = fact_find(import, "auto.offset.reset");
    if (reset != NULL && reset->trust == TRUST_IMPLIED)
        fact_state(import, "auto.offset.reset", cJSON_CreateString("latest"), consumer_file(binding),
                   TRUST_IMPLIED);
    fact_state(import, "group.id", cJSON_CreateString("anonymous.{name}"), consumer_file(binding),
               TRUST_IMPLIED);
    note_add(import, WARNING("anonymous-group", origin_without_key(&binding->origin), "group.id"),
             "this binding has no group, so each process makes up one of its own, reads every record, and "
             "never resumes where it stopped");
}

static void set_binding_homes(const FoundConsumer *binding)
{
    const bool is_nameable = binding_is_nameable(binding);
    framework_set_home(binding, "group.id", is_nameable ? BINDING "group" : STREAM "default.group");
    if (is_nameable)
        return;
    framework_set_home(binding, "threads", STREAM "default.consumer.concurrency");
    for (const Setting *setting = binding->import->family->settings->rows; setting->name != NULL; setting++)
        if (!text_matches("^(group\\.id|enable\\.auto\\.commit)$", setting->name))
            framework_set_home(
                binding, setting->name,
                import_format(binding->import, KAFKA_BINDER "configuration.%s", setting->name));
}

static bool finish_binding(const FoundConsumer *binding, GError **error)
{
    FoundConsumer copy = *binding;
    if (binder_type(&copy) == NULL)
        framework_guess_kafka(binding, "binder");
    if (consumer_setting(binding, "group.id") == NULL)
        take_anonymous_group(binding);
    const Property *destination = consumer_setting(binding, "topics");
    const char *topics = consumer_value(binding, destination);
    if (topics != NULL && !binding->topics_are_pattern && strchr(topics, ',') != NULL &&
        !consumer_flag(binding, binding_key(binding, "multiplex"), false))
        framework_warn_unmodelled(binding, destination,
                                  "a set of consumers for each destination, as there is without multiplex; "
                                  "here each consumer reads them all");
    set_binding_homes(binding);
    return binding_take_container(binding, error);
}

const Framework CLOUD_STREAM = {
    .name = "Spring Cloud Stream",
    .noun = "binding",
    .sign = STREAM_SIGN
    "(?|(?:kafka\\.)?bindings\\.([^=]+?)\\.(?:destination=|group=|binder=|consumer\\.)|"
    "function\\.bindings\\.[^=]*in[.-]?\\d+=([\\w.-]+)\\s*$|"
    "default\\.group=|(?:kafka\\.)?default\\.consumer\\.|kafka\\.binder\\.consumer[.-]?properties\\.|"
    "kafka\\.binder\\.configuration\\.(?:max\\.poll|session|heartbeat|partition\\.assignment|auto\\.offset))",
    .levels =
        (const KeyLevel[]){
            {KAFKA_BINDING "start-offset", .means = "auto.offset.reset", .type = SPRING_WORD},
            {KAFKA_DEFAULT "start-offset", .means = "auto.offset.reset", .type = SPRING_WORD},
            {.key = KAFKA_BINDING "configuration."},
            {.key = KAFKA_DEFAULT "configuration."},
            {BINDING "group", .means = "group.id"},
            {STREAM "default.group", .means = "group.id"},
            {BINDING "destination", .means = "topics"},
            {STREAM "default.destination", .means = "topics"},
            {BINDING "consumer.concurrency", .means = "threads"},
            {STREAM "default.consumer.concurrency", .means = "threads"},
            BINDER_LEVEL(KAFKA_BINDER "consumer-properties.", SPELT_AS_KAFKA),
            BINDER_LEVEL(KAFKA_BINDER "configuration.", SPELT_AS_KAFKA),
            BINDER_LEVEL("spring.kafka.consumer.properties.", SPELT_AS_KAFKA),
            BINDER_LEVEL("spring.kafka.consumer.", SPELT_AS_BOOT),
            BINDER_LEVEL("spring.kafka.properties.", SPELT_AS_KAFKA),
            {"spring.kafka.client-id", .means = "client.id"},
            {0},
        },
    .defaults =
        (const FrameworkDefault[]){
            {"enable.auto.commit", .value = "false"},
            {"auto.commit.interval.ms", .value = "100"},
            {"auto.offset.reset", .value = "earliest"},
            {"topics", .value = "{}"},
            {0},
        },
    .unmodelled =
        (const UnmodelledKey[]){
            {KAFKA_BINDING "reset-offsets", "(?i)^false$", "going back to the start offset at each start"},
            {KAFKA_BINDER "transaction.transaction-id-prefix", "^$", "transactions"},
            {0},
        },
    .ineffective =
        (const UnmodelledKey[]){
            {"spring.kafka.consumer.group-id", NULL,
             FOR_THE_GROUP "; for a @KafkaListener in that group, give it to --group"},
            {KAFKA_BINDER "configuration.group.id", NULL, FOR_THE_GROUP},
            {KAFKA_BINDER "consumer-properties.group.id", NULL, FOR_THE_GROUP},
            {"spring.kafka.consumer.enable-auto-commit", "(?i)^false$", FOR_COMMITS},
            {KAFKA_BINDER "configuration.enable.auto.commit", "(?i)^false$", FOR_COMMITS},
            {KAFKA_BINDER "consumer-properties.enable.auto.commit", "(?i)^false$", FOR_COMMITS},
            {"spring.kafka.listener.concurrency", "^1$",
             "it holds only for a @KafkaListener, and a binding has its own consumer.concurrency"},
            {0},
        },
    .prefixes = (const char *const[]){BINDING, STREAM "kafka.bindings.{}.", STREAM "default.",
                                      STREAM "kafka.default.", KAFKA_BINDER, "spring.kafka.consumer.",
                                      "spring.kafka.properties.", NULL},
    .reads_variables = true,
    .numbers_instance_ids = true,
    .leaves_boot_listeners = true,
    .examine = examine_binding,
    .finish = finish_binding,
};
