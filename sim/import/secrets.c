#include "import/secrets.h"

#include "engine/text.h"
#include "scenario/scenario_limits.h"

#include <string.h>

/* A password shorter than this, such as "kafka", is part of too many innocent names. */
enum { SHORTEST_SECRET = 8, MOST_SECRETS = 2000 };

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

static bool is_password(const char *key)
{
    g_autofree char *lower = g_ascii_strdown(key, -1);
    return ends_with_word(key, PASSWORDS) || g_str_has_suffix(lower, "password") ||
           strstr(lower, "jaas") != NULL;
}

static bool is_host(const char *key)
{
    return ends_with_word(key, HOSTS) || g_str_has_suffix(key, "broker.list");
}

bool key_is_secret(const char *key)
{
    return is_password(key) || is_host(key) || ends_with_word(key, LOGINS);
}

/* A host counts if it has a domain: a bare "orders-db" may well name the group too. Of a JAAS line, only what
 * follows "password=" counts. */
void secrets_learn(Import *import, const char *key, const char *value)
{
    const bool wants_domain = is_host(key);
    if (value == NULL || !(wants_domain || is_password(key)))
        return;
    g_autofree char *head = g_strndup(value, strnlen(value, LIMIT_VALUE_LENGTH));
    const char *login = strstr(head, "password=");
    for (const char *word = login != NULL ? login + strlen("password=") : head; *word != '\0';) {
        const size_t length = strspn(word, TEXT_NAME);
        const bool is_placeholder = word > head && word[-1] == '{';
        if (length >= SHORTEST_SECRET && length <= LIMIT_NAME_LENGTH && !is_placeholder &&
            import->secrets->len < MOST_SECRETS && (!wants_domain || memchr(word, '.', length) != NULL))
            g_ptr_array_add(import->secrets,
                            g_string_chunk_insert_len(import->strings, word, (gssize)length));
        word += MAX(length, 1);
    }
}

static bool holds_secret(const Import *import, const char *text)
{
    for (guint i = 0; i < import->secrets->len; i++)
        if (strstr(text, import->secrets->pdata[i]) != NULL)
            return true;
    return false;
}

bool secrets_allow_name(const Import *import, const char *name)
{
    return strlen(name) <= LIMIT_NAME_LENGTH && text_consists_of(name, TEXT_NAME "{}:/+$") &&
           !holds_secret(import, name) && !text_matches("\\d+(\\.\\d+){3}|://|\\.[a-z]+:\\d", name);
}

bool secrets_allow_key(const Import *import, const char *key)
{
    return strlen(key) <= LIMIT_NAME_LENGTH && text_consists_of(key, TEXT_LETTERS "._-[]") &&
           !holds_secret(import, key);
}

bool setting_is_withheld(const char *key)
{
    for (SettingSide side = SIDE_CLIENT; side < SIDE_COUNT; side++)
        if (setting_find(side, key) != NULL)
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
