#include "import/settings/lookup.h"

#include "engine/text.h"

PropertyLookup *lookup_new(void)
{
    const PropertyLookup lookup = {g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal),
                                   g_hash_table_new(g_str_hash, g_str_equal), LIMIT_PLACEHOLDER_STEPS};
    return g_memdup2(&lookup, sizeof lookup);
}

void lookup_free(PropertyLookup *lookup)
{
    g_ptr_array_unref(lookup->properties);
    g_hash_table_unref(lookup->by_key);
    g_hash_table_unref(lookup->by_canonical);
    g_free(lookup);
}

void lookup_put(PropertyLookup *lookup, const GPtrArray *properties)
{
    for (guint i = 0; i < properties->len; i++) {
        Property *property = properties->pdata[i];
        property->rank = (int)lookup->properties->len;
        g_ptr_array_add(lookup->properties, property);
        g_hash_table_insert(lookup->by_key, (void *)property->key, property);
        g_hash_table_insert(lookup->by_canonical, (void *)property->canonical, property);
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
