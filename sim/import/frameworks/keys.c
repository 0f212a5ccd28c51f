#include "import/frameworks/keys.h"

#include "engine/text.h"
#include "import/core/names.h"
#include "import/core/state.h"
#include "import/settings/placeholders.h"
#include "import/spring/typed_keys.h"

#include <string.h>

const char *consumer_fill(const FoundConsumer *consumer, const char *template)
{
    if (consumer->scope == NULL && strstr(template, "{scope}") != NULL)
        return NULL;
    if (consumer->name[0] == '\0' && strstr(template, ".{}.") != NULL)
        return NULL;
    g_autoptr(GString) key = g_string_new(template);
    if (consumer->framework->client_setting != NULL && strstr(template, "{client}") != NULL)
        g_string_replace(key, "{client}", family_with_setting(consumer->framework->client_setting, NULL)->id,
                         0);
    if (consumer->scope != NULL)
        g_string_replace(key, "{scope}", consumer->scope, 0);
    g_string_replace(key, "{}", consumer->name, 0);
    /* An empty name takes its separator with it. */
    return g_string_chunk_insert_const(consumer->import->strings, key->str + (key->str[0] == '.'));
}

static bool ends_in_name(const FoundConsumer *consumer, const Property *property, const char *name)
{
    g_autofree char *dotted =
        g_strdelimit(g_strdup(property->dotted), consumer->framework->reads_underscores ? "_" : "", '.');
    const size_t before = strlen(dotted) - strlen(name);
    return g_str_has_suffix(dotted, name) && (before == 0 || dotted[before - 1] == '.');
}

/* `exact`, unless it is NULL, is a name with which a key in a file must end. Every property that is hidden
 * counts as read too, so that no note calls it ignored. */
static Property *find_spelt(const FoundConsumer *consumer, const char *key, const char *exact,
                            bool wants_variable)
{
    Property *found = NULL;
    for (const GSList *link = lookup_alike(consumer->lookup, key); link != NULL; link = link->next) {
        Property *property = link->data;
        if (property_is_variable(property)
                ? wants_variable || consumer->framework->reads_variables
                : !wants_variable && (exact == NULL || ends_in_name(consumer, property, exact))) {
            property->is_referred_to = true;
            found = found != NULL ? found : property;
        }
    }
    return found;
}

Property *consumer_find(const FoundConsumer *consumer, const char *template)
{
    const char *key = consumer_fill(consumer, template);
    return key != NULL ? find_spelt(consumer, key, NULL, false) : NULL;
}

Property *consumer_find_first(const FoundConsumer *consumer, const char *const *templates)
{
    Property *found = NULL;
    for (; *templates != NULL; templates++) {
        Property *property = consumer_find(consumer, *templates);
        found = found != NULL ? found : property;
    }
    return found;
}

const Property *consumer_first_under(const FoundConsumer *consumer, const char *template)
{
    const char *prefix = consumer_fill(consumer, template);
    g_autofree char *letters = prefix != NULL ? key_letters(prefix) : NULL;
    for (guint i = 0; letters != NULL && i < consumer->lookup->properties->len; i++)
        if (g_str_has_prefix(((const Property *)consumer->lookup->properties->pdata[i])->letters, letters))
            return consumer->lookup->properties->pdata[i];
    return NULL;
}

bool consumer_flag(const FoundConsumer *consumer, const Property *property, bool fallback)
{
    const char *text = consumer_value(consumer, property);
    g_autofree char *truth = text != NULL ? spring_convert(SPRING_BOOLEAN, property, text) : NULL;
    return truth != NULL ? strcmp(truth, "true") == 0 : fallback;
}

const char *consumer_value(const FoundConsumer *consumer, const Property *property)
{
    Resolved value = {0};
    return property != NULL && lookup_resolve(consumer->import, consumer->lookup, property, &value, NULL)
               ? value.text
               : NULL;
}

const char *consumer_text(const FoundConsumer *consumer, const char *template)
{
    return consumer_value(consumer, consumer_find(consumer, template));
}

const Property *consumer_match(const FoundConsumer *consumer, const char *pattern)
{
    return lookup_match(consumer->lookup, pattern);
}

