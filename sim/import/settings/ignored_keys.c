#include "import/settings/ignored_keys.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/value.h"
#include "kafka/spelling.h"
#include "scenario/json/json.h"

#include <string.h>

enum { MOST_TYPOS = 2, SHORTEST_WITH_TYPOS = 12 };

static bool is_mistyping_of(const char *typed, const char *name)
{
    const size_t length = strlen(name);
    if (length < SHORTEST_WITH_TYPOS || strlen(typed) + MOST_TYPOS < length ||
        strlen(typed) > length + MOST_TYPOS)
        return false;
    Nearest nearest = {.typed = typed};
    nearest_offer(&nearest, name);
    return nearest.distance <= MOST_TYPOS;
}

const Setting *ignored_keys_setting_meant(const SettingTable *table, const char *key, bool allows_typos)
{
    g_autofree char *typed = key_letters(key);
    const Setting *mistyped = NULL;
    for (const Setting *setting = table->rows; setting->name != NULL; setting++) {
        g_autofree char *name = key_letters(setting->name);
        if (g_str_has_suffix(typed, name))
            return setting;
        if (allows_typos && mistyped == NULL && is_mistyping_of(typed, name))
            mistyped = setting;
        if (g_str_has_suffix(name, "ms"))
            name[strlen(name) - 2] = '\0';
        if (g_str_has_suffix(typed, name))
            return setting;
    }
    return mistyped;
}

/* The setting that a key outside the usual prefixes seems to mean. A group id or a client id is passed over,
 * since those mean too many other things. */
static const Setting *setting_meant_elsewhere(const Property *property)
{
    if (!text_contains_any(property->canonical,
                           (const char *const[]){"kafka", "consumer", "incoming", NULL}) ||
        text_contains_any(property->canonical, (const char *const[]){"producer", "admin", "outgoing", NULL}))
        return NULL;
    const Setting *setting = ignored_keys_setting_meant(family_default()->settings, property->key, false);
    return setting == NULL || strcmp(setting->name, "group.id") == 0 ||
                   strcmp(setting->name, "client.id") == 0
               ? NULL
               : setting;
}

char *ignored_keys_value_meant(const Import *import, const Setting *meant, const Property *property)
{
    g_autoptr(cJSON) value =
        property->value != NULL ? setting_value_meant(import, meant, property->value) : NULL;
    return setting_value_text(value);
}

static void report_meant(Import *import, const Property *property, Origin origin, const Setting *meant,
                         bool is_plain)
{
    ImportNote note = WARNING("ignored-key", origin, meant->name);
    g_autofree char *text = ignored_keys_value_meant(import, meant, property);
    note.value = text;
    const char *key = origin.key != NULL ? origin.key : "the key";
    if (is_plain)
        note_add(import, note, "%s is ignored: the client's name for it is %s", key, meant->name);
    else if (import->is_spring && text_matches("\\[\\d+\\]$", property->key))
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

/* A single word with a value after it is plainly a key and not a password, so it may be shown. */
static bool is_one_word(const Property *property, const char *own)
{
    return strchr(own, '.') == NULL && property->value != NULL && property->value[0] != '\0';
}

/* Returns a new text that says whose setting it is, and what the imported client does with it. */
static char *describe_foreign_setting(const ClientFamily *ours, const ClientFamily *theirs, const char *name)
{
    const Release share_only = family_share_only_since(ours, name);
    if (release_exists(share_only))
        return g_strdup_printf("%s's setting; %s %s reads it for share groups only, and older releases "
                               "refuse to start if they are given it",
                               theirs->name, ours->name, release_line_name(share_only).text);
    if (ours->settings->refuses_unknown)
        return g_strdup_printf("%s's setting, and %s refuses to start if it is given it", theirs->name,
                               ours->name);
    return g_strdup_printf("%s's setting, not %s's", theirs->name, ours->name);
}

/* Returns false if no other family has the setting. */
static bool report_other_family(Import *import, const Property *property, const char *own)
{
    const ClientFamily *theirs = family_with_setting(own, import->family);
    if (theirs == NULL)
        return false;
    const Setting *setting = settings_find(theirs->settings, own);
    /* A key such as session_timeout_ms is likelier a slip than a line from another library's file. */
    if (spelling_is_own(setting) && ignored_keys_setting_meant(import->family->settings, own, false) != NULL)
        return false;
    const char *name = setting->name;
    const char *nearest = family_counterpart(import->family, own);
    g_autofree char *whose = describe_foreign_setting(import->family, theirs, name);
    note_add(import, WARNING("other-client-key", property->origin, name), "%s is ignored: it is %s%s%s", name,
             whose, nearest != NULL ? "; the nearest here is " : "", nearest != NULL ? nearest : "");
    return true;
}

void ignored_keys_report(Import *import, const Property *property, const char *own)
{
    if (own != NULL && settings_find(import->family->settings, own) == NULL &&
        report_other_family(import, property, own))
        return;
    Origin origin = property->origin;
    const bool is_plain = form_traits(origin.form)->is_plain;
    const Setting *of_broker = own != NULL ? settings_find(&BROKER_SETTINGS, own) : NULL;
    const Setting *meant = own != NULL ? ignored_keys_setting_meant(import->family->settings, own, true)
                                       : setting_meant_elsewhere(property);
    const bool is_unbound = own != NULL && !is_plain && !g_str_has_prefix(own, "properties") &&
                            strstr(property->canonical, ".properties.") == NULL;
    if (of_broker == NULL && meant == NULL && !is_unbound)
        return;
    if (!secrets_allow_key(import, property->key) ||
        (meant == NULL && of_broker == NULL && !is_one_word(property, own)))
        origin.key = origin.leaf = NULL;
    if (of_broker != NULL)
        note_add(import, WARNING("broker-key", origin, of_broker->name),
                 "%s is ignored: it is a broker's setting, and does nothing in a client", of_broker->name);
    else if (meant != NULL)
        report_meant(import, property, origin, meant, is_plain);
    else if (property->is_unquoted_yaml && strchr(own, '.') == NULL &&
             text_matches("^[A-Za-z._-]+:[^ /]", property->value))
        note_add(import, WARNING("ignored-key", origin, NULL),
                 "what follows is read as text and not as a key, since no space comes after its colon");
    else
        note_add(import, REMARK("ignored-key", origin, NULL),
                 "%s is ignored, unless your own code reads it: Spring does not bind it",
                 origin.key != NULL ? origin.key : "the key");
}
