#include "import/spring/listener.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/placeholders.h"
#include "import/settings/property.h"
#include "import/settings/setting.h"
#include "import/settings/value.h"
#include "import/spring/convert.h"
#include "kafka/framework_release.h"
#include "scenario/json/json.h"

#include <string.h>

/* Leaves `*property` NULL if its value is empty, which Spring takes for absent. */
static bool read_key(Import *import, PropertyLookup *lookup, const Property **property, Resolved *value,
                     GError **error)
{
    if (*property != NULL && !lookup_resolve(import, lookup, *property, value, error))
        return false;
    if (*property != NULL && g_strcmp0(value->text, "") == 0)
        *property = NULL;
    return true;
}

static const char *advice_on_value(const char *text)
{
    if (strpbrk(text, "\"'") != NULL)
        return ", without quotes";
    return strchr(text, '#') != NULL ? "; the comment after it counts as part of the value" : "";
}

bool spring_bind_threads(Import *import, PropertyLookup *lookup, GError **error)
{
    const Property *property = lookup_find(lookup, LISTENER_KEYS "concurrency");
    Resolved value = {0};
    int64_t threads = 1;
    if (!read_key(import, lookup, &property, &value, error))
        return false;
    if (property == NULL)
        return true;
    if (!note_if_unresolved(import, "threads", &value, property->origin)) {
        g_autofree char *number = spring_convert(SPRING_INTEGER, property, value.text);
        if (number != NULL && text_to_integer(number, 1, INT32_MAX, &threads))
            fact_state(import, "threads", cJSON_CreateNumber((double)threads), property->origin,
                       TRUST_CONFIGURED);
        else
            note_add(import, REFUSAL("bad-value", property->origin, "threads"),
                     "Spring refuses to start: %s must be a whole number above 0%s", property->key,
                     advice_on_value(value.text));
    }
    fact_assume(import, "threads", cJSON_CreateNumber(1));
    return true;
}

/* Spring matches an enum's constant by its letters alone. NULL stands for a value that it refuses. */
static cJSON *convert_listener_value(const Setting *setting, const Property *property, const char *text)
{
    if (setting->type == SETTING_CHOICE) {
        g_autofree char *word = key_canonical(text);
        for (const char *const *choice = setting->choices; *choice != NULL; choice++) {
            g_autofree char *canonical = key_canonical(*choice);
            if (strcmp(word, canonical) == 0)
                return cJSON_CreateString(*choice);
        }
        return NULL;
    }
    const SpringType type = setting->type == SETTING_BOOLEAN  ? SPRING_BOOLEAN
                            : setting->type == SETTING_MILLIS ? SPRING_DURATION
                                                              : SPRING_INTEGER;
    g_autofree char *converted = spring_convert(type, property, text);
    int64_t number = 0;
    if (converted != NULL && type == SPRING_BOOLEAN)
        return cJSON_CreateBool(strcmp(converted, "true") == 0);
    return converted != NULL && text_to_integer(converted, 0, INT32_MAX, &number)
               ? cJSON_CreateNumber((double)number)
               : NULL;
}

bool spring_take_listener_setting(Import *import, PropertyLookup *lookup, const char *name,
                                  const Property *property, GError **error)
{
    const Setting *setting = framework_find_setting(name);
    const char *key = strcmp(name, LISTENER_ACK_MODE) == 0 ? "commit" : name;
    Resolved value = {0};
    g_assert(setting != NULL);
    if (!read_key(import, lookup, &property, &value, error))
        return false;
    if (property == NULL)
        return true;
    if (!note_if_unresolved(import, key, &value, property->origin)) {
        cJSON *converted = convert_listener_value(setting, property, value.text);
        g_autofree char *rule = setting->type == SETTING_MILLIS ? g_strdup("a duration, such as 5s")
                                                                : setting_value_rule(import, setting);
        if (converted == NULL)
            note_add(import, REFUSAL("bad-value", property->origin, key),
                     "Spring refuses to start: %s must be %s%s",
                     property->origin.key != NULL ? property->origin.key : name, rule,
                     advice_on_value(value.text));
        /* Spring takes a zero where the model needs time to pass, and the least value does the same. */
        else if (cJSON_IsNumber(converted))
            cJSON_SetNumberHelper(converted, MAX(converted->valuedouble, (double)setting->least));
        if (converted != NULL)
            fact_state(import, name, converted, property->origin, TRUST_CONFIGURED);
    }
    fact_assume(import, key, key == name ? cJSON_CreateNull() : cJSON_CreateString("sync"));
    return true;
}

void spring_imply_commits(Import *import)
{
    const Fact *automatic = fact_find(import, "enable.auto.commit");
    if (fact_find(import, "commit") == NULL && (automatic == NULL || !cJSON_IsTrue(automatic->value)))
        fact_state(import, "commit", cJSON_CreateString("sync"), import->settings_file, TRUST_IMPLIED);
}

