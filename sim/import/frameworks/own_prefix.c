/* Keys under an application's own prefix, and variables such as KAFKA_GROUP_ID. No framework's rule covers
 * them: the application's code hands them to the client, so they are read by what they seem to mean.
 *
 * A consumer's name is its prefix, less the words that many put between it and a setting. Its scope is the
 * part up to "kafka", where settings for several consumers often stand. */
#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/frameworks/take.h"
#include "import/settings/roles.h"
#include "import/settings/value.h"
#include "import/spring/boot.h"
#include "import/spring/listener.h"
#include "import/spring/release.h"

#include <string.h>

#define GAP "[._-]?"
#define MAP_WORDS "(?:properties|props|configuration|configs?|options|settings)"

#define OWN_LEVELS(root)                                                                                     \
    {root ".consumer.properties.", .spelling = SPELT_WITH_DASHES},                                           \
        {root ".consumer.props.", .spelling = SPELT_WITH_DASHES},                                            \
        {root ".consumer.config.", .spelling = SPELT_WITH_DASHES},                                           \
        {root ".consumer.configs.", .spelling = SPELT_WITH_DASHES},                                          \
        {root ".consumer.configuration.", .spelling = SPELT_WITH_DASHES},                                    \
        {root ".consumer.options.", .spelling = SPELT_WITH_DASHES},                                          \
        {root ".consumer.settings.", .spelling = SPELT_WITH_DASHES},                                         \
        {root ".consumer.", .spelling = SPELT_WITH_DASHES},                                                  \
        {root ".listener.", .spelling = SPELT_WITH_DASHES},                                                  \
        {root ".properties.", .spelling = SPELT_WITH_DASHES},                                                \
        {root ".props.", .spelling = SPELT_WITH_DASHES}, {root ".config.", .spelling = SPELT_WITH_DASHES},   \
        {root ".configs.", .spelling = SPELT_WITH_DASHES},                                                   \
        {root ".configuration.", .spelling = SPELT_WITH_DASHES},                                             \
        {root ".options.", .spelling = SPELT_WITH_DASHES},                                                   \
        {root ".settings.", .spelling = SPELT_WITH_DASHES},                                                  \
    {                                                                                                        \
        root ".", .spelling = SPELT_WITH_DASHES                                                              \
    }

/* Prefixes of other clients and servers, which have groups and sessions too, and those that a framework reads
 * by its own rules. */
#define OF_SOMETHING_ELSE                                                                                    \
    "(?i)producer|admin|zookeeper|(^|[._-])zk|streams|rocketmq|redis|rabbit|pulsar|nats|sqs|kinesis|schema." \
    "?registry|ksql|kafka.rest|"                                                                             \
    "(^|[._-])connect($|[._-])|(broker|controller|group[._-](min|max|share))$|group[._-]consumer|^spring\\." \
    "(kafka|cloud)|^mp\\.messaging"

static bool has_setting(const FoundConsumer *consumer, const char *const *settings)
{
    for (; *settings != NULL; settings++)
        if (consumer_setting(consumer, *settings) != NULL)
            return true;
    return false;
}

/* A group, a session or a heartbeat alone means too many other things. */
static bool seems_to_be_kafka(const FoundConsumer *consumer, const char *written)
{
    if (text_matches("(?i)kafka", written) ||
        has_setting(consumer,
                    (const char *const[]){"max.poll.records", "max.poll.interval.ms", "auto.offset.reset",
                                          "enable.auto.commit", "partition.assignment.strategy",
                                          "group.instance.id", NULL}))
        return true;
    if (consumer_setting(consumer, "group.id") == NULL)
        return false;
    return has_setting(consumer, (const char *const[]){"bootstrap.servers", "session.timeout.ms",
                                                       "heartbeat.interval.ms", NULL}) ||
           ((text_matches("(?i)consumer", written) || consumer_setting(consumer, "topics") != NULL) &&
            consumer_match(consumer, "^[^=]*(kafka|bootstrap.?servers)") != NULL);
}

