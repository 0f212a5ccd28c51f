#include "import/settings/lookup.h"

#include "engine/text.h"

PropertyLookup *lookup_new(void)
{
    const PropertyLookup lookup = {
        .properties = g_ptr_array_new(),
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .by_canonical = g_hash_table_new(g_str_hash, g_str_equal),
        .by_letters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_slist_free),
        .matches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .steps_left = LIMIT_PLACEHOLDER_STEPS};
    return g_memdup2(&lookup, sizeof lookup);
}

void lookup_free(PropertyLookup *lookup)
{
    g_ptr_array_unref(lookup->properties);
    g_hash_table_unref(lookup->by_key);
    g_hash_table_unref(lookup->by_canonical);
    g_hash_table_unref(lookup->by_letters);
    g_hash_table_unref(lookup->matches);
    g_free(lookup);
}

static void put_by_letters(PropertyLookup *lookup, Property *property)
{
    char *letters = key_letters(property->key);
    g_autofree void *old_letters = NULL;
    void *alike = NULL;
    g_hash_table_steal_extended(lookup->by_letters, letters, &old_letters, &alike);
    g_hash_table_insert(lookup->by_letters, letters, g_slist_prepend(alike, property));
}

void lookup_put(PropertyLookup *lookup, const GPtrArray *properties)
{
    g_hash_table_remove_all(lookup->matches);
    for (guint i = 0; i < properties->len; i++) {
        Property *property = properties->pdata[i];
        property->rank = (int)lookup->properties->len;
        g_ptr_array_add(lookup->properties, property);
        g_hash_table_insert(lookup->by_key, (void *)property->key, property);
        g_hash_table_insert(lookup->by_canonical, (void *)property->canonical, property);
        put_by_letters(lookup, property);
    }
}

static Property *higher(Property *a, Property *b)
{
    return a == NULL || (b != NULL && b->rank > a->rank) ? b : a;
}

static Property *find_variable(const PropertyLookup *lookup, const char *name)
{
    Property *property = g_hash_table_lookup(lookup->by_key, name);
    return property != NULL && property_is_variable(property) ? property : NULL;
}

Property *lookup_find(const PropertyLookup *lookup, const char *name)
{
    g_autofree char *underscored = g_strdelimit(g_strdup(name), ".-", '_');
    g_autofree char *upper = g_ascii_strup(underscored, -1);
    g_autofree char *canonical = key_canonical(name);
    Property *found = g_hash_table_lookup(lookup->by_key, name);
    found = higher(found, higher(find_variable(lookup, underscored), find_variable(lookup, upper)));
    if (text_consists_of(name, G_CSET_a_2_z G_CSET_DIGITS ".-[]"))
        found = higher(found, g_hash_table_lookup(lookup->by_canonical, canonical));
    return found;
}

const GSList *lookup_alike(const PropertyLookup *lookup, const char *key)
{
    g_autofree char *letters = key_letters(key);
    return g_hash_table_lookup(lookup->by_letters, letters);
}

const Property *lookup_match(const PropertyLookup *lookup, const char *pattern)
{
    void *found = NULL;
    if (g_hash_table_lookup_extended(lookup->matches, pattern, NULL, &found))
        return found;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_assert(regex != NULL);
    for (guint i = 0; i < lookup->properties->len && found == NULL; i++)
        if (g_regex_match(regex, ((const Property *)lookup->properties->pdata[i])->pair, 0, NULL))
            found = lookup->properties->pdata[i];
    g_hash_table_insert(lookup->matches, g_strdup(pattern), found);
    return found;
}
