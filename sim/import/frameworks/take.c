#include "import/frameworks/take.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/pattern.h"
#include "import/core/state.h"
#include "import/core/topics.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/missed.h"
#include "import/settings/placeholders.h"
#include "import/settings/setting.h"
#include "import/settings/value.h"
#include "import/spring/boot.h"
#include "kafka/spelling.h"

#include <string.h>

/* A setting's value, from a level or from the framework's default. */
typedef struct FoundValue {
    const Property *property; /* NULL for a default */
    Resolved value;
    Origin origin; /* its `file` is NULL if nothing gives the setting */
    Trust trust;
} FoundValue;

const FrameworkDefault *framework_default(const Framework *framework, const char *setting)
{
    for (const FrameworkDefault *row = framework->defaults; row != NULL && row->setting != NULL; row++)
        if (strcmp(row->setting, setting) == 0)
            return row;
    return NULL;
}

/* Resolves a property. If it is the first item of a list, the others are joined to it with commas. */
static bool resolve_items(const FoundConsumer *consumer, const Property *first, Resolved *value,
                          GError **error)
{
    if (!lookup_resolve(consumer->import, consumer->lookup, first, value, error))
        return false;
    if (value->text == NULL || !g_str_has_suffix(first->dotted, ".0"))
        return true;
    g_autoptr(GString) joined = g_string_new(value->text);
    for (int i = 1; value->text != NULL; i++) {
        g_autofree char *key = g_strdup_printf("%.*s%d", (int)strlen(first->dotted) - 1, first->dotted, i);
        const GSList *alike = lookup_alike(consumer->lookup, key);
        Property *item = alike != NULL ? alike->data : NULL;
        if (item == NULL || item->origin.file != first->origin.file) {
            value->text = import_keep(consumer->import, joined->str);
            break;
        }
        item->is_referred_to = true;
        if (!lookup_resolve(consumer->import, consumer->lookup, item, value, error))
            return false;
        g_string_append_printf(joined, ",%s", value->text != NULL ? value->text : "");
    }
    return true;
}

static bool find_value(const FoundConsumer *consumer, const char *setting, FoundValue *found, GError **error)
{
    const Framework *framework = consumer->framework;
    const FrameworkDefault *fallback = framework_default(framework, setting);
    SpringType type = SPRING_TEXT;
    const Property *property = consumer_typed_setting(consumer, setting, &type);
    *found = (FoundValue){0};
    if (property != NULL) {
        *found = (FoundValue){property, {0}, consumer_origin(consumer, property), TRUST_CONFIGURED};
        if (!resolve_items(consumer, property, &found->value, error))
            return false;
        g_autofree char *converted = found->value.text == NULL ? NULL
                                     : type != SPRING_TEXT ? spring_convert(type, property, found->value.text)
                                     : framework->read_value != NULL
                                         ? framework->read_value(setting, found->value.text)
                                         : NULL;
        if (converted != NULL)
            found->value.text = import_keep(consumer->import, converted);
    }
    if (fallback == NULL || (property != NULL && !fallback->is_forced))
        return true;
    const char *text = consumer_fill(consumer, fallback->value);
    if (property != NULL && g_strcmp0(found->value.text, text) != 0)
        note_add(consumer->import, WARNING("overridden-key", found->origin, setting),
                 "%s has no effect here, as %s sets it itself", setting, framework->name);
    if (text != NULL && text[0] != '\0')
        *found = (FoundValue){NULL, {.text = text}, consumer_file(consumer), TRUST_IMPLIED};
    return true;
}

static bool take_number(const FoundConsumer *consumer, const char *key, GError **error)
{
    FoundValue found;
    int64_t number = 1;
    if (!find_value(consumer, key, &found, error))
        return false;
    if (found.origin.file == NULL)
        return true;
    if (!note_if_unresolved(consumer->import, key, &found.value, found.origin)) {
        if (text_to_integer(found.value.text, 1, INT32_MAX, &number))
            fact_state(consumer->import, key, cJSON_CreateNumber((double)number), found.origin, found.trust);
        else
            note_add(consumer->import, REFUSAL("bad-value", found.origin, key),
                     "%s must be a whole number above 0, with nothing after it",
                     found.origin.key != NULL ? found.origin.key : "the number of consumers");
    }
    fact_assume(consumer->import, key, cJSON_CreateNumber(1));
    return true;
}

