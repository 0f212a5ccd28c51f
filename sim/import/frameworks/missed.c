#include "import/frameworks/missed.h"

#include "engine/text.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/frameworks/take.h"
#include "import/settings/ignored_keys.h"
#include "import/settings/roles.h"
#include "import/settings/setting.h"

#include <string.h>

/* The row's property, unless it is absent or its value changes nothing. */
static const Property *find_if_active(const FoundConsumer *consumer, const UnmodelledKey *row)
{
    const Property *property = consumer_find(consumer, row->key);
    const char *text = consumer_value(consumer, property);
    return text != NULL && row->idle_value != NULL && text_matches(row->idle_value, text) ? NULL : property;
}

static void report_listed_keys(const FoundConsumer *consumer)
{
    const Framework *framework = consumer->framework;
    for (const UnmodelledKey *row = framework->unmodelled; row != NULL && row->key != NULL; row++) {
        const Property *property = find_if_active(consumer, row);
        if (property != NULL)
            framework_warn_unmodelled(consumer, property, row->effect);
    }
    for (const UnmodelledKey *row = framework->ineffective; row != NULL && row->key != NULL; row++) {
        const Property *property = find_if_active(consumer, row);
        if (property == NULL)
            continue;
        const Origin origin = consumer_origin(consumer, property);
        note_add(consumer->import, WARNING("overridden-key", origin, NULL), "%s has no effect on this %s: %s",
                 origin.key != NULL ? origin.key : "this key", framework->noun, row->effect);
    }
}

static void report_unmodelled_settings(const FoundConsumer *consumer)
{
    for (const UnmodelledSetting *row = consumer->import->family->settings->unmodelled; row->pattern != NULL;
         row++) {
        const Property *property = row->effect != NULL && strchr(row->pattern, '*') == NULL
                                       ? consumer_setting(consumer, row->pattern)
                                       : NULL;
        if (property != NULL)
            setting_take(consumer->import, row->pattern,
                         &(Resolved){.text = consumer_value(consumer, property)}, property->origin,
                         TRUST_CONFIGURED);
    }
}

/* `rest` is the key after one of the consumer's prefixes. */
static void report_if_astray(const FoundConsumer *consumer, Property *property, const char *rest)
{
    Import *import = consumer->import;
    const Setting *setting = ignored_keys_setting_meant(import->family->settings, rest, true);
    const char *meant = setting != NULL                         ? setting->name
                        : g_str_has_suffix(rest, "concurrency") ? "threads"
                                                                : NULL;
    const Origin *home = meant != NULL ? g_hash_table_lookup(import->homes, meant) : NULL;
    if (home == NULL || home->key == NULL || (setting != NULL && !setting_shows_consumer(meant)) ||
        text_matches("producer|dlq|deadletter|admin|streams|health|ordered|transaction", rest))
        return;
    ImportNote note = WARNING("ignored-key", consumer_origin(consumer, property), meant);
    g_autofree char *value = setting != NULL ? ignored_keys_value_meant(import, setting, property) : NULL;
    note.value = value;
    property->is_referred_to = true;
    note_add(import, note, "%s is ignored, unless your own code reads it; %s reads %s",
             note.origin.key != NULL ? note.origin.key : "this key", consumer->framework->name, home->key);
}

static void report_keys_astray(const FoundConsumer *consumer)
{
    for (const char *const *template = consumer->framework->prefixes; template != NULL && *template != NULL;
         template ++) {
        const char *filled = consumer_fill(consumer, *template);
        g_autofree char *prefix = filled != NULL ? key_canonical(filled) : NULL;
        for (guint i = 0; prefix != NULL && i < consumer->lookup->properties->len; i++) {
            Property *property = consumer->lookup->properties->pdata[i];
            if (!property->is_referred_to && g_str_has_prefix(property->canonical, prefix))
                report_if_astray(consumer, property, property->canonical + strlen(prefix));
        }
    }
}

void framework_report_missed(const FoundConsumer *consumer)
{
    if (consumer->framework->caveat != NULL)
        note_add(consumer->import, WARNING("not-modelled", consumer_file(consumer), NULL), "%s",
                 consumer->framework->caveat);
    report_listed_keys(consumer);
    report_unmodelled_settings(consumer);
    report_keys_astray(consumer);
}
