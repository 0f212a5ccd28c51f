/* Alpakka Kafka and Pekko Connectors Kafka. A consumer's settings are the `kafka-clients` of a section, which
 * is akka.kafka.consumer, pekko.kafka.consumer, or one of the application's own that inherits from those. */
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/table.h"
#include "import/platforms/common.h"

#include <string.h>

#define CLIENTS "{}.kafka-clients"
#define STANDARD_SECTION "(akka|pekko)\\.kafka\\.consumer"

enum { DEFAULT_BUFFER_RECORDS = 500 };

/* A producer has a client id and the settings of the connection too. */
static bool has_consumer_setting(const FoundConsumer *consumer)
{
    for (const Setting *setting = family_default()->settings->rows; setting->name != NULL; setting++)
        if (consumer_setting(consumer, setting->name) != NULL &&
            !text_matches("^(client|request|retry|reconnect|metadata)\\.", setting->name))
            return true;
    return false;
}

static const char *examine_section(FoundConsumer *consumer)
{
    if (consumer->origin.form != FORM_HOCON || text_matches("(?i)producer[^.]*$", consumer->name))
        return "";
    /* The standard section is only a base where it has no group and other sections have settings. */
    if (text_matches("^" STANDARD_SECTION "$", consumer->name) &&
        consumer_setting(consumer, "group.id") == NULL &&
        consumer_match(consumer, "\\.kafka-clients\\.group\\.id=") != NULL)
        return "";
    if (has_consumer_setting(consumer))
        return NULL;
    if (!text_matches("(?i)consumer", consumer->name))
        return "";
    return "these kafka-clients have no setting that bears on a consumer's group; the application's code, or "
           "a "
           "file that is not at hand, must give those";
}

/* A section that inherits from a path which no file has is left with that substitution as its value. */
static void report_missing_base(const FoundConsumer *consumer, const char *template)
{
    const Property *base = consumer_find(consumer, template);
    if (base != NULL && base->value != NULL && strstr(base->value, "${") != NULL &&
        !text_matches("^\\$\\{" STANDARD_SECTION "(\\.kafka-clients)?}$", base->value))
        note_add(consumer->import, WARNING("unread-import", origin_without_key(&base->origin), NULL),
                 "this section inherits from one that no file has, so its settings are missed; give that "
                 "file too");
}

/* The consumer's actor polls on while the stream is busy, with the partitions paused, so slow records never
 * keep it from polling. The stream holds the records of one poll. */
static bool finish_section(const FoundConsumer *consumer, GError **error)
{
    (void)error;
    Import *import = consumer->import;
    const Fact *auto_commit = fact_find(import, "enable.auto.commit");
    platform_state_buffer(import, fact_number(import, "max.poll.records", DEFAULT_BUFFER_RECORDS),
                          consumer_file(consumer));
    if (auto_commit == NULL || !cJSON_IsTrue(auto_commit->value))
        fact_state(import, "commit", cJSON_CreateString("async"), consumer_file(consumer), TRUST_IMPLIED);
    report_missing_base(consumer, "{}");
    report_missing_base(consumer, CLIENTS);
    return true;
}

/* A substitution must stand outside the quotes. */
static char *write_hocon_value(const char *setting, const char *text, const Origin *place)
{
    (void)setting;
    (void)place;
    return text_consists_of(text, TEXT_NAME "${}") && strstr(text, "${") != NULL ? NULL
                                                                                 : platform_quote_text(text);
}

const Framework ALPAKKA = {
    .name = "Alpakka Kafka",
    .noun = "section",
    .sign = "^(?:([^=]+)\\.)?kafka-clients[.=]",
    .levels = (const KeyLevel[]){{.key = CLIENTS "."}, {0}},
    .defaults = (const FrameworkDefault[]){{"enable.auto.commit", .value = "false"}, {0}},
    .prefixes = (const char *const[]){"{}.", NULL},
    .caveat = IMPORT_NOT_MODELLED
    "the stream's stages, its Committer's batches or its stop-timeout; it is played as one worker behind a "
    "consumer that polls on, so set workers/size for a parallel stream",
    .examine = examine_section,
    .write_value = write_hocon_value,
    .finish = finish_section,
};
