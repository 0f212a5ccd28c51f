/* Vector gives librdkafka its own keys and defaults, and then puts `librdkafka_options` over them. */
#include "import/platforms/vector.h"

#include "engine/text.h"
#include "import/core/notes.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/frameworks/take.h"
#include "import/platforms/common.h"
#include "import/syntaxes/json.h"
#include "import/syntaxes/toml.h"

#include <string.h>

/* Vector names this map after its client. */
#define OPTIONS_SUFFIX "_options"
#define OPTIONS "{client}" OPTIONS_SUFFIX

bool vector_recognise_toml(const char *name, const char *text)
{
    return platform_name_allows(name, "toml") && strstr(text, "kafka") != NULL &&
           text_matches("(?m)^[ \t]*+(\\[[ \t]*+(sources|sinks)[.\\]]|sources\\.)", text) &&
           text_matches("\\btype[ \t]*+=[ \t]*+[\"']kafka[\"']", text);
}

bool vector_recognise_json(const char *name, const char *text)
{
    return platform_name_allows(name, "json") && json_begins(text) &&
           text_matches("\"sources\"\\s*+:\\s*+\\{", text) &&
           text_matches("\"type\"\\s*+:\\s*+\"kafka\"", text);
}

bool vector_load(Import *import, const InputFile *file, Sources *sources, GError **error)
{
    g_autoptr(GPtrArray) properties = properties_new();
    if (!(file->form == FORM_VECTOR_TOML ? toml_read_properties(import, file, properties, error)
                                         : json_read_properties(import, file, properties, error)))
        return false;
    sources_add_document(sources->plain, properties);
    return true;
}

/* Vector also fills in $NAME, ${NAME-default} and ${NAME:?message}. This rewrites them in the usual form. */
static void respell_placeholders(const FoundConsumer *consumer)
{
    g_autoptr(GRegex) other =
        g_regex_new("\\$(?|(\\w++)()|\\{(\\w++):?\\?[^}]*+()}|\\{(\\w++)(-[^}]*+)})", G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < consumer->lookup->properties->len; i++) {
        Property *property = consumer->lookup->properties->pdata[i];
        if (property->value == NULL || !g_str_has_prefix(property->dotted, consumer->scope) ||
            strchr(property->value, '$') == NULL || strlen(property->value) > LIMIT_VALUE_LENGTH)
            continue;
        g_autofree char *respelt = g_regex_replace(other, property->value, -1, 0, "${\\1:\\2}", 0, NULL);
        g_autoptr(GString) value = g_string_new(respelt != NULL ? respelt : property->value);
        g_string_replace(value, ":}", "}", 0);
        property->value = import_keep(consumer->import, value->str);
    }
}

static bool is_one_pattern(const char *topics)
{
    return topics[0] == '^' && strchr(topics, ',') == NULL;
}

/* librdkafka asks only that a name begins with a match. */
static char *read_vector_value(const char *setting, const char *text)
{
    return strcmp(setting, "topics") == 0 && is_one_pattern(text) && !text_matches("(\\$|\\.[*+])$", text)
               ? g_strconcat(text, ".*", NULL)
               : NULL;
}

static const char *examine_source(FoundConsumer *consumer)
{
    consumer->scope = consumer->name;
    if (consumer_find(consumer, "{scope}.group_id") == NULL &&
        consumer_find(consumer, "{scope}.bootstrap_servers") == NULL)
        return "";
    if (text_matches("(^|\\.)sinks\\.[^.]++$", consumer->scope))
        return consumer_match(consumer, "(^|\\.)sources\\.[^.=]++\\.type=kafka$") != NULL
                   ? ""
                   : "Vector only writes to Kafka here: this is a sink, and no source has the type kafka";
    consumer->name = text_last_part(consumer->scope, '.');
    respell_placeholders(consumer);
    const char *topics = consumer_value(consumer, consumer_setting(consumer, "topics"));
    consumer->topics_are_pattern =
        topics != NULL && is_one_pattern(topics) && consumer_find(consumer, "{scope}.topics[1]") == NULL;
    return NULL;
}

