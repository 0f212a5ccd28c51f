#include "import/properties/plain.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/properties/syntax.h"
#include "import/settings/ignored_keys.h"
#include "import/settings/placeholders.h"
#include "import/settings/property.h"
#include "import/settings/setting.h"

/* The family that --set names, or else the first that the file's name or text shows, or else the default. */
static const ClientFamily *family_of_file(const Import *import, const InputFile *file)
{
    Release release = {0};
    if (import->options->client != NULL)
        return release_parse(import->options->client, &release, NULL) ? release.family : family_default();
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++) {
        const ConfigFiles *signs = &(*family)->files;
        if ((signs->name_pattern != NULL && text_matches(signs->name_pattern, file->own_name)) ||
            (signs->text_pattern != NULL && text_matches(signs->text_pattern, file->text)))
            return *family;
    }
    return family_default();
}

bool plain_has_line_syntax(const Import *import, const InputFile *file)
{
    return !family_of_file(import, file)->files.has_escapes;
}

bool plain_load(Import *import, const InputFile *file, Sources *sources, GError **error)
{
    const ClientFamily *family = family_of_file(import, file);
    if (family != family_default())
        import->family = family;
    if (file->form == FORM_JAVA_PROPERTIES)
        return properties_read_java(import, file, false, sources->plain, error);
    g_autoptr(GPtrArray) properties = properties_new();
    if (!properties_read_lines(import, file, properties, error))
        return false;
    sources_add_document(sources->plain, properties);
    return true;
}

/* Returns a table from each key to the property that sets it last, and warns where that hides another
 * value. */
static GHashTable *last_of_each_key(Import *import, const GPtrArray *properties)
{
    GHashTable *last = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        const Property *earlier = g_hash_table_lookup(last, property->key);
        if (earlier != NULL && settings_find(import->family->settings, property->key) != NULL &&
            g_strcmp0(earlier->value, property->value) != 0)
            note_add(import, WARNING("overridden-key", earlier->origin, earlier->key),
                     "%s has no effect here, as line %d sets it again", earlier->key, property->origin.line);
        g_hash_table_insert(last, (void *)property->key, (void *)property);
    }
    return last;
}

bool plain_bind(Import *import, const PropertyLookup *outer, const GPtrArray *properties, GError **error)
{
    const SettingTable *settings = import->family->settings;
    g_autoptr(GHashTable) last = last_of_each_key(import, properties);
    g_autoptr(PropertyLookup) lookup = lookup_new();
    lookup_put(lookup, properties);
    lookup_put(lookup, outer->properties);
    for (guint i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        Resolved value = {.text = property->value};
        if (g_hash_table_lookup(last, property->key) != property || !settings_accept(settings, property->key))
            continue;
        if (settings_find(settings, property->key) != NULL &&
            !lookup_resolve(import, lookup, property, &value, error))
            return false;
        setting_take(import, property->key, &value, property->origin, TRUST_CONFIGURED);
    }
    /* Only after all placeholders are filled is it known which other keys they refer to. */
    for (guint i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        if (!property->is_referred_to && !settings_accept(settings, property->key))
            ignored_keys_report(import, property, property->key);
    }
    return true;
}
