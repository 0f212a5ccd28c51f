#include "import/platforms/common.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/settings/value.h"

#include <string.h>

void platform_set_home(Import *import, const char *setting, const Origin *file, const char *parent,
                       const char *leaf)
{
    Origin home = {.form = file->form, .file = file->file};
    home.key = import_format(import, "%s%s%s", parent, parent[0] != '\0' ? "." : "", leaf);
    home.leaf = home.key + strlen(home.key) - strlen(leaf);
    home = consumer_origin(&(FoundConsumer){.import = import}, &(Property){.origin = home});
    g_hash_table_insert(import->homes, (void *)setting, g_memdup2(&home, sizeof home));
}

static const Setting *setting_spelt_as(const SettingTable *table, const char *written)
{
    g_autofree char *typed = key_letters(written);
    for (const Setting *setting = table->rows; setting->name != NULL; setting++) {
        g_autofree char *name = key_letters(setting->name);
        if (g_str_has_prefix(name, typed) &&
            (name[strlen(typed)] == '\0' || strcmp(name + strlen(typed), "ms") == 0))
            return setting;
    }
    return NULL;
}

static void report_one_misplaced(const FoundConsumer *consumer, Property *property, const Setting *meant,
                                 const char *reason)
{
    const char *text = consumer_value(consumer, property);
    g_autoptr(cJSON) value = text != NULL ? setting_value_meant(consumer->import, meant, text) : NULL;
    g_autofree char *printed = setting_value_text(value);
    ImportNote note = WARNING("ignored-key", consumer_origin(consumer, property), meant->name);
    note.value = printed;
    property->is_referred_to = true;
    note_add(consumer->import, note, "%s is ignored%s",
             note.origin.leaf != NULL ? note.origin.leaf : "the key", reason);
}

void platform_report_misplaced(const FoundConsumer *consumer, const char *prefix, const char *pattern,
                               const char *reason)
{
    const char *start = consumer_fill(consumer, prefix);
    g_autoptr(GRegex) rest = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_assert(rest != NULL);
    for (guint i = 0; start != NULL && i < consumer->lookup->properties->len; i++) {
        Property *property = consumer->lookup->properties->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        if (property->is_referred_to || g_ascii_strncasecmp(property->dotted, start, strlen(start)) != 0 ||
            !g_regex_match(rest, property->dotted + strlen(start), 0, &match))
            continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        const Setting *meant = setting_spelt_as(consumer->import->family->settings, name);
        if (meant != NULL)
            report_one_misplaced(consumer, property, meant, reason);
    }
}

void platform_state_buffer(Import *import, double records, Origin origin)
{
    cJSON *workers = cJSON_CreateObject();
    cJSON_AddNumberToObject(workers, "size", 1);
    cJSON_AddNumberToObject(workers, "queue", records);
    fact_state(import, "workers", workers, origin, TRUST_IMPLIED);
}

bool platform_name_allows(const char *name, const char *extensions)
{
    g_autofree char *pattern = g_strdup_printf("(?i)^[^.]*$|\\.(txt|%s)$", extensions);
    return text_matches(pattern, text_last_part(name, '/'));
}

char *platform_quote_text(const char *value)
{
    return text_matches("^(-?\\d+|true|false)$", value) ? g_strdup(value)
                                                        : g_strconcat("\"", value, "\"", NULL);
}
