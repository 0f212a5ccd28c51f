#include "import/platforms/appsettings.h"

#include "engine/text.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/platforms/common.h"
#include "import/syntaxes/json.h"

#include <string.h>

/* Under another name only .NET's capitals tell the file from that of a client for Node.js. */
bool appsettings_recognise(const char *name, const char *text)
{
    return (text_matches("(?i)(^|/)appsettings[^/]*\\.json$", name) && text[strspn(text, " \t\n")] != '\0') ||
           (platform_name_allows(name, "jsonc?") && json_begins(text) &&
            text_matches("\"(BootstrapServers|AutoOffsetReset|SessionTimeoutMs|MaxPollIntervalMs|"
                         "EnableAutoCommit|Kafka\\w*+|Consumer\\w*+)\"\\s*+:",
                         text) &&
            text_matches("\"(GroupId|BootstrapServers|SessionTimeoutMs|MaxPollIntervalMs)\"\\s*+:", text));
}

/* The environment that the file is for, or NULL if it is for all. */
static const char *environment_of_file(Import *import, const InputFile *file)
{
    const char *name = text_last_part(file->own_name, '/');
    if (!text_matches("(?i)^appsettings\\..+\\.json$", name))
        return NULL;
    name += strlen("appsettings.");
    return import_format(import, "%.*s", (int)(strlen(name) - strlen(".json")), name);
}

/* A file that the user gives without its base is meant to be read, whatever the default is. */
static const char *active_environment(Import *import, const Sources *sources)
{
    const Property *variable = sources_variable(sources, "DOTNET_ENVIRONMENT");
    variable = variable != NULL ? variable : sources_variable(sources, "ASPNETCORE_ENVIRONMENT");
    if (import->options->profiles != NULL && import->options->profiles[0] != NULL)
        return import->options->profiles[0];
    if (variable != NULL && variable->value != NULL)
        return variable->value;
    const char *only = NULL;
    int count = 0;
    for (guint i = 0; i < import->files->len; i++)
        if (files_at(import, i)->form == FORM_APPSETTINGS && count++ == 0)
            only = environment_of_file(import, files_at(import, i));
    return count == 1 && only != NULL && !import->options->has_all_profiles ? only : "Production";
}

/* .NET's keys have colons between their steps, and their case does not matter. */
static char *dotnet_key(const Property *property)
{
    return g_strdelimit(g_ascii_strdown(property->key, -1), ":", '.');
}

/* An empty value or a null unsets a key, also where an earlier file has set it. */
static bool add_file(Import *import, const InputFile *file, GPtrArray *all, GError **error)
{
    const guint first = all->len;
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!json_read_properties(import, file, all, error))
        return false;
    for (guint i = first; i < all->len; i++) {
        const Property *property = all->pdata[i];
        if (!g_hash_table_insert(own, dotnet_key(property), (void *)property) &&
            strchr(property->origin.leaf, '.') == NULL)
            return refuse_in(error, &property->origin,
                             ".NET refuses this file: the key on this line is given twice");
    }
    for (guint i = 0; i < first; i++) {
        Property *earlier = all->pdata[i];
        g_autofree char *key = dotnet_key(earlier);
        const Property *later = g_hash_table_lookup(own, key);
        if (later != NULL && later->value[0] == '\0')
            earlier->value = "";
    }
    return true;
}

static void report_inactive(Import *import, const InputFile *file, const char *environment)
{
    if (!text_matches("(?i)kafka|consumer|group.?id", file->text))
        return;
    ImportNote note = REMARK("inactive-profile", origin_at(file, 0), NULL);
    note.value = secrets_allow_name(import, environment) ? environment : NULL;
    note_add(import, note,
             "this file is left out, as its environment is not the active one; add --profile %s",
             note.value != NULL ? note.value : "NAME");
    if (note.value != NULL && text_matches("(?i)\"(consumer)?group.?id\"", file->text)) {
        import->inactive_consumer = note.origin;
        import->inactive_profile = environment;
    }
}

bool appsettings_gather(Import *import, Sources *sources, GError **error)
{
    const char *active = active_environment(import, sources);
    g_autoptr(GPtrArray) all = properties_new();
    for (int wants_base = 1; wants_base >= 0; wants_base--) {
        for (guint i = 0; i < import->files->len; i++) {
            const InputFile *file = files_at(import, i);
            const char *environment =
                file->form == FORM_APPSETTINGS ? environment_of_file(import, file) : NULL;
            if (file->form != FORM_APPSETTINGS || (environment == NULL) != wants_base)
                continue;
            if (environment != NULL && g_ascii_strcasecmp(environment, active) != 0)
                report_inactive(import, file, environment);
            else if (!add_file(import, file, all, error))
                return false;
        }
    }
    g_autoptr(GPtrArray) set = properties_new();
    for (guint i = 0; i < all->len; i++)
        if (((const Property *)all->pdata[i])->value[0] != '\0')
            g_ptr_array_add(set, g_steal_pointer(&all->pdata[i]));
    sources_add_document(sources->plain, set);
    return true;
}