/* Vector's own keys are typed, and librdkafka's options must all be texts. */
static char *write_vector_value(const char *setting, const char *text, const Origin *place)
{
    (void)setting;
    return place->key != NULL && text_matches("kafka" OPTIONS_SUFFIX "\\.", place->key)
               ? g_strconcat("\"", text, "\"", NULL)
               : platform_quote_text(text);
}

static void set_source_homes(const FoundConsumer *consumer)
{
    Import *import = consumer->import;
    const char *quote = consumer->origin.form == FORM_VECTOR_TOML ? "\"" : "";
    for (const Setting *setting = import->family->settings->rows; setting->name != NULL; setting++)
        platform_set_home(import, setting->name, &consumer->origin,
                          consumer_fill(consumer, "{scope}." OPTIONS),
                          import_format(import, "%s%s%s", quote, setting->name, quote));
    for (const KeyLevel *level = consumer->framework->levels; level->key != NULL; level++)
        if (level->means != NULL && strstr(level->key, OPTIONS) == NULL)
            framework_set_home(consumer, level->means, level->key);
}

static bool has_pattern_among_topics(const FoundConsumer *consumer)
{
    g_autofree char *scope = g_regex_escape_string(consumer->scope, -1);
    g_autofree char *pattern = g_strdup_printf("^%s\\.topics(\\.\\d++)?=(.*,)?\\^", scope);
    return consumer_match(consumer, pattern) != NULL;
}

static bool finish_source(const FoundConsumer *consumer, GError **error)
{
    (void)error;
    const Property *topics = consumer_setting(consumer, "topics");
    if (topics != NULL && !consumer->topics_are_pattern && has_pattern_among_topics(consumer))
        framework_warn_unmodelled(consumer, topics,
                                  "a pattern beside other topics; it stands for one topic here");
    if (consumer_setting(consumer, "group.id") == NULL)
        note_add(consumer->import, REFUSAL("bad-value", origin_without_key(&consumer->origin), "group.id"),
                 "Vector refuses to start: a kafka source must have a group_id");
    set_source_homes(consumer);
    return true;
}

const Framework VECTOR = {
    .name = "Vector",
    .noun = "source",
    .sign = "^((?:[^=]*\\.)?(?:sources|sinks)\\.[^.=]++)\\.type=kafka$",
    .levels =
        (const KeyLevel[]){
            {.key = "{scope}." OPTIONS "."},
            {"{scope}." OPTIONS ".max.partition.fetch.bytes", .means = "fetch.message.max.bytes"},
            {"{scope}.group_id", .means = "group.id"},
            {"{scope}.auto_offset_reset", .means = "auto.offset.reset"},
            {"{scope}.session_timeout_ms", .means = "session.timeout.ms"},
            {"{scope}.socket_timeout_ms", .means = "socket.timeout.ms"},
            {"{scope}.fetch_wait_max_ms", .means = "fetch.wait.max.ms"},
            {"{scope}.commit_interval_ms", .means = "auto.commit.interval.ms"},
            {"{scope}.topics", .means = "topics"},
            {0},
        },
    .defaults =
        (const FrameworkDefault[]){
            {"client.id", .value = "vector"},
            {"auto.offset.reset", .value = "largest"},
            {"session.timeout.ms", .value = "10000"},
            {"fetch.wait.max.ms", .value = "100"},
            {"enable.auto.commit", .value = "true"},
            {"enable.auto.offset.store", .value = "false"},
            {0},
        },
    .prefixes = (const char *const[]){"{scope}.", NULL},
    .caveat =
        IMPORT_NOT_MODELLED "Vector's buffers, nor its wait for acknowledgements before it gives up a "
                            "partition; let `processing` be the time in which its sinks take one record",
    .client_setting = "queued.min.messages",
    .has_shell_defaults = true,
    .examine = examine_source,
    .read_value = read_vector_value,
    .write_value = write_vector_value,
    .finish = finish_source,
};
