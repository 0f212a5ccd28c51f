/* KafkaProperties. From the lowest: spring.kafka.client-id, spring.kafka.properties, the typed keys of
 * spring.kafka.consumer, and spring.kafka.consumer.properties. */
#include "import/settings/setting.h"
#include "import/spring/spring.h"

#include <string.h>

#define COMMON_MAP "spring.kafka.properties."
#define CONSUMER_MAP "spring.kafka.consumer.properties."

static const struct TypedKey {
    const char *key;
    const char *setting;
    SpringType type;
} TYPED_KEYS[] = {
    {"auto-commit-interval", "auto.commit.interval.ms", SPRING_DURATION},
    {"auto-offset-reset", "auto.offset.reset", SPRING_TEXT},
    {"client-id", "client.id", SPRING_TEXT},
    {"enable-auto-commit", "enable.auto.commit", SPRING_BOOLEAN},
    {"fetch-max-wait", "fetch.max.wait.ms", SPRING_DURATION},
    {"fetch-min-size", "fetch.min.bytes", SPRING_SIZE},
    {"group-id", "group.id", SPRING_TEXT},
    {"heartbeat-interval", "heartbeat.interval.ms", SPRING_DURATION},
    {"max-poll-interval", "max.poll.interval.ms", SPRING_DURATION},
    {"max-poll-records", "max.poll.records", SPRING_INTEGER},
};

/* What Spring binds besides, and has no bearing on the group or is read with the listener. */
#define OTHER_KEYS                                                                                           \
    "^spring\\.kafka\\.((consumer\\.)?(bootstrap\\.?servers|ssl|security|client\\.?id)|"                     \
    "producer|admin|jaas|template|retry|consumer\\.(key|value)\\.?deserializer|"                             \
    "listener\\.(type|ack\\.?(mode|count|time)|async\\.?acks|client\\.?id|concurrency|poll\\.?timeout|"      \
    "no\\.?poll|idle|monitor|log\\.?container|missing|immediate|auto\\.?startup|change|observation|auth|"    \
    "only\\.?log))"

static const struct TypedKey *typed_key_of(const char *setting)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPED_KEYS); i++)
        if (strcmp(TYPED_KEYS[i].setting, setting) == 0)
            return &TYPED_KEYS[i];
    return NULL;
}

const char *spring_typed_key(const char *setting)
{
    return typed_key_of(setting) != NULL ? typed_key_of(setting)->key : NULL;
}

/* What follows the prefix, as the user spelt it but for brackets: a map's keys are not relaxed. */
static char *key_under(const Entry *entry, const char *prefix)
{
    if (!g_str_has_prefix(entry->canonical, prefix))
        return NULL;
    if (entry_is_variable(entry) && strchr(entry->key, '.') == NULL)
        return g_strdup(entry->canonical + strlen(prefix));
    GString *key = g_string_new(entry->key);
    g_string_replace(key, ".[", ".", 0);
    g_string_replace(key, "[", ".", 0);
    g_string_replace(key, "]", "", 0);
    const char *rest = key->str;
    for (const char *c = prefix; *c != '\0'; c++)
        if (*c == '.' && strchr(rest, '.') != NULL)
            rest = strchr(rest, '.') + 1;
    return g_string_free(g_string_erase(key, 0, rest - key->str), FALSE);
}

static GHashTable *read_map(const Import *import, const Lookup *lookup, const char *prefix)
{
    GHashTable *map = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < lookup->entries->len; i++) {
        Entry *entry = lookup->entries->pdata[i];
        g_autofree char *name = key_under(entry, prefix);
        if (name == NULL || !client_knows(import, name))
            continue;
        entry->is_referred_to = true;
        g_hash_table_insert(map, g_steal_pointer(&name), entry);
    }
    return map;
}

typedef struct Binder {
    Import *import;
    Lookup *lookup;
    GHashTable *common;
    GHashTable *consumer;
    GError **error;
} Binder;

/* Leaves `*entry` NULL for a key that is absent or empty. Only an empty reset reaches Kafka, which refuses
 * it. */
static bool read_typed(const Binder *binder, const char *key, SpringType type, Entry **entry, Resolved *value)
{
    *entry = lookup_find(binder->lookup, key);
    if (*entry == NULL)
        return true;
    (*entry)->is_referred_to = true;
    if (!lookup_resolve(binder->import, binder->lookup, *entry, value, binder->error))
        return false;
    if (value->text != NULL && value->text[0] == '\0' && !g_str_has_suffix(key, "auto-offset-reset")) {
        *entry = NULL;
        return true;
    }
    g_autofree char *converted = value->text != NULL ? spring_convert(type, *entry, value->text) : NULL;
    /* Kafka refuses all that Spring does, so the text goes on to get its note there. */
    if (converted != NULL)
        value->text = import_keep(binder->import, converted);
    return true;
}

/* The container tells its consumers apart by their number. */
static void take(Import *import, const char *name, Resolved value, const Entry *entry)
{
    const bool is_numbered = strcmp(name, "group.instance.id") == 0 ||
                             (strcmp(name, "client.id") == 0 && fact_number(import, "threads", 1) > 1);
    if (is_numbered && value.text != NULL && value.text[0] != '\0' && strchr(value.text, '#') == NULL)
        value.text = import_format(import, "%s-{thread}", value.text);
    setting_take(import, name, &value, entry->origin, TRUST_CONFIGURED);
}

