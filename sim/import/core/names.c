/* A password shorter than this, such as "kafka", is part of too many innocent names. */
#include "import/core/names.h"

#include "engine/text.h"
#include "import/core/state.h"
#include "scenario/scenario_limits.h"
#include "scenario/secrets.h"

#include <string.h>

enum { SHORTEST_SECRET = 8, MOST_SECRETS = 2000 };

/* A host counts if it has a domain: a bare "orders-db" may well name the group too. Of a JAAS line, only what
 * follows "password=" counts. */
void secrets_learn(Import *import, const char *key, const char *value)
{
    const bool wants_domain = key_is_host(key);
    if (value == NULL || !(wants_domain || key_is_password(key)))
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