/* A variable that only fills the placeholder of another key is no consumer of its own. */
static bool fills_placeholder(const FoundConsumer *consumer)
{
    g_autofree char *name = g_regex_escape_string(consumer->origin.key, -1);
    g_autofree char *pattern = g_strdup_printf(
        "^(?!%s=)[^=]*(group|poll|session|heartbeat|offset|commit|assignment)[^=]*=.*\\$\\{%s[:}]", name,
        name);
    return consumer_match(consumer, pattern) != NULL;
}

/* A script that installs Kafka names the user and the group that own its files. */
static bool names_group_of_users(const FoundConsumer *consumer)
{
    return text_matches("(?i)kafka" GAP "group(" GAP "(id|name))?$", consumer->origin.key) &&
           consumer_match(consumer, "kafka" GAP "(user|owner)=") != NULL &&
           consumer_match(consumer, "kafka" GAP "(home|(scala" GAP ")?version|[^=]*dirs?)=") != NULL;
}

static bool is_switched_off_in_micronaut(const FoundConsumer *consumer)
{
    return consumer_match(consumer, "^micronaut\\.") != NULL &&
           !consumer_flag(consumer, consumer_find(consumer, "kafka.enabled"), true);
}

/* The family that --set names, or else the one that alone has one of the keys or takes the assignor. */
static const ClientFamily *family_of_keys(const FoundConsumer *consumer)
{
    Release release = {0};
    if (consumer->import->options->client != NULL)
        return release_parse(consumer->import->options->client, &release, NULL) ? release.family : NULL;
    const Property *property = consumer_setting(consumer, "partition.assignment.strategy");
    const char *assignor = consumer_value(consumer, property);
    const char *reset = consumer_value(consumer, consumer_setting(consumer, "auto.offset.reset"));
    g_autofree char *lines = g_strdup_printf("partition.assignment.strategy=%s\nauto.offset.reset=%s\n",
                                             assignor != NULL ? assignor : "", reset != NULL ? reset : "");
    for (const ClientFamily *const *family = CLIENT_FAMILIES;
         *family != NULL && consumer_setting(consumer, "max.poll.records") == NULL; family++) {
        if ((*family)->files.text_pattern != NULL && text_matches((*family)->files.text_pattern, lines))
            return *family;
        for (const Setting *setting = (*family)->settings->rows; setting->name != NULL; setting++)
            if ((*family)->files.text_pattern != NULL &&
                !settings_accept(family_default()->settings, setting->name) &&
                consumer_setting(consumer, setting->name) != NULL)
                return *family;
    }
    return NULL;
}

static const char *cut_pattern(Import *import, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autofree char *rest = g_regex_replace(regex, text, -1, 0, "\\1", 0, NULL);
    return import_keep(import, rest);
}

static const char *examine_prefix(FoundConsumer *consumer)
{
    const char *written = consumer->name;
    Origin server = {0};
    if (text_matches(OF_SOMETHING_ELSE, written) || fills_placeholder(consumer) ||
        names_group_of_users(consumer) || is_switched_off_in_micronaut(consumer) ||
        roles_find_server(consumer->lookup, &server) != NULL)
        return "";
    consumer->name = cut_pattern(
        consumer->import, "()(?:" GAP "listener|(?:" GAP "consumer)?(?:" GAP MAP_WORDS ")?)$", written);
    consumer->scope = text_matches("(?i)kafka.", consumer->name)
                          ? cut_pattern(consumer->import, "^(.*?kafka).*", consumer->name)
                          : NULL;
    if (!seems_to_be_kafka(consumer, written))
        return "";
    if (text_matches("(?i)(^|[._-])flink($|[._-])", written))
        return "these keys seem to be for Flink, which assigns partitions itself and joins no consumer group";
    consumer->comes_last = consumer_setting(consumer, "group.id") == NULL;
    if (consumer->comes_last && consumer_setting(consumer, "application.id") != NULL)
        return "these keys seem to be for Kafka Streams, which is read only from its own properties";
    /* Settings for all the consumers below this prefix are no further consumer. */
    g_autofree char *name = g_strcanon(g_strdup(consumer->name), TEXT_LETTERS G_CSET_DIGITS, '.');
    g_autofree char *below = g_strdup_printf("^%s[._-][^=]*group(" GAP "id)?=", name);
    if (consumer->comes_last && text_matches("(?i)kafka$", consumer->name) &&
        consumer_match(consumer, below) != NULL)
        return "";
    consumer->family = family_of_keys(consumer);
    return NULL;
}