static bool bind_setting(const Binder *binder, const char *name)
{
    const struct TypedKey *typed = typed_key_of(name);
    const bool is_client_id = strcmp(name, "client.id") == 0;
    g_autofree char *key = typed != NULL ? g_strconcat("spring.kafka.consumer.", typed->key, NULL) : NULL;
    Entry *entry = NULL;
    Resolved value = {0};
    if (is_client_id && !read_typed(binder, "spring.kafka.listener.client-id", SPRING_TEXT, &entry, &value))
        return false;
    Entry *raw = entry == NULL ? g_hash_table_lookup(binder->consumer, name) : NULL;
    if (entry == NULL && typed != NULL && !read_typed(binder, key, typed->type, &entry, &value))
        return false;
    if (entry != NULL && raw == NULL && strcmp(name, "max.poll.interval.ms") == 0 &&
        !spring_binds_poll_interval(binder->import, entry))
        entry = NULL;
    if (entry == NULL && raw == NULL)
        raw = g_hash_table_lookup(binder->common, name);
    if (entry == NULL && raw == NULL && is_client_id &&
        !read_typed(binder, "spring.kafka.client-id", SPRING_TEXT, &entry, &value))
        return false;
    const char *typed_text = value.text;
    /* Spring converts a typed key even where a raw one then replaces it. */
    g_autofree char *converted = entry != NULL && typed != NULL && typed_text != NULL
                                     ? spring_convert(typed->type, entry, typed_text)
                                     : NULL;
    if (entry != NULL && typed != NULL && typed_text != NULL && converted == NULL)
        raw = NULL;
    if (raw != NULL && !lookup_resolve(binder->import, binder->lookup, raw, &value, binder->error))
        return false;
    if (raw != NULL && entry != NULL && g_strcmp0(typed_text, value.text) != 0) {
        g_autofree char *place = origin_place(&raw->origin);
        note_add(binder->import, WARNING("overridden-key", entry->origin, name),
                 "%s has no effect, as " CONSUMER_MAP "%s in %s comes first", entry->key, name, place);
    }
    if (raw != NULL || entry != NULL)
        take(binder->import, name, value, raw != NULL ? raw : entry);
    return true;
}

static void report_unmodelled(Import *import, const Lookup *lookup, const Entry *entry)
{
    g_autofree char *consumer = key_under(entry, CONSUMER_MAP);
    g_autofree char *common = key_under(entry, COMMON_MAP);
    const char *name = entry == lookup_find(lookup, "spring.kafka.consumer.isolation-level")
                           ? "isolation.level"
                       : consumer != NULL ? consumer
                                          : common;
    if (name != NULL && client_knows(import, name) && client_setting(import, name) == NULL)
        setting_take(import, name, &(Resolved){.text = entry->value}, entry->origin, TRUST_CONFIGURED);
}

static bool is_typed(const Lookup *lookup, const Entry *entry)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPED_KEYS); i++) {
        g_autofree char *key = g_strconcat("spring.kafka.consumer.", TYPED_KEYS[i].key, NULL);
        g_autofree char *canonical = key_canonical(key);
        if (strcmp(entry->canonical, canonical) == 0 ||
            (entry_is_variable(entry) && strcmp(entry->canonical, g_strdelimit(key, "-", '.')) == 0))
            return true;
    }
    return entry == lookup_find(lookup, "spring.kafka.consumer.isolation-level");
}

static void report_the_rest(Import *import, const Lookup *lookup)
{
    static const char *const PREFIXES[] = {
        CONSUMER_MAP, COMMON_MAP, "spring.kafka.consumer.", "spring.kafka.listener.", "spring.kafka.", NULL};
    g_autoptr(GRegex) other_keys = g_regex_new(OTHER_KEYS, G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < lookup->entries->len; i++) {
        const Entry *entry = lookup->entries->pdata[i];
        g_autofree char *own = NULL;
        for (const char *const *prefix = PREFIXES; *prefix != NULL && own == NULL; prefix++)
            own = key_under(entry, *prefix);
        if (lookup_find(lookup, entry->key) != entry ||
            g_hash_table_lookup(lookup->by_canonical, entry->canonical) != entry)
            continue;
        const bool is_streams = g_str_has_prefix(entry->canonical, "spring.kafka.streams.");
        if (own != NULL)
            report_unmodelled(import, lookup, entry);
        if (!is_streams && !entry->is_referred_to &&
            (own == NULL ||
             (!g_regex_match(other_keys, entry->canonical, 0, NULL) && !is_typed(lookup, entry))))
            ignored_keys_report(import, entry, own);
    }
}

bool spring_bind(Import *import, Lookup *lookup, GError **error)
{
    g_autoptr(GHashTable) common = read_map(import, lookup, COMMON_MAP);
    g_autoptr(GHashTable) consumer = read_map(import, lookup, CONSUMER_MAP);
    const Binder binder = {import, lookup, common, consumer, error};
    if (import->is_spring && !spring_bind_threads(import, lookup, error))
        return false;
    for (const Setting *setting = settings_table(SIDE_CLIENT); setting->name != NULL; setting++)
        if (!bind_setting(&binder, setting->name))
            return false;
    if (import->is_spring &&
        (!spring_bind_commits(import, lookup, error) || !spring_bind_shutdown(import, lookup, error)))
        return false;
    report_the_rest(import, lookup);
    return true;
}
