#include "import/spring/bind.h"

#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/ignored_keys.h"
#include "import/settings/placeholders.h"
#include "import/settings/property.h"
#include "import/settings/setting.h"
#include "import/spring/boot.h"
#include "import/spring/convert.h"
#include "import/spring/listener.h"
#include "import/spring/release.h"
#include "import/spring/typed_keys.h"

#include <string.h>

#define COMMON_MAP "spring.kafka.properties."
#define CONSUMER_MAP "spring.kafka.consumer.properties."

/* The other keys that Spring binds. They have no bearing on the group, or are read with the listener. */
#define OTHER_KEYS                                                                                           \
    "^spring\\.kafka\\.((consumer\\.)?(bootstrap\\.?servers|ssl|security|client\\.?id)|"                     \
    "producer|admin|jaas|template|retry|consumer\\.(key|value)\\.?deserializer|"                             \
    "listener\\.(type|ack\\.?(mode|count|time)|async\\.?acks|client\\.?id|concurrency|poll\\.?timeout|"      \
    "no\\.?poll|idle|monitor|log\\.?container|missing|immediate|auto\\.?startup|change|observation|auth|"    \
    "only\\.?log))"

/* Returns what follows the prefix in the key, or NULL. Spring does not relax the keys of a map, so only
 * brackets are changed. */
static char *key_under(const Property *property, const char *prefix)
{
    if (!g_str_has_prefix(property->canonical, prefix))
        return NULL;
    if (property_is_variable(property) && strchr(property->key, '.') == NULL)
        return g_strdup(property->canonical + strlen(prefix));
    GString *key = g_string_new(property->key);
    g_string_replace(key, ".[", ".", 0);
    g_string_replace(key, "[", ".", 0);
    g_string_replace(key, "]", "", 0);
    const char *rest = key->str;
    for (const char *c = prefix; *c != '\0'; c++)
        if (*c == '.' && strchr(rest, '.') != NULL)
            rest = strchr(rest, '.') + 1;
    return g_string_free(g_string_erase(key, 0, rest - key->str), FALSE);
}

static GHashTable *read_map(const Import *import, const PropertyLookup *lookup, const char *prefix)
{
    GHashTable *map = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < lookup->properties->len; i++) {
        Property *property = lookup->properties->pdata[i];
        g_autofree char *name = key_under(property, prefix);
        if (name == NULL || !settings_accept(import->family->settings, name))
            continue;
        property->is_referred_to = true;
        g_hash_table_insert(map, g_steal_pointer(&name), property);
    }
    return map;
}

typedef struct Binder {
    Import *import;
    PropertyLookup *lookup;
    GHashTable *common;
    GHashTable *consumer;
    GError **error;
} Binder;

/* Leaves `*property` NULL for a key that is absent or empty. Only an empty reset reaches Kafka, which refuses
 * it. */
static bool read_typed(const Binder *binder, const char *key, SpringType type, Property **property,
                       Resolved *value)
{
    *property = lookup_find(binder->lookup, key);
    if (*property == NULL)
        return true;
    (*property)->is_referred_to = true;
    if (!lookup_resolve(binder->import, binder->lookup, *property, value, binder->error))
        return false;
    if (value->text != NULL && value->text[0] == '\0' && !g_str_has_suffix(key, "auto-offset-reset")) {
        *property = NULL;
        return true;
    }
    g_autofree char *converted = value->text != NULL ? spring_convert(type, *property, value->text) : NULL;
    /* Kafka refuses all that Spring does, so the text goes on to get its note there. */
    if (converted != NULL)
        value->text = import_keep(binder->import, converted);
    return true;
}

/* The container tells its consumers apart by their number. */
static void take_setting(Import *import, const char *name, Resolved value, const Property *property)
{
    const bool is_numbered = strcmp(name, "group.instance.id") == 0 ||
                             (strcmp(name, "client.id") == 0 && fact_number(import, "threads", 1) > 1);
    if (is_numbered && value.text != NULL && value.text[0] != '\0' && strchr(value.text, '#') == NULL)
        value.text = import_format(import, "%s-{thread}", value.text);
    setting_take(import, name, &value, property->origin, TRUST_CONFIGURED);
}

/* Takes one setting from the highest place that has it. `property` is a typed key, which Spring converts, and
 * `raw` is a key in one of the two maps, which goes to Kafka as it is. The consumer's map hides a typed key,
 * and a typed key hides the common map. client.id has two more typed keys: the listener's, above all of
 * these, and spring.kafka.client-id, below them. */
