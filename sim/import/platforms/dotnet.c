/* Confluent.Kafka, the .NET binding of librdkafka. An application binds a section of its own choice to a
 * ConsumerConfig, whose properties are librdkafka's settings in Pascal case. A variable such as
 * Kafka__GroupId overrides the files. */
#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/platforms/common.h"

#include <string.h>

/* The setting by which the row finds its family. */
#define OF_ITS_CLIENT "queued.min.messages"

/* The section, and what stands between it and a key. Two underscores in a variable come as two dots. */
#define SECTION "^(?:([^=]*?[^=.:])[.:]++)?"
#define GROUP_KEY "(?:(?:consumer)?group\\.?id|consumergroup)="
#define OTHER_KEY                                                                                            \
    "(?:session\\.?timeout\\.?ms|heartbeat\\.?interval\\.?ms|max\\.?poll\\.?interval\\.?ms|"                 \
    "auto\\.?offset\\.?reset|enable\\.?auto\\.?commit|partition\\.?assignment\\.?strategy|"                  \
    "group\\.?instance\\.?id|auto\\.?commit\\.?interval\\.?ms|enable\\.?auto\\.?offset\\.?store)="

/* The names of the enumerations' values, in the order of their numbers, which the binder takes too. */
static const struct {
    const char *setting;
    const char *dotnet[3];
    const char *client[3];
} ENUMERATIONS[] = {
    {"auto.offset.reset", {"Latest", "Earliest", "Error"}, {"latest", "earliest", "error"}},
    {"partition.assignment.strategy",
     {"Range", "RoundRobin", "CooperativeSticky"},
     {"range", "roundrobin", "cooperative-sticky"}},
    {"group.protocol", {"Classic", "Consumer"}, {"classic", "consumer"}},
};

static char *read_dotnet_value(const char *setting, const char *text)
{
    for (size_t row = 0; row < G_N_ELEMENTS(ENUMERATIONS); row++) {
        for (int i = 0; i < 3 && strcmp(ENUMERATIONS[row].setting, setting) == 0; i++) {
            const char *name = ENUMERATIONS[row].dotnet[i];
            if (name != NULL &&
                (g_ascii_strcasecmp(text, name) == 0 || (text[0] == '0' + i && text[1] == '\0')))
                return g_strdup(ENUMERATIONS[row].client[i]);
        }
    }
    /* librdkafka would read the digits of "10s", but the binder refuses it first. The blank has it refused.
     */
    return g_str_has_suffix(setting, ".ms") && !text_matches("^[+-]?\\d++$", text)
               ? g_strconcat(" ", text, NULL)
               : NULL;
}

/* A key with dots is that of a dictionary, which goes to librdkafka as it is. */
static char *write_dotnet_value(const char *setting, const char *text, const Origin *place)
{
    if (place->form == FORM_APPSETTINGS && strstr(text, "${") != NULL)
        return g_strdup("<the pod's name, which a variable or your code must put here>");
    for (size_t row = 0; row < G_N_ELEMENTS(ENUMERATIONS) && strchr(place->leaf, '.') == NULL; row++)
        for (int i = 0; i < 3 && strcmp(ENUMERATIONS[row].setting, setting) == 0; i++)
            if (g_strcmp0(ENUMERATIONS[row].client[i], text) == 0)
                return g_strdup(ENUMERATIONS[row].dotnet[i]);
    return NULL;
}

/* A GroupId may as well be that of a directory or a mailing list. Each setting that is found here counts as
 * read, so that no warning calls it misplaced when another section is taken. */
static bool is_about_kafka(const FoundConsumer *consumer)
{
    bool has_key = text_matches("(?i)kafka|consumer", consumer->name) ||
                   consumer_find(consumer, "{}.BootstrapServers") != NULL ||
                   consumer_find(consumer, "{scope}.BootstrapServers") != NULL;
    for (const Setting *setting = family_with_setting(OF_ITS_CLIENT, NULL)->settings->rows;
         setting->name != NULL; setting++)
        has_key |= consumer_setting(consumer, setting->name) != NULL &&
                   !text_matches("^(group|client)\\.id$|backoff", setting->name);
    return has_key && !text_matches("(?i)producer[^.]*$|eventhub|redis|signalr", consumer->name);
}

