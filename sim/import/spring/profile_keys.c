#include "import/spring/profile_keys.h"

#include "engine/text.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"

#include <string.h>

void profile_report_inactive(Import *import, const GPtrArray *properties, const char *profile, Origin origin)
{
    const bool is_shown =
        profile != NULL && text_consists_of(profile, TEXT_NAME) && secrets_allow_name(import, profile);
    bool matters = false;
    for (guint i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        const bool is_of_kafka = text_contains_any(
            property->canonical, (const char *const[]){"kafka", "cloud.stream.", "mp.messaging.", NULL});
        const bool is_of_consumer =
            is_of_kafka &&
            text_contains_any(property->canonical, (const char *const[]){"consumer", "listener", "incoming",
                                                                         "group", "poll", "session", NULL});
        /* Nearly every Quarkus application gives each profile its own brokers. */
        matters |= property->key[0] == '%' ? is_of_consumer : is_of_kafka;
        if (is_of_consumer && import->inactive_consumer.file == NULL) {
            import->inactive_consumer = origin_without_key(&property->origin);
            import->inactive_profile = is_shown ? import_keep(import, profile) : "NAME";
        }
    }
    ImportNote note = REMARK("inactive-profile", origin, NULL);
    note.value = is_shown ? profile : NULL;
    if (matters)
        note_add(import, note,
                 "these settings are left out, as their profile is not active; --profile %s reads them",
                 is_shown ? profile : "NAME");
}

/* Returns a new text with the profiles that the key names, or NULL. A variable has _PROD_ for %prod. */
static char *profiles_of_key(const Property *property)
{
    const char *key = property->key;
    if (property_is_variable(property) && key[0] == '_' &&
        text_matches("^_[A-Z\\d]+_(MP|KAFKA|QUARKUS)_", key))
        return g_ascii_strdown(key + 1, (gssize)strcspn(key + 1, "_"));
    return key[0] == '%' && strchr(key, '.') != NULL ? g_strndup(key + 1, strcspn(key + 1, ".")) : NULL;
}

/* Returns 0 if none of the profiles is active. A later profile ranks higher, and so does a key for that
 * profile alone. */
static guint rank_of_profiles(const char *profiles, const GPtrArray *active)
{
    g_auto(GStrv) names = g_strsplit(profiles, ",", -1);
    guint rank = 0;
    for (guint i = 0; i < active->len; i++)
        if (g_strv_contains((const char *const *)names, active->pdata[i]))
            rank = 2 * i + 1 + (names[0] != NULL && names[1] == NULL);
    return rank;
}

static int compare_ranks(const void *a, const void *b)
{
    return (*(Property *const *)a)->rank - (*(Property *const *)b)->rank;
}

static gboolean report_profile(void *profiles, void *list, void *import)
{
    const GPtrArray *properties = list;
    g_autofree char *first = g_strndup(profiles, strcspn(profiles, ","));
    profile_report_inactive(import, properties, first,
                            origin_without_key(&((const Property *)properties->pdata[0])->origin));
    return FALSE;
}

static int compare_profiles(const void *a, const void *b, void *context)
{
    (void)context;
    return strcmp(a, b);
}

void profile_keys_put(Import *import, const GPtrArray *properties, const GPtrArray *active,
                      PropertyLookup *lookup)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GTree) left_out =
        g_tree_new_full(compare_profiles, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < properties->len; i++) {
        Property *property = properties->pdata[i];
        g_autofree char *profiles = profiles_of_key(property);
        property->rank = profiles != NULL ? (int)rank_of_profiles(profiles, active) : 0;
        if (property->rank > 0)
            property_rename(import, property, property->key + strlen(profiles) + 2);
        if (profiles == NULL || property->rank > 0) {
            g_ptr_array_add(kept, property);
            continue;
        }
        if (g_tree_lookup(left_out, profiles) == NULL)
            g_tree_insert(left_out, g_strdup(profiles), g_ptr_array_new());
        g_ptr_array_add(g_tree_lookup(left_out, profiles), property);
    }
    g_ptr_array_sort(kept, compare_ranks);
    lookup_put(lookup, kept);
    g_tree_foreach(left_out, report_profile, import);
}