static const char *own_spelling(const FoundConsumer *consumer, const char *setting, const char *example)
{
    const char *between = strchr(example, '_') != NULL   ? "_"
                          : strchr(example, '-') != NULL ? "-"
                          : strchr(example, '.') != NULL ? "."
                                                         : NULL;
    const bool is_upper = !text_matches("[a-z]", example);
    g_autoptr(GString) name = g_string_new("");
    for (const char *c = setting; *c != '\0'; c++) {
        const bool begins_word = c == setting ? g_ascii_isupper(example[0]) : c[-1] == '.' && between == NULL;
        if (*c != '.')
            g_string_append_c(name, is_upper || begins_word ? g_ascii_toupper(*c) : *c);
        else if (between != NULL)
            g_string_append(name, between);
    }
    return import_keep(consumer->import, name->str);
}

/* A new key is written beside the first one, and spelt like it. */
static void set_own_homes(const FoundConsumer *consumer)
{
    const char *first = consumer->origin.key;
    g_autoptr(GRegex) sign = g_regex_new(consumer->framework->sign, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *pair = g_strconcat(first, "=", NULL);
    int start = 0;
    if (!g_regex_match(sign, pair, 0, &match) || !g_match_info_fetch_pos(match, 2, &start, NULL))
        return;
    const char *example = text_matches("^(?i)group$", first + start) && !g_ascii_isupper(first[start])
                              ? "group-id"
                              : first + start;
    example = strcmp(example, "GROUP") == 0 ? "GROUP_ID" : example;
    for (const Setting *setting = consumer->import->family->settings->rows; setting->name != NULL;
         setting++) {
        const char *name = own_spelling(consumer, framework_name_of(consumer, setting), example);
        const char *key = import_format(consumer->import, "%.*s%s", start, first, name);
        framework_set_home_at(
            consumer, setting->name, key,
            strlen(start == 0 || first[start - 1] == '.' ? name : text_last_part(key, '.')));
    }
}

static void list_if_taken(const FoundConsumer *consumer, const char *setting, GString *list)
{
    const Setting *row = settings_find(consumer->import->family->settings, setting);
    const Property *property =
        consumer_setting(consumer, row != NULL ? framework_name_of(consumer, row) : setting);
    if (property == NULL)
        return;
    const Origin origin = consumer_origin(consumer, property);
    g_string_append_printf(list, "%s%s as %s", list->len > 0 ? ", " : "",
                           origin.key != NULL ? origin.key : "a key", setting);
}

/* A key that was not understood may still change how the group rebalances. */
static void warn_of_keys_not_understood(const FoundConsumer *consumer)
{
    g_autofree char *prefix = key_letters(consumer->name);
    g_autoptr(GRegex) bears_on_group = g_regex_new(
        "^(?:consumer|listener)?" MAP_WORDS
        "?(?:max)?(?:poll(?!timeout)|session|heartbeat|rebalance|(?:partition)?assign|autocommit|ackmode)",
        G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < consumer->lookup->properties->len; i++) {
        const Property *property = consumer->lookup->properties->pdata[i];
        if (property->is_referred_to || !g_str_has_prefix(property->letters, prefix) ||
            !g_regex_match(bears_on_group, property->letters + strlen(prefix), 0, NULL))
            continue;
        const Origin origin = consumer_origin(consumer, property);
        note_add(consumer->import, WARNING("convention", origin, NULL),
                 "which setting %s stands for is not clear, so it is left out; give that setting with --set",
                 origin.key != NULL ? origin.key : "this key");
    }
}

static bool finish_prefix(const FoundConsumer *consumer, GError **error)
{
    /* A Spring application that builds its own consumer factory nearly always still uses Spring's container.
     */
    const bool is_spring =
        consumer->import->family == family_default() && consumer_match(consumer, "^spring\\.") != NULL;
    g_autoptr(GString) list = g_string_new("");
    for (const Setting *setting = consumer->import->family->settings->rows; setting->name != NULL; setting++)
        list_if_taken(consumer, setting->name, list);
    list_if_taken(consumer, "threads", list);
    list_if_taken(consumer, "topics", list);
    list_if_taken(consumer, "pattern", list);
    note_add(consumer->import, WARNING("convention", origin_without_key(&consumer->origin), NULL),
             "no framework reads these keys, so your own code is taken to hand them to %s: %s",
             is_spring ? "Spring's container" : consumer->import->family->name, list->str);
    warn_of_keys_not_understood(consumer);
    set_own_homes(consumer);
    if (is_spring)
        spring_state_framework(consumer->import, consumer_file(consumer));
    return !is_spring || (spring_bind_listener(consumer->import, consumer->lookup, error) &&
                          spring_bind_shutdown(consumer->import, consumer->lookup, error));
}

const Framework OWN_PREFIX = {
    .name = "the application's own code",
    .noun = "prefix",
    .sign = "^(?:(?![^=]*group=)|(?=[^=]*(?:kafka|consumer)))([^=]*?)" GAP "(group(?:" GAP
            "(?:id|name|instance" GAP "id))?|session" GAP "timeout(?:" GAP "ms)?|heartbeat" GAP
            "interval(?:" GAP "ms)?|"
            "max" GAP "poll" GAP "(?:records|interval(?:" GAP "ms)?)|(?:auto" GAP ")?offset" GAP
            "reset|enable" GAP "auto" GAP "commit|"
            "partition" GAP "assignment" GAP "strategy)=",
    .levels = (const KeyLevel[]){OWN_LEVELS("{}"), OWN_LEVELS("{scope}"), {0}},
    .aliases =
        (const KeyAlias[]){
            {"group.id", .name = "group"},
            {"group.id", .name = "group.name"},
            {"session.timeout.ms", .name = "session.timeout"},
            {"heartbeat.interval.ms", .name = "heartbeat.interval"},
            {"rebalance.timeout.ms", .name = "rebalance.timeout"},
            {"max.poll.interval.ms", .name = "max.poll.interval"},
            {"auto.commit.interval.ms", .name = "auto.commit.interval"},
            {"auto.offset.reset", .name = "offset.reset"},
            {"enable.auto.commit", .name = "auto.commit"},
            {"enable.auto.commit", .name = "auto.commit.enable"},
            {"partition.assignment.strategy", .name = "assignment.strategy"},
            {"partition.assignment.strategy", .name = "partition.assignor"},
            {"threads", .name = "concurrency"},
            {"threads", .name = "concurrency.level"},
            {"threads", .name = "consumers.count"},
            {"threads", .name = "consumer.threads"},
            {"topics", .name = "input.topic"},
            {"topics", .name = "input.topics"},
            {"topics", .name = "source.topic"},
            {"topics", .name = "topics"},
            {"topics", .name = "topic"},
            {"topics", .name = "topic.name"},
            {"pattern", .name = "topic.pattern"},
            {"pattern", .name = "topics.pattern"},
            {"pattern", .name = "topic.regex"},
            {0},
        },
    .is_convention = true,
    .reads_variables = true,
    .has_shell_defaults = true,
    .drops_empty_values = true,
    .examine = examine_prefix,
    .finish = finish_prefix,
};
