#include "import/settings/lookup.h"

#include "engine/text.h"
#include "import/secrets.h"

#include <string.h>

GPtrArray *sheet_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

bool entry_is_variable(const Entry *entry)
{
    return entry->origin.form == FORM_ENVIRONMENT || entry->origin.form == FORM_MANIFEST_ENVIRONMENT ||
           entry->origin.form == FORM_MANIFEST_CONFIG_MAP;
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

bool sheet_add(Import *import, GPtrArray *sheet, const char *value, Origin origin, GError **error)
{
    if (++import->key_count > LIMIT_IMPORT_KEYS)
        return refuse_in(error, &origin, "the files have more than the limit of %d keys", LIMIT_IMPORT_KEYS);
    if (strlen(origin.key) > LIMIT_KEY_LENGTH)
        return refuse_in(error, &origin, "a key is longer than the limit of %d bytes", LIMIT_KEY_LENGTH);
    const size_t leaf = origin.leaf != NULL ? strlen(origin.key) - strlen(origin.leaf) : 0;
    origin.key = import_keep(import, origin.key);
    origin.leaf = origin.key + leaf;
    Entry entry = {.key = origin.key, .value = value, .origin = origin};
    /* In a variable's name an underscore stands for a dot. */
    g_autofree char *dotted = g_strdup(entry.key);
    if (entry_is_variable(&entry))
        g_strdelimit(dotted, "_", '.');
    g_autofree char *canonical = key_canonical(dotted);
    entry.canonical = import_keep(import, canonical);
    g_ptr_array_add(sheet, g_memdup2(&entry, sizeof entry));
    secrets_learn(import, entry.key, value);
    return true;
}

Lookup *lookup_new(void)
{
    const Lookup lookup = {g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal),
                           g_hash_table_new(g_str_hash, g_str_equal), LIMIT_PLACEHOLDER_STEPS};
    return g_memdup2(&lookup, sizeof lookup);
}

void lookup_free(Lookup *lookup)
{
    g_ptr_array_unref(lookup->entries);
    g_hash_table_unref(lookup->by_key);
    g_hash_table_unref(lookup->by_canonical);
    g_free(lookup);
}

void lookup_put(Lookup *lookup, const GPtrArray *sheet)
{
    for (guint i = 0; i < sheet->len; i++) {
        Entry *entry = sheet->pdata[i];
        entry->rank = (int)lookup->entries->len;
        g_ptr_array_add(lookup->entries, entry);
        g_hash_table_insert(lookup->by_key, (void *)entry->key, entry);
        g_hash_table_insert(lookup->by_canonical, (void *)entry->canonical, entry);
    }
}

static Entry *higher(Entry *a, Entry *b)
{
    return a == NULL || (b != NULL && b->rank > a->rank) ? b : a;
}

static Entry *find_variable(const Lookup *lookup, const char *name)
{
    Entry *entry = g_hash_table_lookup(lookup->by_key, name);
    return entry != NULL && entry_is_variable(entry) ? entry : NULL;
}

Entry *lookup_find(const Lookup *lookup, const char *name)
{
    g_autofree char *underscored = g_strdelimit(g_strdup(name), ".-", '_');
    g_autofree char *upper = g_ascii_strup(underscored, -1);
    g_autofree char *canonical = key_canonical(name);
    Entry *found = g_hash_table_lookup(lookup->by_key, name);
    found = higher(found, higher(find_variable(lookup, underscored), find_variable(lookup, upper)));
    if (text_consists_of(name, G_CSET_a_2_z G_CSET_DIGITS ".-[]"))
        found = higher(found, g_hash_table_lookup(lookup->by_canonical, canonical));
    return found;
}