static char *spell(const char *setting, KeySpelling spelling)
{
    if (spelling == SPELT_AS_BOOT)
        return g_strdup(typed_key_of(setting)->key);
    if (spelling == SPELT_AS_VARIABLE)
        return g_strdelimit(g_ascii_strup(setting, -1), ".", '_');
    if (spelling != SPELT_IN_PASCAL_CASE)
        return g_strdelimit(g_strdup(setting), spelling == SPELT_AS_KAFKA ? "" : ".",
                            spelling == SPELT_WITH_DASHES ? '-' : '_');
    GString *name = g_string_new("");
    for (const char *c = setting; *c != '\0'; c++)
        if (*c != '.')
            g_string_append_c(name, c == setting || c[-1] == '.' ? g_ascii_toupper(*c) : *c);
    return g_string_free(name, FALSE);
}

const char *consumer_key_at(const FoundConsumer *consumer, const KeyLevel *level, const char *setting)
{
    const bool holds = level->means != NULL
                           ? strcmp(level->means, setting) == 0
                           : strchr(setting, '.') != NULL &&
                                 (level->except == NULL || !text_matches(level->except, setting));
    if (!holds || (level->spelling == SPELT_AS_BOOT && typed_key_of(setting) == NULL))
        return NULL;
    g_autofree char *name = spell(level->means != NULL ? "" : setting, level->spelling);
    g_autofree char *template = g_strconcat(level->key, name, NULL);
    return consumer_fill(consumer, template);
}

/* `key` is where the level would hold the setting, or NULL. */
static Property *find_at_level(const FoundConsumer *consumer, const KeyLevel *level, const char *key,
                               const char *setting)
{
    if (key == NULL)
        return NULL;
    const bool is_exact = level->means == NULL && level->spelling == SPELT_AS_KAFKA;
    const bool wants_variable = level->spelling == SPELT_AS_VARIABLE;
    g_autofree char *first_item = g_strconcat(key, "[0]", NULL);
    Property *property = find_spelt(consumer, key, is_exact ? setting : NULL, wants_variable);
    if (property == NULL && (!is_exact || consumer->framework->drops_empty_values))
        property = find_spelt(consumer, first_item, NULL, wants_variable);
    const bool drops_empty =
        level->means != NULL || level->spelling == SPELT_AS_BOOT || consumer->framework->drops_empty_values;
    return drops_empty && g_strcmp0(consumer_value(consumer, property), "") == 0 ? NULL : property;
}

Property *consumer_typed_setting(const FoundConsumer *consumer, const char *setting, SpringType *type)
{
    Property *found = NULL;
    for (const KeyLevel *level = consumer->framework->levels; level->key != NULL; level++) {
        Property *property =
            find_at_level(consumer, level, consumer_key_at(consumer, level, setting), setting);
        for (const KeyAlias *alias = consumer->framework->aliases;
             alias != NULL && alias->setting != NULL && level->means == NULL && property == NULL; alias++) {
            g_autofree char *template =
                strcmp(alias->setting, setting) == 0 ? g_strconcat(level->key, alias->name, NULL) : NULL;
            property = template != NULL
                           ? find_at_level(consumer, level, consumer_fill(consumer, template), alias->name)
                           : NULL;
        }
        if (found == NULL && property != NULL) {
            found = property;
            *type = level->spelling == SPELT_AS_BOOT ? typed_key_of(setting)->type : level->type;
        }
    }
    return found;
}

Property *consumer_setting(const FoundConsumer *consumer, const char *setting)
{
    SpringType type = SPRING_TEXT;
    return consumer_typed_setting(consumer, setting, &type);
}

/* All of a matching key but the consumer's name and scope is the template's own text. */
Origin consumer_origin(const FoundConsumer *consumer, const Property *property)
{
    g_autofree char *name = g_strdelimit(g_strdup(property->origin.key), "%,[]\"", '.');
    return secrets_allow_name(consumer->import, name) ? property->origin
                                                      : origin_without_key(&property->origin);
}

Origin consumer_file(const FoundConsumer *consumer)
{
    return (Origin){.form = consumer->origin.form, .file = consumer->origin.file};
}
