#include "import/settings/property.h"

#include "import/core/names.h"
#include "import/core/state.h"

#include <string.h>

GPtrArray *properties_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

bool property_is_variable(const Property *property)
{
    return form_traits(property->origin.form)->is_variable;
}

char *key_canonical(const char *key)
{
    char *canonical = g_ascii_strdown(key, -1);
    char *out = canonical;
    for (const char *c = canonical; *c != '\0'; c++) {
        if (*c == '[' && out > canonical && out[-1] != '.')
            *out++ = '.';
        else if (strchr("-_[]", *c) == NULL)
            *out++ = *c;
    }
    *out = '\0';
    return canonical;
}

char *key_letters(const char *key)
{
    char *kept = g_ascii_strdown(key, -1);
    char *out = kept;
    for (const char *c = kept; *c != '\0'; c++)
        if (g_ascii_isalnum(*c))
            *out++ = *c;
    *out = '\0';
    return kept;
}

/* Works out the other spellings of the key. In a variable's name an underscore stands for a dot. */
static void spell_property(Import *import, Property *property)
{
    enum { MATCHED_VALUE_LENGTH = 200 };
    g_autoptr(GString) key = g_string_new(property->key);
    if (property_is_variable(property) && strchr(key->str, '.') == NULL)
        g_string_ascii_down(key);
    if (property_is_variable(property))
        g_strdelimit(key->str, "_", '.');
    g_autofree char *canonical = key_canonical(key->str);
    g_string_replace(key, ".[", ".", 0);
    g_string_replace(key, "[", ".", 0);
    g_string_replace(key, "]", "", 0);
    property->canonical = import_keep(import, canonical);
    g_autofree char *letters = key_letters(property->key);
    property->letters = import_keep(import, letters);
    property->dotted = import_keep(import, key->str);
    property->pair = import_format(import, "%s=%.*s", key->str, MATCHED_VALUE_LENGTH,
                                   property->value != NULL ? property->value : "");
}

void property_rename(Import *import, Property *property, const char *key)
{
    property->key = key;
    spell_property(import, property);
}

bool properties_add(Import *import, GPtrArray *properties, const char *value, Origin origin, GError **error)
{
    if (++import->key_count > LIMIT_IMPORT_KEYS)
        return refuse_in(error, &origin, "the files have more than the limit of %d keys", LIMIT_IMPORT_KEYS);
    if (strlen(origin.key) > LIMIT_KEY_LENGTH)
        return refuse_in(error, &origin, "a key is longer than the limit of %d bytes", LIMIT_KEY_LENGTH);
    g_assert(origin.leaf == NULL || g_str_has_suffix(origin.key, origin.leaf));
    const size_t leaf = origin.leaf != NULL ? strlen(origin.key) - strlen(origin.leaf) : 0;
    origin.key = import_keep(import, origin.key);
    origin.leaf = origin.key + leaf;
    Property property = {.key = origin.key, .value = value, .origin = origin};
    spell_property(import, &property);
    g_ptr_array_add(properties, g_memdup2(&property, sizeof property));
    secrets_learn(import, property.key, value);
    return true;
}