static bool take_topics(const FoundConsumer *consumer, GError **error)
{
    FoundValue found;
    const bool has_pattern = consumer_setting(consumer, "pattern") != NULL;
    if (!find_value(consumer, has_pattern ? "pattern" : "topics", &found, error))
        return false;
    if (found.origin.file == NULL ||
        note_if_unresolved(consumer->import, "topics", &found.value, found.origin))
        return true;
    if (has_pattern || consumer->topics_are_pattern) {
        pattern_subscribe(consumer->import, found.value.text, found.origin);
        return true;
    }
    g_auto(GStrv) names = g_strsplit(found.value.text, ",", -1);
    for (char **name = names; *name != NULL; name++)
        if (*g_strstrip(*name) != '\0' && topics_add(consumer->import, *name, &found.origin, error) == NULL)
            return false;
    return true;
}

/* Turns ISO's "PT45S" and HOCON's "45 seconds" into a time with a short unit. */
static const char *with_short_unit(Import *import, const Property *property, const char *text)
{
    if (text_matches("^\\d{1,9} *(millis(econds?)?|seconds?|minutes?|hours?|ms|[smh])$", text)) {
        const int digits = (int)strspn(text, G_CSET_DIGITS);
        const char *unit = text + digits + strspn(text + digits, " ");
        const bool is_millis = g_str_has_prefix(unit, "mil") || strcmp(unit, "ms") == 0;
        return import_format(import, "%.*s%c%s", digits, text, unit[0], is_millis ? "s" : "");
    }
    g_autofree char *millis = text[0] == 'P' ? spring_convert(SPRING_DURATION, property, text) : NULL;
    return millis != NULL ? import_format(import, "%sms", millis) : text;
}

/* Code of the application's own may convert a value, so what the client would refuse is no fault here. A
 * small time under a key without a unit may well be in seconds. */
static void take_as_meant(Import *import, const Setting *setting, const FoundValue *found)
{
    const char *text = setting->type == SETTING_MILLIS
                           ? with_short_unit(import, found->property, found->value.text)
                           : found->value.text;
    const bool names_unit =
        setting->type != SETTING_MILLIS || g_str_has_suffix(found->property->letters, "ms");
    cJSON *meant =
        names_unit || !text_matches("^\\d{1,3}$", text) ? setting_value_meant(import, setting, text) : NULL;
    if (meant != NULL) {
        fact_state(import, setting->name, meant, found->origin, found->trust);
        if (setting->type == SETTING_MILLIS && g_ascii_isalpha(text[strlen(text) - 1]))
            g_hash_table_add(import->written_with_unit,
                             (void *)spelling_kafkas(import->family, setting->name));
        return;
    }
    note_add(
        import, WARNING("convention", found->origin, setting->name),
        "what this value means for %s is not clear, so the default is assumed; give it with --set %s=VALUE",
        setting->name, setting->name);
    fact_assume(import, setting->name, cJSON_CreateNull());
}

/* "QueueCapacity" and "queue_capacity" become "queue.capacity". */
static const char *with_dots(Import *import, const char *name)
{
    g_autoptr(GString) dotted = g_string_new("");
    for (const char *c = name; *c != '\0'; c++) {
        if (c > name && g_ascii_isupper(*c) && g_ascii_islower(c[-1]))
            g_string_append_c(dotted, '.');
        g_string_append_c(dotted, *c == '_' ? '.' : g_ascii_tolower(*c));
    }
    return import_keep(import, dotted->str);
}

const char *framework_name_of(const FoundConsumer *consumer, const Setting *setting)
{
    const char *own = with_dots(consumer->import, setting->name);
    if (strcmp(own, setting->name) == 0)
        return setting->name;
    const bool has_own = consumer_setting(consumer, own) != NULL;
    return spelling_is_own(setting) && (!has_own || consumer_setting(consumer, setting->alias) != NULL)
               ? setting->alias
               : own;
}

