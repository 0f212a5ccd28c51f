#include "scenario/secrets.h"

#include "engine/text.h"
#include "kafka/family.h"

#include <string.h>

static const char *const PASSWORDS[] = {"password", "passwd",     "pass",        "pwd", "secret",
                                        "token",    "credential", "credentials", NULL};
static const char *const HOSTS[] = {"host",    "hosts", "hostname", "server", "servers", "broker",
                                    "brokers", "url",   "uri",      "ip",     "address", NULL};
static const char *const LOGINS[] = {"user", "username", "key", "apikey", NULL};

/* The families of settings that have to do with logging in, and words that hint at it anywhere in a key. */
#define WITHHELD_SETTINGS                                                                                    \
    "(?i)^(sasl|ssl|https|config\\.providers)\\.|listeners$|passw|passphrase|secret|token|credential|"       \
    "auth(?!or)|user\\.info|api.?key|access.?key|connection.?string"

static bool ends_with_word(const char *key, const char *const *words)
{
    const size_t length = strlen(key);
    for (; *words != NULL; words++) {
        if (strlen(*words) > length)
            continue;
        const char *end = key + length - strlen(*words);
        if (g_ascii_strcasecmp(end, *words) == 0 &&
            (end == key || !g_ascii_isalpha(end[-1]) || (g_ascii_isupper(*end) && g_ascii_islower(end[-1]))))
            return true;
    }
    return false;
}

bool key_is_password(const char *key)
{
    g_autofree char *lower = g_ascii_strdown(key, -1);
    return ends_with_word(key, PASSWORDS) || g_str_has_suffix(lower, "password") ||
           strstr(lower, "jaas") != NULL;
}

bool key_is_host(const char *key)
{
    return ends_with_word(key, HOSTS) || g_str_has_suffix(key, "broker.list");
}

bool key_is_secret(const char *key)
{
    return key_is_password(key) || key_is_host(key) || ends_with_word(key, LOGINS);
}

bool setting_is_withheld(const char *key)
{
    if (family_with_setting(key, NULL) != NULL || settings_find(&BROKER_SETTINGS, key) != NULL)
        return false;
    return key_is_secret(key) || text_matches(WITHHELD_SETTINGS, key);
}

void secrets_withhold(cJSON *json)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, json);
    while (pending->len > 0) {
        cJSON *parent = g_ptr_array_steal_index(pending, pending->len - 1);
        const bool is_config = cJSON_IsObject(parent) && g_strcmp0(parent->string, "config") == 0;
        cJSON *next = NULL;
        for (cJSON *child = parent != NULL ? parent->child : NULL; child != NULL; child = next) {
            next = child->next;
            if (is_config && !cJSON_IsNull(child) && setting_is_withheld(child->string)) {
                cJSON *stand_in = cJSON_CreateString(WITHHELD);
                stand_in->string = g_steal_pointer(&child->string);
                cJSON_ReplaceItemViaPointer(parent, child, stand_in);
            } else if (child->child != NULL) {
                g_ptr_array_add(pending, child);
            }
        }
    }
}
