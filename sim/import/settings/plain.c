/* Properties that go straight to the client. */
#include "import/settings/setting.h"

bool plain_bind(Import *import, Lookup *lookup, const GPtrArray *sheet, GError **error)
{
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sheet->len; i++) {
        const Entry *entry = sheet->pdata[i];
        const Entry *earlier = g_hash_table_lookup(last, entry->key);
        if (earlier != NULL && client_setting(import, entry->key) != NULL &&
            g_strcmp0(earlier->value, entry->value) != 0)
            note_add(import, WARNING("overridden-key", earlier->origin, earlier->key),
                     "%s has no effect here, as line %d sets it again", earlier->key, entry->origin.line);
        g_hash_table_insert(last, (void *)entry->key, (void *)entry);
    }
    for (guint i = 0; i < sheet->len; i++) {
        const Entry *entry = sheet->pdata[i];
        Resolved value = {.text = entry->value};
        if (g_hash_table_lookup(last, entry->key) != entry || !client_knows(import, entry->key))
            continue;
        if (client_setting(import, entry->key) != NULL &&
            !lookup_resolve(import, lookup, entry, &value, error))
            return false;
        setting_take(import, entry->key, &value, entry->origin, TRUST_CONFIGURED);
    }
    for (guint i = 0; i < sheet->len; i++) {
        const Entry *entry = sheet->pdata[i];
        if (!entry->is_referred_to && !client_knows(import, entry->key))
            ignored_keys_report(import, entry, entry->key);
    }
    return true;
}
