#include "import/spring/listener.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/placeholders.h"
#include "import/settings/property.h"
#include "import/settings/setting.h"
#include "import/spring/convert.h"
#include "scenario/json/json.h"

#include <string.h>

typedef struct ListenerKey {
    const Property *property; /* NULL if it is absent or empty */
    Resolved value;
    char word[32]; /* relaxed, as Spring reads an enum */
} ListenerKey;

static bool read_key(Import *import, PropertyLookup *lookup, const char *name, ListenerKey *key,
                     GError **error)
{
    g_autofree char *full = g_strconcat("spring.kafka.listener.", name, NULL);
    *key = (ListenerKey){.property = lookup_find(lookup, full)};
    if (key->property != NULL && !lookup_resolve(import, lookup, key->property, &key->value, error))
        return false;
    if (key->value.text == NULL)
        return true;
    g_autofree char *word = key_canonical(key->value.text);
    g_strlcpy(key->word, word, sizeof key->word);
    if (key->value.text[0] == '\0')
        key->property = NULL;
    return true;
}

static const char *advice_on_value(const ListenerKey *key)
{
    if (strpbrk(key->value.text, "\"'") != NULL)
        return ", without quotes";
    return strchr(key->value.text, '#') != NULL ? "; the comment after it counts as part of the value" : "";
}

bool spring_bind_threads(Import *import, PropertyLookup *lookup, GError **error)
{
    ListenerKey key;
    int64_t threads = 1;
    if (!read_key(import, lookup, "concurrency", &key, error))
        return false;
    if (key.property == NULL)
        return true;
    if (!note_if_unresolved(import, "threads", &key.value, key.property->origin)) {
        g_autofree char *number = spring_convert(SPRING_INTEGER, key.property, key.value.text);
        if (number != NULL && text_to_integer(number, 1, INT32_MAX, &threads))
            fact_state(import, "threads", cJSON_CreateNumber((double)threads), key.property->origin,
                       TRUST_CONFIGURED);
        else
            note_add(import, REFUSAL("bad-value", key.property->origin, "threads"),
                     "Spring refuses to start: %s must be a whole number above 0%s", key.property->key,
                     advice_on_value(&key));
    }
    fact_assume(import, "threads", cJSON_CreateNumber(1));
    return true;
}

static const struct AckMode {
    const char *word;
    const char *commit;
    bool is_manual;
    const char *caveat;
} ACK_MODES[] = {
    {"batch", "sync", false, NULL},
    {"record", "record", false, NULL},
    {"time", "sync", false, "commits that wait for ack-time; here every batch is committed"},
    {"count", "sync", false, "commits that wait for ack-count; here every batch is committed"},
    {"counttime", "sync", false,
     "commits that wait for ack-count or ack-time; here every batch is committed"},
    {"manual", "sync", true, NULL},
    {"manualimmediate", "record", true, NULL},
};

static const struct AckMode *find_ack_mode(Import *import, const ListenerKey *key)
{
    if (key->property == NULL)
        return &ACK_MODES[0];
    if (note_if_unresolved(import, "commit", &key->value, key->property->origin))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ACK_MODES); i++)
        if (strcmp(ACK_MODES[i].word, key->word) == 0)
            return &ACK_MODES[i];
    note_add(import, REFUSAL("bad-value", key->property->origin, "commit"),
             "Spring refuses to start: %s must be record, batch, time, count, count_time, manual or "
             "manual_immediate%s",
             key->property->key, advice_on_value(key));
    return NULL;
}

static bool report_unmodelled_listener_keys(Import *import, PropertyLookup *lookup, GError **error)
{
    static const struct {
        const char *name;
        SpringType type;
        const char *idle_value;
        const char *effect;
    } KEYS[] = {
        {"idle-between-polls", SPRING_DURATION, "0", "a sleep between polls; batch_cost comes close"},
        {"async-acks", SPRING_BOOLEAN, "false", "pausing until all is acknowledged; workers come close"},
        {"immediate-stop", SPRING_BOOLEAN, "false", "stopping in the middle of a batch"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        ListenerKey key;
        if (!read_key(import, lookup, KEYS[i].name, &key, error))
            return false;
        g_autofree char *value = key.property != NULL && key.value.text != NULL
                                     ? spring_convert(KEYS[i].type, key.property, key.value.text)
                                     : NULL;
        if (key.property != NULL && g_strcmp0(value, KEYS[i].idle_value) != 0)
            note_add(import, WARNING("not-modelled", key.property->origin, NULL),
                     "%s: " IMPORT_NOT_MODELLED "%s", key.property->key, KEYS[i].effect);
    }
    return true;
}

/* The container switches auto commit off unless it is set, and then commits for the listener. */
bool spring_bind_commits(Import *import, PropertyLookup *lookup, GError **error)
{
    ListenerKey ack;
    ListenerKey type;
    if (!read_key(import, lookup, "ack-mode", &ack, error) || !read_key(import, lookup, "type", &type, error))
        return false;
    const struct AckMode *mode = find_ack_mode(import, &ack);
    const Fact *auto_commit = fact_find(import, "enable.auto.commit");
    const bool is_auto = auto_commit != NULL && cJSON_IsTrue(auto_commit->value);
    const bool takes_batches = strcmp(type.word, "batch") == 0;
    const Origin origin = ack.property != NULL ? ack.property->origin : import->settings_file;
    if (mode != NULL && mode->is_manual && is_auto)
        note_add(
            import,
            ((ImportNote){"ack-mode-conflict", NOTE_REFUSAL, origin, "enable.auto.commit", "false", NULL}),
            "Spring refuses to start: a manual ack-mode needs enable.auto.commit off");
    else if (mode != NULL && takes_batches && strcmp(mode->word, "record") == 0)
        note_add(import, ((ImportNote){"ack-mode-conflict", NOTE_REFUSAL, origin, "commit", "sync", NULL}),
                 "Spring refuses to start: ack-mode record does not go with a batch listener");
    else if (ack.property != NULL && is_auto)
        note_add(import, WARNING("overridden-key", origin, "commit"),
                 "%s has no effect while enable.auto.commit is on", ack.property->key);
    else if (mode != NULL && mode->caveat != NULL)
        note_add(import, WARNING("not-modelled", origin, "commit"), "%s: " IMPORT_NOT_MODELLED "%s",
                 origin.key, mode->caveat);
    else if (mode != NULL && mode->is_manual)
        note_add(import, REMARK("manual-ack", origin, "commit"),
                 "%s: the listener is taken to acknowledge all that it gets before it returns", origin.key);
    if (!is_auto && mode != NULL)
        fact_state(import, "commit", cJSON_CreateString(takes_batches ? "sync" : mode->commit), origin,
                   ack.property != NULL ? TRUST_CONFIGURED : TRUST_IMPLIED);
    else if (!is_auto)
        fact_assume(import, "commit", cJSON_CreateString("sync"));
    return report_unmodelled_listener_keys(import, lookup, error);
}
