/* spring.kafka.listener: what the container does with its consumers. */
#include "engine/text.h"
#include "import/settings/setting.h"
#include "import/spring/spring.h"

#include <string.h>

typedef struct ListenerKey {
    const Entry *entry; /* NULL if it is absent or empty */
    Resolved value;
    char word[32]; /* relaxed, as Spring reads an enum */
} ListenerKey;

static bool read_key(Import *import, Lookup *lookup, const char *name, ListenerKey *key, GError **error)
{
    g_autofree char *full = g_strconcat("spring.kafka.listener.", name, NULL);
    *key = (ListenerKey){.entry = lookup_find(lookup, full)};
    if (key->entry != NULL && !lookup_resolve(import, lookup, key->entry, &key->value, error))
        return false;
    if (key->value.text == NULL)
        return true;
    g_autofree char *word = key_canonical(key->value.text);
    g_strlcpy(key->word, word, sizeof key->word);
    if (key->value.text[0] == '\0')
        key->entry = NULL;
    return true;
}

static const char *hint(const ListenerKey *key)
{
    if (strpbrk(key->value.text, "\"'") != NULL)
        return ", without quotes";
    return strchr(key->value.text, '#') != NULL ? "; the comment after it counts as part of the value" : "";
}

bool spring_bind_threads(Import *import, Lookup *lookup, GError **error)
{
    ListenerKey key;
    int64_t threads = 1;
    if (!read_key(import, lookup, "concurrency", &key, error))
        return false;
    if (key.entry == NULL)
        return true;
    if (!note_if_unknown(import, "threads", &key.value, key.entry->origin)) {
        g_autofree char *number = spring_convert(SPRING_INTEGER, key.entry, key.value.text);
        if (number != NULL && text_to_integer(number, 1, INT32_MAX, &threads))
            fact_state(import, "threads", cJSON_CreateNumber((double)threads), key.entry->origin,
                       TRUST_CONFIGURED);
        else
            note_add(import, REFUSAL("bad-value", key.entry->origin, "threads"),
                     "Spring refuses to start: %s must be a whole number above 0%s", key.entry->key,
                     hint(&key));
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
    if (key->entry == NULL)
        return &ACK_MODES[0];
    if (note_if_unknown(import, "commit", &key->value, key->entry->origin))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ACK_MODES); i++)
        if (strcmp(ACK_MODES[i].word, key->word) == 0)
            return &ACK_MODES[i];
    note_add(import, REFUSAL("bad-value", key->entry->origin, "commit"),
             "Spring refuses to start: %s must be record, batch, time, count, count_time, manual or "
             "manual_immediate%s",
             key->entry->key, hint(key));
    return NULL;
}

static bool report_unmodelled_listener_keys(Import *import, Lookup *lookup, GError **error)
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
        g_autofree char *value = key.entry != NULL && key.value.text != NULL
                                     ? spring_convert(KEYS[i].type, key.entry, key.value.text)
                                     : NULL;
        if (key.entry != NULL && g_strcmp0(value, KEYS[i].idle_value) != 0)
            note_add(import, WARNING("not-modelled", key.entry->origin, NULL),
                     "%s: rebalsim does not model %s", key.entry->key, KEYS[i].effect);
    }
    return true;
}

/* The container switches auto commit off unless it is set, and then commits for the listener. */
bool spring_bind_commits(Import *import, Lookup *lookup, GError **error)
{
    ListenerKey ack;
    ListenerKey type;
    if (!read_key(import, lookup, "ack-mode", &ack, error) || !read_key(import, lookup, "type", &type, error))
        return false;
    const struct AckMode *mode = find_ack_mode(import, &ack);
    const Fact *auto_commit = fact_find(import, "enable.auto.commit");
    const bool is_auto = auto_commit != NULL && cJSON_IsTrue(auto_commit->value);
    const bool takes_batches = strcmp(type.word, "batch") == 0;
    const Origin origin = ack.entry != NULL ? ack.entry->origin : import->home;
    if (mode != NULL && mode->is_manual && is_auto)
        note_add(
            import,
            ((ImportNote){"ack-mode-conflict", NOTE_REFUSAL, origin, "enable.auto.commit", "false", NULL}),
            "Spring refuses to start: a manual ack-mode needs enable.auto.commit off");
    else if (mode != NULL && takes_batches && strcmp(mode->word, "record") == 0)
        note_add(import, ((ImportNote){"ack-mode-conflict", NOTE_REFUSAL, origin, "commit", "sync", NULL}),
                 "Spring refuses to start: ack-mode record does not go with a batch listener");
    else if (ack.entry != NULL && is_auto)
        note_add(import, WARNING("overridden-key", origin, "commit"),
                 "%s has no effect while enable.auto.commit is on", ack.entry->key);
    else if (mode != NULL && mode->caveat != NULL)
        note_add(import, WARNING("not-modelled", origin, "commit"), "%s: rebalsim does not model %s",
                 origin.key, mode->caveat);
    else if (mode != NULL && mode->is_manual)
        note_add(import, REMARK("manual-ack", origin, "commit"),
                 "%s: the listener is taken to acknowledge all that it gets before it returns", origin.key);
    if (!is_auto && mode != NULL)
        fact_state(import, "commit", cJSON_CreateString(takes_batches ? "sync" : mode->commit), origin,
                   ack.entry != NULL ? TRUST_CONFIGURED : TRUST_IMPLIED);
    else if (!is_auto)
        fact_assume(import, "commit", cJSON_CreateString("sync"));
    return report_unmodelled_listener_keys(import, lookup, error);
}
