#include "import/platforms/common.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/frameworks/keys.h"
#include "import/settings/ignored_keys.h"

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

void platform_report_misplaced(const FoundConsumer *consumer, const char *pattern, const char *reason)
{
    Import *import = consumer->import;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_assert(regex != NULL);
    for (guint i = 0; i < consumer->lookup->properties->len; i++) {
        Property *property = consumer->lookup->properties->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        if (property->is_referred_to || !g_regex_match(regex, property->dotted, 0, &match))
            continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        const Setting *meant = ignored_keys_setting_meant(import->family->settings, name, true);
        if (meant == NULL)
            continue;
        ImportNote note = WARNING("ignored-key", consumer_origin(consumer, property), meant->name);
        g_autofree char *value = ignored_keys_value_meant(import, meant, property);
        note.value = value;
        property->is_referred_to = true;
        note_add(import, note, "%s is ignored%s", note.origin.key != NULL ? note.origin.key : "this key",
                 reason);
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