static bool take_client_setting(const FoundConsumer *consumer, const Setting *setting, GError **error)
{
    const char *name = setting->name;
    FoundValue found;
    if (!find_value(consumer, framework_name_of(consumer, setting), &found, error))
        return false;
    const char *text = found.value.text;
    if (consumer->framework->numbers_instance_ids && strcmp(name, "group.instance.id") == 0 && text != NULL &&
        text[0] != '\0' && strchr(text, '#') == NULL)
        found.value.text = import_format(consumer->import, "%s-{thread}", text);
    if (found.property != NULL &&
        strcmp(found.property->letters, "springkafkaconsumermaxpollinterval") == 0 &&
        !spring_binds_poll_interval(consumer->import, found.property))
        return true;
    if (consumer->framework->is_convention && found.property != NULL && text != NULL &&
        setting->type != SETTING_TEXT)
        take_as_meant(consumer->import, setting, &found);
    else if (found.origin.file != NULL)
        setting_take(consumer->import, name, &found.value, found.origin, found.trust);
    return true;
}

void framework_set_home_at(const FoundConsumer *consumer, const char *setting, const char *key, size_t leaf)
{
    Origin home = consumer_file(consumer);
    home.key = key;
    home.leaf = key + strlen(key) - leaf;
    home = consumer_origin(consumer, &(Property){.origin = home});
    g_hash_table_insert(consumer->import->homes, (void *)spelling_kafkas(consumer->import->family, setting),
                        g_memdup2(&home, sizeof home));
}

void framework_set_home(const FoundConsumer *consumer, const char *setting, const char *template)
{
    const char *key = consumer_fill(consumer, template);
    g_assert(key != NULL);
    framework_set_home_at(consumer, setting, key,
                          strlen(g_str_has_suffix(key, setting) ? setting : text_last_part(key, '.')));
}

static void find_home(const FoundConsumer *consumer, const char *setting)
{
    for (const KeyLevel *level = consumer->framework->levels; level->key != NULL; level++) {
        const char *key = consumer_key_at(consumer, level, setting);
        if (key == NULL)
            continue;
        const bool is_dotted = level->means == NULL && level->spelling == SPELT_AS_KAFKA;
        framework_set_home_at(consumer, setting, key, strlen(is_dotted ? setting : text_last_part(key, '.')));
        return;
    }
}

void framework_warn_unmodelled(const FoundConsumer *consumer, const Property *property, const char *effect)
{
    const Origin origin = consumer_origin(consumer, property);
    note_add(consumer->import, WARNING("not-modelled", origin, NULL), "%s: " IMPORT_NOT_MODELLED "%s",
             origin.key != NULL ? origin.key : "this key", effect);
}

void framework_guess_kafka(const FoundConsumer *consumer, const char *part)
{
    consumer->import->guesses_kafka = true;
    note_add(consumer->import, WARNING("convention", origin_without_key(&consumer->origin), NULL),
             "no key names this %s's %s, and it is taken to be Kafka's; if it is another broker's, nothing "
             "here holds for it",
             consumer->framework->noun, part);
}

bool framework_take(const FoundConsumer *consumer, GError **error)
{
    Import *import = consumer->import;
    const Framework *framework = consumer->framework;
    import->framework = framework;
    import->found_consumer = import->has_settings = true;
    import->settings_file = consumer_file(consumer);
    import->settings_line = consumer->origin.line;
    import->family = consumer->family != NULL ? consumer->family
                     : framework->client_setting != NULL
                         ? family_with_setting(framework->client_setting, NULL)
                         : family_default();
    g_assert(import->family != NULL);
    if (!take_number(consumer, "threads", error) || !take_number(consumer, "count", error) ||
        !take_topics(consumer, error))
        return false;
    find_home(consumer, "threads");
    find_home(consumer, "count");
    for (const Setting *setting = import->family->settings->rows; setting->name != NULL; setting++) {
        if (!take_client_setting(consumer, setting, error))
            return false;
        find_home(consumer, setting->name);
    }
    if (framework->finish != NULL && !framework->finish(consumer, error))
        return false;
    framework_report_missed(consumer);
    return true;
}