static bool bind_setting(const Binder *binder, const char *name)
{
    const TypedKey *typed = typed_key_of(name);
    const bool is_client_id = strcmp(name, "client.id") == 0;
    g_autofree char *key = typed != NULL ? g_strconcat("spring.kafka.consumer.", typed->key, NULL) : NULL;
    Property *property = NULL;
    Resolved value = {0};
    if (is_client_id &&
        !read_typed(binder, "spring.kafka.listener.client-id", SPRING_TEXT, &property, &value))
        return false;
    Property *raw = property == NULL ? g_hash_table_lookup(binder->consumer, name) : NULL;
    if (property == NULL && typed != NULL && !read_typed(binder, key, typed->type, &property, &value))
        return false;
    if (property != NULL && raw == NULL && strcmp(name, "max.poll.interval.ms") == 0 &&
        !spring_binds_poll_interval(binder->import, property))
        property = NULL;
    if (property == NULL && raw == NULL)
        raw = g_hash_table_lookup(binder->common, name);
    if (property == NULL && raw == NULL && is_client_id &&
        !read_typed(binder, "spring.kafka.client-id", SPRING_TEXT, &property, &value))
        return false;
    const char *typed_text = value.text;
    /* Spring converts a typed key even where a raw one then replaces it. */
    g_autofree char *converted = property != NULL && typed != NULL && typed_text != NULL
                                     ? spring_convert(typed->type, property, typed_text)
                                     : NULL;
    if (property != NULL && typed != NULL && typed_text != NULL && converted == NULL)
        raw = NULL;
    if (raw != NULL && !lookup_resolve(binder->import, binder->lookup, raw, &value, binder->error))
        return false;
    if (raw != NULL && property != NULL && g_strcmp0(typed_text, value.text) != 0) {
        g_autofree char *place = origin_place(&raw->origin);
        note_add(binder->import, WARNING("overridden-key", property->origin, name),
                 "%s has no effect, as " CONSUMER_MAP "%s in %s comes first", property->key, name, place);
    }
    if (raw != NULL || property != NULL)
        take_setting(binder->import, name, value, raw != NULL ? raw : property);
    return true;
}

static void report_unmodelled(Import *import, const PropertyLookup *lookup, const Property *property)
{
    g_autofree char *consumer = key_under(property, CONSUMER_MAP);
    g_autofree char *common = key_under(property, COMMON_MAP);
    const char *name = property == lookup_find(lookup, "spring.kafka.consumer.isolation-level")
                           ? "isolation.level"
                       : consumer != NULL ? consumer
                                          : common;
    if (name != NULL && settings_accept(import->family->settings, name) &&
        settings_find(import->family->settings, name) == NULL)
        setting_take(import, name, &(Resolved){.text = property->value}, property->origin, TRUST_CONFIGURED);
}

static bool is_typed(const Property *property)
{
    for (const TypedKey *typed = TYPED_KEYS; typed->key != NULL; typed++) {
        g_autofree char *key = g_strconcat("spring.kafka.consumer.", typed->key, NULL);
        g_autofree char *canonical = key_canonical(key);
        if (strcmp(property->canonical, canonical) == 0 ||
            (property_is_variable(property) && strcmp(property->canonical, g_strdelimit(key, "-", '.')) == 0))
            return true;
    }
    return false;
}

static void report_the_rest(Import *import, const PropertyLookup *lookup)
{
    static const char *const PREFIXES[] = {
        CONSUMER_MAP, COMMON_MAP, "spring.kafka.consumer.", "spring.kafka.listener.", "spring.kafka.", NULL};
    g_autoptr(GRegex) other_keys = g_regex_new(OTHER_KEYS, G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < lookup->properties->len; i++) {
        const Property *property = lookup->properties->pdata[i];
        g_autofree char *own = NULL;
        for (const char *const *prefix = PREFIXES; *prefix != NULL && own == NULL; prefix++)
            own = key_under(property, *prefix);
        if (lookup_find(lookup, property->key) != property ||
            g_hash_table_lookup(lookup->by_canonical, property->canonical) != property)
            continue;
        const bool is_for_others = g_str_has_prefix(property->canonical, "spring.kafka.streams.") ||
                                   g_str_has_prefix(property->canonical, "spring.cloud.stream.");
        if (own != NULL)
            report_unmodelled(import, lookup, property);
        if (!is_for_others && !property->is_referred_to &&
            (own == NULL ||
             (!g_regex_match(other_keys, property->canonical, 0, NULL) && !is_typed(property))))
            ignored_keys_report(import, property, own);
    }
}

bool spring_bind(Import *import, PropertyLookup *lookup, GError **error)
{
    g_autoptr(GHashTable) common = read_map(import, lookup, COMMON_MAP);
    g_autoptr(GHashTable) consumer = read_map(import, lookup, CONSUMER_MAP);
    const Binder binder = {import, lookup, common, consumer, error};
    if (import->is_spring && !spring_bind_threads(import, lookup, error))
        return false;
    for (const Setting *setting = family_default()->settings->rows; setting->name != NULL; setting++)
        if (!bind_setting(&binder, setting->name))
            return false;
    if (import->is_spring &&
        (!spring_bind_listener(import, lookup, error) || !spring_bind_shutdown(import, lookup, error)))
        return false;
    if (import->is_spring)
        spring_state_framework(import, import->settings_file);
    report_the_rest(import, lookup);
    return true;
}

char *spring_key_for(const char *key)
{
    if (g_str_has_prefix(key, LISTENER_KEYS))
        return g_strdup(key);
    if (strchr(key, '.') == NULL)
        return g_strconcat("spring.kafka.listener.", strcmp(key, "threads") == 0 ? "concurrency" : "ack-mode",
                           NULL);
    /* Before Boot 3.5 max-poll-interval is not bound, and the raw key works in all. */
    const TypedKey *typed = strcmp(key, "max.poll.interval.ms") != 0 ? typed_key_of(key) : NULL;
    return g_strconcat("spring.kafka.consumer.", typed != NULL ? typed->key : "properties.",
                       typed != NULL ? "" : key, NULL);
}
