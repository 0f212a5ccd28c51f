/* Keys that look like settings, but reach no client. */
#include "engine/text.h"
#include "import/secrets.h"
#include "import/settings/value.h"

#include <string.h>

enum { MOST_SLIPS = 2, SHORTEST_WITH_SLIPS = 12 };

/* "sessiontimeoutms", from any spelling. */
static char *squash(const char *key)
{
    char *squashed = g_ascii_strdown(key, -1);
    char *out = squashed;
    for (const char *c = squashed; *c != '\0'; c++)
        if (g_ascii_isalnum(*c))
            *out++ = *c;
    *out = '\0';
    return squashed;
}

static bool is_slip_of(const char *typed, const char *name)
{
    const size_t length = strlen(name);
    if (length < SHORTEST_WITH_SLIPS || strlen(typed) + MOST_SLIPS < length ||
        strlen(typed) > length + MOST_SLIPS)
        return false;
    Nearest nearest = {.typed = typed};
    nearest_offer(&nearest, name);
    return nearest.distance <= MOST_SLIPS;
}

/* The setting with which the key ends, with or without its unit, or that it mistypes. */
static const Setting *setting_meant(SettingSide side, const char *key, bool allows_slips)
{
    g_autofree char *typed = squash(key);
    const Setting *slip = NULL;
    for (const Setting *setting = settings_table(side); setting->name != NULL; setting++) {
        g_autofree char *name = squash(setting->name);
        if (g_str_has_suffix(typed, name))
            return setting;
        if (allows_slips && slip == NULL && is_slip_of(typed, name))
            slip = setting;
        if (g_str_has_suffix(name, "ms"))
            name[strlen(name) - 2] = '\0';
        if (g_str_has_suffix(typed, name))
            return setting;
    }
    return slip;
}

static bool mentions(const char *text, const char *const *words)
{
    for (; *words != NULL; words++)
        if (strstr(text, *words) != NULL)
            return true;
    return false;
}

/* Group and client ids mean too many other things. */
static const Setting *setting_meant_elsewhere(const Entry *entry)
{
    if (!mentions(entry->canonical, (const char *const[]){"kafka", "consumer", "incoming", NULL}) ||
        mentions(entry->canonical, (const char *const[]){"producer", "admin", "outgoing", NULL}))
        return NULL;
    const Setting *setting = setting_meant(SIDE_CLIENT, entry->key, false);
    return setting == NULL || strcmp(setting->name, "group.id") == 0 ||
                   strcmp(setting->name, "client.id") == 0
               ? NULL
               : setting;
}

static void report_meant(Import *import, const Entry *entry, Origin origin, const Setting *meant,
                         bool is_plain)
{
    ImportNote note = WARNING("ignored-key", origin, meant->name);
    g_autoptr(cJSON) value = entry->value != NULL ? value_meant(import, meant, entry->value) : NULL;
    g_autofree char *text = value_text(value);
    note.value = text;
    const char *key = origin.key != NULL ? origin.key : "the key";
    if (is_plain)
        note_add(import, note, "%s is ignored: the client's name for it is %s", key, meant->name);
    else if (import->is_spring && text_matches("\\[\\d+\\]$", entry->key))
        note_add(import, note, "a list is ignored: Spring hands on %s only as one text, with commas",
                 meant->name);
    else if (import->is_spring)
        note_add(import, note,
                 "%s is ignored, unless your own code reads it; Spring binds "
                 "spring.kafka.consumer.properties.%s",
                 key, meant->name);
    else
        note_add(import, note, "%s is ignored, unless your own code reads it; if so, add --set %s=%s", key,
                 meant->name, note.value != NULL ? note.value : "VALUE");
}

/* With a value after it, that is plainly a key. */
static bool is_one_word(const Entry *entry, const char *own)
{
    return strchr(own, '.') == NULL && entry->value != NULL && entry->value[0] != '\0';
}

static bool report_other_family(Import *import, const Entry *entry, const char *own)
{
    const Setting *theirs = setting_find(import->is_librdkafka ? SIDE_CLIENT : SIDE_RDKAFKA, own);
    if (theirs == NULL)
        return false;
    const char *ours = setting_counterpart(client_side(import), own);
    const bool is_for_share_groups =
        import->is_librdkafka && setting_share_only_since(theirs->name) != RELEASE_UNENDING;
    note_add(import, WARNING("other-client-key", entry->origin, theirs->name), "%s is ignored: it is %s%s%s",
             theirs->name,
             is_for_share_groups ? "the Java client's setting; librdkafka 2.15 reads it for share groups "
                                   "only, and older releases refuse to start if they are given it"
             : import->is_librdkafka
                 ? "the Java client's setting, and librdkafka refuses to start if it is given it"
                 : "librdkafka's setting, not the Java client's",
             ours != NULL ? "; the nearest here is " : "", ours != NULL ? ours : "");
    return true;
}

void ignored_keys_report(Import *import, const Entry *entry, const char *own)
{
    if (own != NULL && client_setting(import, own) == NULL && report_other_family(import, entry, own))
        return;
    Origin origin = entry->origin;
    const bool is_plain = origin.form == FORM_JAVA_PROPERTIES || origin.form == FORM_LIBRDKAFKA_PROPERTIES;
    const Setting *of_broker = own != NULL ? setting_find(SIDE_BROKER, own) : NULL;
    const Setting *meant =
        own != NULL ? setting_meant(client_side(import), own, true) : setting_meant_elsewhere(entry);
    const bool is_unbound = own != NULL && !is_plain && !g_str_has_prefix(own, "properties") &&
                            strstr(entry->canonical, ".properties.") == NULL;
    if (of_broker == NULL && meant == NULL && !is_unbound)
        return;
    if (!secrets_allow_key(import, entry->key) ||
        (meant == NULL && of_broker == NULL && !is_one_word(entry, own)))
        origin.key = origin.leaf = NULL;
    if (of_broker != NULL)
        note_add(import, WARNING("broker-key", origin, of_broker->name),
                 "%s is ignored: it is a broker's setting, and does nothing in a client", of_broker->name);
    else if (meant != NULL)
        report_meant(import, entry, origin, meant, is_plain);
    else if (entry->is_unquoted_yaml && strchr(own, '.') == NULL &&
             text_matches("^[A-Za-z._-]+:[^ /]", entry->value))
        note_add(import, WARNING("ignored-key", origin, NULL),
                 "what follows is read as text and not as a key, since no space comes after its colon");
    else
        note_add(import, REMARK("ignored-key", origin, NULL),
                 "%s is ignored, unless your own code reads it: Spring does not bind it",
                 origin.key != NULL ? origin.key : "the key");
}
