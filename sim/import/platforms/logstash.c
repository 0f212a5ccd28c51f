/* The options and their defaults are those of logstash-integration-kafka 12. */
#include "import/platforms/logstash.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/platforms/common.h"
#include "import/syntaxes/pipeline.h"

#include <string.h>

#define INPUT_BLOCK "input.kafka"
#define ASSIGNOR_PACKAGE "org.apache.kafka.clients.consumer."

static const struct {
    const char *option;
    const char *class;
} LOGSTASH_ASSIGNORS[] = {
    {"range", ASSIGNOR_PACKAGE "RangeAssignor"},
    {"round_robin", ASSIGNOR_PACKAGE "RoundRobinAssignor"},
    {"sticky", ASSIGNOR_PACKAGE "StickyAssignor"},
    {"cooperative_sticky", ASSIGNOR_PACKAGE "CooperativeStickyAssignor"},
};

bool logstash_recognise(const char *name, const char *text)
{
    return platform_name_allows(name, "conf|cfg|config|logstash") &&
           text_matches(
               "(?m)(^|})[ \t]*+(input|filter|output)\\s*+\\{(\\s|#[^\\n]*+)*+(\\w++\\s*+\\{|if\\b|})",
               text) &&
           strstr(text, "kafka-clients") == NULL;
}

bool logstash_gather(Import *import, Sources *sources, GError **error)
{
    g_autoptr(GPtrArray) properties = properties_new();
    const InputFile *last = NULL;
    guint inputs = 0;
    for (guint i = 0; i < import->files->len; i++) {
        if (files_at(import, i)->form != FORM_LOGSTASH)
            continue;
        last = files_at(import, i);
        if (!pipeline_read_inputs(import, last, "kafka", &inputs, properties, error))
            return false;
    }
    /* The user knows an option by its section and plugin, and not by its input's number. */
    for (guint i = 0; i < properties->len; i++) {
        Origin *origin = &((Property *)properties->pdata[i])->origin;
        const char *option = strchr(origin->key, '.');
        origin->key = import_format(import, INPUT_BLOCK "%s", option != NULL ? option : "");
    }
    if (last != NULL && inputs == 0)
        note_pass_over(import, origin_at(last, 0), "this Logstash pipeline has no kafka input");
    sources_add_document(sources->plain, properties);
    return true;
}

static const char *examine_input(FoundConsumer *consumer)
{
    if (consumer->origin.form != FORM_LOGSTASH)
        return "";
    consumer->scope = consumer->name;
    const char *id = consumer_text(consumer, "{scope}.id");
    consumer->name = id != NULL && id[0] != '\0' ? id : consumer->scope;
    return NULL;
}

static char *read_logstash_value(const char *setting, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(LOGSTASH_ASSIGNORS); i++)
        if (strcmp(setting, "partition.assignment.strategy") == 0 &&
            strcmp(text, LOGSTASH_ASSIGNORS[i].option) == 0)
            return g_strdup(LOGSTASH_ASSIGNORS[i].class);
    return strcmp(setting, "client.id") == 0 ? g_strconcat(text, "-{thread}", NULL) : NULL;
}

static char *write_logstash_value(const char *setting, const char *text, const Origin *place)
{
    (void)setting;
    (void)place;
    for (size_t i = 0; i < G_N_ELEMENTS(LOGSTASH_ASSIGNORS); i++)
        if (strcmp(text, LOGSTASH_ASSIGNORS[i].class) == 0)
            return platform_quote_text(LOGSTASH_ASSIGNORS[i].option);
    return platform_quote_text(text);
}

static void set_input_home(const FoundConsumer *consumer, const char *setting)
{
    const Origin *home = g_hash_table_lookup(consumer->import->homes, setting);
    if (home != NULL && home->leaf != NULL)
        platform_set_home(consumer->import, setting, &consumer->origin, INPUT_BLOCK, home->leaf);
    Origin *moved = g_hash_table_lookup(consumer->import->homes, setting);
    /* The inputs of a file have no names, so a fix tells them apart by their lines. */
    if (moved != NULL && consumer->import->consumers->len > 1)
        moved->file = import_format(consumer->import, "%s:%d", moved->file, consumer->origin.line);
}

static bool finish_input(const FoundConsumer *consumer, GError **error)
{
    Import *import = consumer->import;
    const Property *zookeeper = consumer_find(consumer, "{scope}.zk_connect");
    if (zookeeper != NULL)
        return refuse_in_as(error, FAILURE_NOT_MODELLED, &zookeeper->origin,
                            "this input is the old consumer that keeps its group in ZooKeeper, which is not "
                            "modelled");
    /* Under the consumer protocol the broker sets the session, and the plugin withholds its default. */
    const Fact *session = fact_find(import, "session.timeout.ms");
    if (g_strcmp0(fact_text(import, "group.protocol"), "consumer") == 0 && session != NULL &&
        fact_number(import, "session.timeout.ms", 0) == 10000)
        fact_drop(import, "session.timeout.ms");
    set_input_home(consumer, "threads");
    for (const Setting *setting = import->family->settings->rows; setting->name != NULL; setting++)
        set_input_home(consumer, setting->name);
    return true;
}

const Framework LOGSTASH = {
    .name = "Logstash",
    .noun = "input",
    .sign = "^(kafka-\\d++)=",
    .levels =
        (const KeyLevel[]){
            {"{scope}.", .spelling = SPELT_WITH_UNDERSCORES,
             .except =
                 "^(default\\.api\\.timeout\\.ms|retry\\.backoff\\.max\\.ms|group\\.remote\\.assignor)$"},
            {"{scope}.consumer_threads", .means = "threads"},
            {"{scope}.topics_pattern", .means = "pattern"},
            {"{scope}.topics", .means = "topics"},
            {0},
        },
    .defaults =
        (const FrameworkDefault[]){
            {"group.id", .value = "logstash"},
            {"client.id", .value = "logstash-{thread}"},
            {"topics", .value = "logstash"},
            {"session.timeout.ms", .value = "10000"},
            {"request.timeout.ms", .value = "40000"},
            {"enable.auto.commit", .value = "true"},
            {0},
        },
    .prefixes = (const char *const[]){"{scope}.", NULL},
    .caveat = IMPORT_NOT_MODELLED "Logstash's queue; let `processing` be the time in which the whole "
                                  "pipeline takes one record from one consumer thread",
    .numbers_instance_ids = true,
    .examine = examine_input,
    .read_value = read_logstash_value,
    .write_value = write_logstash_value,
    .finish = finish_input,
};