static bool is_switched_on(Import *import, PropertyLookup *lookup, const Property *property)
{
    Resolved value = {0};
    if (property == NULL || !lookup_resolve(import, lookup, property, &value, NULL) || value.text == NULL)
        return property != NULL;
    g_autofree char *truth = spring_convert(SPRING_BOOLEAN, property, value.text);
    return g_strcmp0(truth, "true") == 0;
}

bool spring_bind_listener(Import *import, PropertyLookup *lookup, GError **error)
{
    for (const Setting *setting = framework_facts(FRAMEWORK_SPRING)->settings->rows; setting->name != NULL;
         setting++)
        if (!spring_take_listener_setting(import, lookup, setting->name, lookup_find(lookup, setting->name),
                                          error))
            return false;
    spring_imply_commits(import);
    const Property *async_acks = lookup_find(lookup, LISTENER_KEYS "async-acks");
    if (is_switched_on(import, lookup, async_acks))
        note_add(import, WARNING("not-modelled", async_acks->origin, NULL),
                 "%s: " IMPORT_NOT_MODELLED "pausing until all is acknowledged", async_acks->key);
    /* A record that fails is sent on to a retry topic at once, so its own partition sees one attempt. */
    const Property *retry_topics = lookup_find(lookup, "spring.kafka.retry.topic.enabled");
    if (is_switched_on(import, lookup, retry_topics)) {
        fact_state(import, "retry/attempts", cJSON_CreateNumber(1), origin_without_key(&retry_topics->origin),
                   TRUST_IMPLIED);
        note_add(import, WARNING("not-modelled", retry_topics->origin, NULL),
                 "%s: " IMPORT_NOT_MODELLED
                 "the retry topics' own consumers; here a record that fails is given up at once",
                 retry_topics->key);
    }
    return true;
}

/* Returns false if the ack mode has no effect, or keeps Spring from starting. */
static bool ack_mode_holds(Import *import, const Fact *ack, bool is_auto)
{
    const char *mode = ack->value->valuestring;
    const char *key = ack->origin.key != NULL ? ack->origin.key : "the ack mode";
    const bool is_manual = g_str_has_prefix(mode, "manual");
    if (is_manual && is_auto) {
        note_add(import,
                 ((ImportNote){"ack-mode-conflict", NOTE_REFUSAL, ack->origin, "enable.auto.commit", "false",
                               NULL}),
                 "Spring refuses to start: a manual ack-mode needs enable.auto.commit off");
    } else if (strcmp(mode, "record") == 0 && g_strcmp0(fact_text(import, LISTENER_TYPE), "batch") == 0) {
        note_add(import,
                 ((ImportNote){"ack-mode-conflict", NOTE_REFUSAL, ack->origin, "commit", "sync", NULL}),
                 "Spring refuses to start: ack-mode record does not go with a batch listener");
    } else if (is_auto) {
        note_add(import, WARNING("overridden-key", ack->origin, "commit"),
                 "%s has no effect while enable.auto.commit is on", key);
    } else {
        if (is_manual)
            note_add(import, REMARK("manual-ack", ack->origin, "commit"),
                     "%s: the listener is taken to acknowledge all that it gets before it returns", key);
        return true;
    }
    return false;
}

/* The container switches automatic commits off unless they are set. The two usual ack modes are written as
 * "commit", which means them under Spring, so that a study can vary either. */
void spring_settle_commits(Import *import)
{
    const char *framework = fact_text(import, "framework");
    if (framework == NULL || !g_str_has_prefix(framework, framework_facts(FRAMEWORK_SPRING)->id))
        return;
    const Fact *automatic = fact_find(import, "enable.auto.commit");
    const bool is_auto = automatic != NULL && cJSON_IsTrue(automatic->value);
    const Fact *ack = fact_find(import, LISTENER_ACK_MODE);
    const Origin origin = ack != NULL ? ack->origin : fact_find(import, "framework")->origin;
    if (ack != NULL || is_auto)
        fact_drop(import, "commit");
    const bool holds = ack != NULL && ack_mode_holds(import, ack, is_auto);
    const bool is_record = holds && strcmp(ack->value->valuestring, "record") == 0;
    if (holds && !is_record && strcmp(ack->value->valuestring, "batch") != 0)
        return;
    if (!is_auto && fact_find(import, "commit") == NULL)
        fact_state(import, "commit", cJSON_CreateString(is_record ? "record" : "sync"), origin,
                   ack != NULL ? TRUST_CONFIGURED : TRUST_IMPLIED);
    fact_drop(import, LISTENER_ACK_MODE);
}
