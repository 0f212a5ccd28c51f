#include "import/configuration.h"

#include "engine/failure.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/file_kinds.h"
#include "import/frameworks/choose.h"
#include "import/kubernetes/command_line.h"
#include "import/loop.h"
#include "import/properties/plain.h"
#include "import/properties/variables.h"
#include "import/settings/lookup.h"
#include "import/settings/other_groups.h"
#include "import/settings/property.h"
#include "import/settings/roles.h"
#include "import/settings/sources.h"
#include "import/spring/bind.h"
#include "import/spring/load.h"
#include "import/spring/profiles.h"
#include "import/workloads/read.h"

/* Loads the files from `*next` on, and leaves `*next` after the last. */
static bool load_files(Import *import, Sources *sources, guint *next, GError **error)
{
    for (; *next < import->files->len; ++*next) {
        InputFile *file = import->files->pdata[*next];
        const FileKind *kind = file_kind_refine(import, file);
        file->form = kind->form;
        if (kind->load != NULL && !kind->load(import, file, sources, error))
            return false;
    }
    return true;
}

static int compare_precedence(const void *a, const void *b)
{
    return form_traits((*(Property *const *)a)->origin.form)->precedence -
           form_traits((*(Property *const *)b)->origin.form)->precedence;
}

/* A new setting belongs in the highest file that has some, and in the environment only if no file has. */
static void find_settings_file(Import *import, const GPtrArray *plain, const PropertyLookup *lookup)
{
    const Origin *best = NULL;
    for (guint i = 0; i < lookup->properties->len; i++) {
        const Property *property = lookup->properties->pdata[i];
        const bool is_in_file =
            property->origin.form == FORM_SPRING_YAML || property->origin.form == FORM_SPRING_PROPERTIES;
        if (g_str_has_prefix(property->canonical, "spring.config.import"))
            note_add(import, REMARK("unread-import", origin_without_key(&property->origin), NULL),
                     "spring.config.import is not followed; name those files too, after this one");
        if (g_str_has_prefix(property->canonical, "spring.kafka.") &&
            (best == NULL || (is_in_file && property->origin.file != best->file)))
            best = &property->origin;
    }
    import->is_spring = best != NULL;
    import->has_settings |= lookup_match(lookup, "^spring\\.kafka\\.(consumer|listener)\\.") != NULL;
    if (best == NULL && plain->len > 0) {
        const GPtrArray *last = plain->pdata[plain->len - 1];
        best = &((const Property *)last->pdata[0])->origin;
    }
    if (best != NULL) {
        import->settings_file = (Origin){.form = best->form, .file = best->file};
        import->settings_line = best->line;
    }
}

static bool is_passed_over(const Import *import, const GPtrArray *properties)
{
    for (guint i = 0; i < import->passed_over->len; i++)
        if (g_array_index(import->passed_over, ImportNote, i).origin.file ==
            ((const Property *)properties->pdata[0])->origin.file)
            return true;
    return false;
}

/* A broker's file, or one in which a framework saw no consumer, has keys that would pass for a consumer's. */
static bool drop_files_of_others(Import *import, const Sources *sources, GPtrArray *kept, GError **error)
{
    for (guint i = 0; i < sources->plain->len; i++) {
        GPtrArray *properties = sources->plain->pdata[i];
        Origin origin = {0};
        if (is_passed_over(import, properties))
            continue;
        g_autoptr(PropertyLookup) own = lookup_new();
        lookup_put(own, properties);
        if (!roles_refuse_old_consumer(own, error))
            return false;
        const char *cause = roles_find_server(own, &origin);
        if (cause != NULL)
            note_pass_over(import, origin, cause);
        else
            g_ptr_array_add(kept, properties);
    }
    return true;
}

/* The keys of HOCON, JSON or a pipeline count only where a framework or a convention takes them. */
static bool goes_to_client(const GPtrArray *properties)
{
    return form_traits(((const Property *)properties->pdata[0])->origin.form)->is_plain;
}

/* Binds the client's own files and Spring Boot's, which may be given together. */
static bool bind_without_framework(Import *import, const GPtrArray *plain, PropertyLookup *lookup,
                                   GError **error)
{
    find_settings_file(import, plain, lookup);
    if (import->is_spring && import->family != family_default())
        return refuse(error, "the files are those of two clients, Spring's and %s; import each alone",
                      import->family->name);
    for (guint i = 0; i < plain->len; i++)
        if (goes_to_client(plain->pdata[i]) && !plain_bind(import, lookup, plain->pdata[i], error))
            return false;
    return spring_bind(import, lookup, error);
}

static PropertyLookup *lookup_of_all(const GPtrArray *plain, const PropertyLookup *over)
{
    PropertyLookup *all = lookup_new();
    for (guint i = 0; i < plain->len; i++)
        lookup_put(all, plain->pdata[i]);
    lookup_put(all, over->properties);
    return all;
}

/* A framework's rules come first, then the client's own and Spring Boot's, and conventions only where none of
 * those finds a setting. */
static bool bind_sources(Import *import, const Sources *sources, PropertyLookup *lookup, GError **error)
{
    g_autoptr(PropertyLookup) all = lookup_of_all(sources->plain, lookup);
    if (!frameworks_bind(import, all, false, error))
        return false;
    if (import->framework != NULL)
        return true;
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    if (!drop_files_of_others(import, sources, plain, error) ||
        !other_groups_check_spring(import, lookup, error))
        return false;
    for (guint i = 0; i < plain->len; i++)
        if (!other_groups_check_plain(plain->pdata[i], error))
            return false;
    g_autoptr(PropertyLookup) rest = lookup_of_all(plain, lookup);
    if (!roles_show_own_consumer(import, rest) && !frameworks_bind(import, rest, true, error))
        return false;
    if (import->framework != NULL)
        return true;
    if (!bind_without_framework(import, plain, lookup, error))
        return false;
    if (plain->len == 0)
        import_find_loop_in_logs(import);
    if (!import->has_settings && import->passed_over->len == 0)
        roles_explain_absence(import, rest);
    return true;
}

bool configuration_read(Import *import, GError **error)
{
    g_auto(Sources) sources = sources_new();
    g_autoptr(PropertyLookup) lookup = lookup_new();
    /* The second call of load_files is for the files that a manifest mounts into the container. */
    guint next = 0;
    if (!load_files(import, &sources, &next, error) || !workloads_read(import, &sources, error) ||
        !load_files(import, &sources, &next, error) || !variables_load_flags(import, &sources, error) ||
        !command_line_read(import, &sources, error) || !spring_load_inline_json(import, &sources, error))
        return false;
    g_ptr_array_sort(sources.environment, compare_precedence);
    for (const FileKind *kind = file_kinds(); kind->form != FORM_ASSUMED; kind++)
        if (kind->gather != NULL && !kind->gather(import, &sources, error))
            return false;
    import->has_objects = sources.objects->len > 0;
    if (!spring_select(import, sources.spring, sources.environment, lookup, error))
        return false;
    return bind_sources(import, &sources, lookup, error);
}