static const char *examine_dotnet(FoundConsumer *consumer)
{
    const bool is_variable = form_traits(consumer->origin.form)->is_variable &&
                             text_matches("(?i)[a-z\\d]__[a-z]++$", consumer->origin.key) &&
                             consumer_match(consumer, "^(spring|quarkus|mp|micronaut)\\.") == NULL;
    if (consumer->origin.form != FORM_APPSETTINGS && !is_variable)
        return "";
    g_autoptr(GString) name = g_string_new(consumer->name);
    if (is_variable)
        g_string_replace(name, "--", ".", 0);
    consumer->name = import_keep(consumer->import, g_strdelimit(name->str, ":", '.'));
    const char *dot = strrchr(consumer->name, '.');
    if (dot != NULL)
        consumer->scope =
            import_format(consumer->import, "%.*s", (int)(dot - consumer->name), consumer->name);
    if (consumer_setting(consumer, "group.id") == NULL &&
        consumer_match(consumer, "(kafka|consumer)[^=]*?[.:]" GROUP_KEY) != NULL)
        return "";
    return is_about_kafka(consumer) ? NULL : "";
}

static void report_placeholder(const FoundConsumer *consumer, const char *setting)
{
    const Property *property = consumer_setting(consumer, setting);
    if (property != NULL && property->origin.form == FORM_APPSETTINGS &&
        strstr(property->value, "${") != NULL)
        note_add(consumer->import,
                 WARNING("unresolved-placeholder", consumer_origin(consumer, property), NULL),
                 ".NET fills in no placeholder; the one in %s is read as if your deployment did", setting);
}

/* A new key is spelt like its neighbours. */
static bool finish_dotnet(const FoundConsumer *consumer, GError **error)
{
    (void)error;
    const Origin *shown = &consumer->origin;
    const bool is_variable = form_traits(shown->form)->is_variable;
    for (const Setting *setting = consumer->import->family->settings->rows; setting->name != NULL;
         setting++) {
        const Origin *home = g_hash_table_lookup(consumer->import->homes, setting->name);
        if (is_variable && home != NULL && home->leaf != NULL) {
            const int length = (int)(text_last_part(shown->key, '_') - shown->key);
            platform_set_home(consumer->import, setting->name, shown, "",
                              import_format(consumer->import, "%.*s%s", length, shown->key, home->leaf));
        } else if (!is_variable && strchr(shown->leaf, '.') != NULL) {
            platform_set_home(consumer->import, setting->name, shown, consumer->name, setting->name);
        }
    }
    report_placeholder(consumer, "group.instance.id");
    platform_report_misplaced(
        consumer,
        "^(?!.*producer)(?=.*(?:kafka|consumer)).*[.:]((?:session|heartbeat|maxpoll|auto|enable|"
        "partition|groupinst)[^.:]*+)$",
        ", unless your own code reads it: only the properties of ConsumerConfig count, in the section that "
        "has the group");
    return true;
}

const Framework CONFLUENT_DOTNET = {
    .name = "Confluent.Kafka",
    .noun = "section",
    .sign = SECTION "(?:" GROUP_KEY "|" OTHER_KEY ")",
    .levels =
        (const KeyLevel[]){
            {"{}.MaxPartitionFetchBytes", .means = "fetch.message.max.bytes"},
            {"{}.", .spelling = SPELT_IN_PASCAL_CASE},
            /* ConsumerConfig has none of these, but applications commonly keep them beside it. */
            {"{}.ConsumerGroupId", .means = "group.id"},
            {"{}.ConsumerGroup", .means = "group.id"},
            {"{}.Topics", .means = "topics"},
            {"{}.Topic", .means = "topics"},
            {"{}.TopicName", .means = "topics"},
            {"{scope}.Topics", .means = "topics"},
            {"{scope}.Topic", .means = "topics"},
            {0},
        },
    .prefixes = (const char *const[]){"{}.", NULL},
    .client_setting = OF_ITS_CLIENT,
    .reads_variables = true,
    .examine = examine_dotnet,
    .read_value = read_dotnet_value,
    .write_value = write_dotnet_value,
    .finish = finish_dotnet,
};
