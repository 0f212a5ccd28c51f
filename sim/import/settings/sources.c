/* Reads the files of settings, and binds them in the order of their precedence. */
#include "import/readers.h"
#include "import/settings/other_groups.h"
#include "import/settings/properties.h"
#include "import/settings/setting.h"
#include "import/spring/spring.h"

#include <string.h>

static GPtrArray *sheets_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

static void sources_clear(Sources *sources)
{
    g_ptr_array_unref(sources->store);
    g_ptr_array_unref(sources->objects);
    g_ptr_array_unref(sources->plain);
    g_ptr_array_unref(sources->spring);
    g_ptr_array_unref(sources->environment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sources, sources_clear)

const Entry *sources_variable(const Sources *sources, const char *name)
{
    for (guint i = sources->environment->len; i > 0; i--) {
        const Entry *entry = sources->environment->pdata[i - 1];
        if (entry_is_variable(entry) && strcmp(entry->key, name) == 0)
            return entry;
    }
    return NULL;
}

static bool read_properties(Import *import, InputFile *file, Sources *sources, GError **error)
{
    g_autoptr(GPtrArray) sheets = sheets_new();
    if (!properties_read(import, file, sheets, error))
        return false;
    import->is_librdkafka |= file->form == FORM_LIBRDKAFKA_PROPERTIES;
    for (guint i = 0; i < sheets->len; i++) {
        GPtrArray *sheet = sheets->pdata[i];
        if (file->form == FORM_ENVIRONMENT)
            while (sheet->len > 0)
                g_ptr_array_add(sources->environment, g_ptr_array_steal_index(sheet, 0));
        else if (sheet->len > 0)
            g_ptr_array_add(file->form == FORM_SPRING_PROPERTIES ? sources->spring : sources->plain,
                            g_ptr_array_ref(sheet));
    }
    return true;
}

static bool is_kubernetes_object(const Yaml *root)
{
    return yaml_text(root, "kind") != NULL &&
           (yaml_at(root, "apiVersion") != NULL || yaml_at(root, "spec") != NULL);
}

static bool read_yaml(Import *import, InputFile *file, Sources *sources, GError **error)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    if (!yaml_read(import, file, sources->store, roots, error))
        return false;
    for (guint i = 0; i < roots->len; i++) {
        const Yaml *root = roots->pdata[i];
        const Yaml *items = yaml_at(root, "items");
        g_autoptr(GPtrArray) sheet = sheet_new();
        if (is_kubernetes_object(root)) {
            g_ptr_array_add(sources->objects, (void *)root);
            for (guint j = 0; j < yaml_count(items); j++)
                g_ptr_array_add(sources->objects, (void *)yaml_item(items, j)->value);
        } else if (root->kind == YAML_MAP && !yaml_flatten(import, root, sheet, error)) {
            return false;
        }
        if (sheet->len > 0)
            g_ptr_array_add(sources->spring, g_steal_pointer(&sheet));
    }
    return true;
}

/* From `*next` on, since a manifest may add files. */
static bool read_files(Import *import, Sources *sources, guint *next, GError **error)
{
    for (; *next < import->files->len; ++*next) {
        InputFile *file = import->files->pdata[*next];
        if ((file->form == FORM_JAVA_PROPERTIES && !read_properties(import, file, sources, error)) ||
            (file->form == FORM_SPRING_YAML && !read_yaml(import, file, sources, error)))
            return false;
    }
    return true;
}

static bool read_flags(Import *import, Sources *sources, GError **error)
{
    for (char **flag = import->options->environment; flag != NULL && *flag != NULL; flag++) {
        g_autofree char *name = g_utf8_make_valid(*flag, -1);
        char *equals = strchr(name, '=');
        if (equals == NULL || equals == name)
            return refuse(error, "--env: write NAME=VALUE; rebalsim never reads its own environment");
        *equals = '\0';
        if (!sheet_add(import, sources->environment, import_keep(import, equals + 1),
                       (Origin){FORM_ENVIRONMENT, "--env", 0, name, NULL}, error))
            return false;
    }
    return true;
}

/* Spring puts the keys in this variable over the other variables, and under system properties and arguments.
 */
static bool read_inline_json(Import *import, Sources *sources, GError **error)
{
    const Entry *holder = NULL;
    for (guint i = 0; i < sources->environment->len; i++)
        if (strcmp(((const Entry *)sources->environment->pdata[i])->canonical, "spring.application.json") ==
            0)
            holder = sources->environment->pdata[i];
    if (holder == NULL || holder->value == NULL)
        return true;
    const InputFile file = {holder->origin.file, "", (char *)holder->value, FORM_INLINE_JSON};
    g_autoptr(GPtrArray) store = yaml_store_new();
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    const guint first = sources->environment->len;
    if (!yaml_read(import, &file, store, roots, error) ||
        (roots->len > 0 && !yaml_flatten(import, roots->pdata[0], sources->environment, error))) {
        g_prefix_error(error, "SPRING_APPLICATION_JSON in ");
        return false;
    }
    for (guint i = first; i < sources->environment->len; i++)
        ((Entry *)sources->environment->pdata[i])->origin.line = holder->origin.line;
    return true;
}

static int compare_precedence(const void *a, const void *b)
{
    const Form left = (*(Entry *const *)a)->origin.form;
    const Form right = (*(Entry *const *)b)->origin.form;
    return 2 * ((left == FORM_MANIFEST_ARGUMENT) - (right == FORM_MANIFEST_ARGUMENT)) +
           (left == FORM_INLINE_JSON) - (right == FORM_INLINE_JSON);
}

/* A new setting belongs in the highest file that has some, and in the environment only if no file has. */
static void find_home(Import *import, const Sources *sources, const Lookup *lookup)
{
    const Origin *home = NULL;
    for (guint i = 0; i < lookup->entries->len; i++) {
        const Entry *entry = lookup->entries->pdata[i];
        const bool is_in_file =
            entry->origin.form == FORM_SPRING_YAML || entry->origin.form == FORM_SPRING_PROPERTIES;
        if (g_str_has_prefix(entry->canonical, "spring.config.import"))
            note_add(import, REMARK("unread-import", origin_without_key(&entry->origin), NULL),
                     "spring.config.import is not followed; name those files too, after this one");
        if (g_str_has_prefix(entry->canonical, "spring.kafka.") && (is_in_file || home == NULL))
            home = &entry->origin;
    }
    import->is_spring = home != NULL;
    import->found_consumer |= import->is_spring;
    if (home == NULL && sources->plain->len > 0)
        home = &((const Entry *)((const GPtrArray *)sources->plain->pdata[sources->plain->len - 1])->pdata[0])
                    ->origin;
    if (home != NULL)
        import->home = (Origin){.form = home->form, .file = home->file};
}

bool sources_read(Import *import, GError **error)
{
    g_auto(Sources)
        sources = {yaml_store_new(), g_ptr_array_new(), sheets_new(), sheets_new(), sheet_new(), NULL};
    g_autoptr(Lookup) lookup = lookup_new();
    guint next = 0;
    if (!read_files(import, &sources, &next, error) || !manifests_read(import, &sources, error) ||
        !read_files(import, &sources, &next, error) || !read_flags(import, &sources, error) ||
        !command_line_read(import, &sources, error) || !read_inline_json(import, &sources, error))
        return false;
    g_ptr_array_sort(sources.environment, compare_precedence);
    if (!spring_select(import, sources.spring, sources.environment, lookup, error) ||
        !other_groups_check_spring(import, lookup, error))
        return false;
    find_home(import, &sources, lookup);
    if (import->is_spring && import->is_librdkafka)
        return refuse(error,
                      "the files are those of two clients, Spring's and librdkafka; import each alone");
    for (guint i = 0; i < sources.plain->len; i++) {
        /* A plain file's placeholders may refer to its own keys too. */
        g_autoptr(Lookup) own = lookup_new();
        lookup_put(own, sources.plain->pdata[i]);
        lookup_put(own, lookup->entries);
        if (!other_groups_check_plain(sources.plain->pdata[i], error) ||
            !plain_bind(import, own, sources.plain->pdata[i], error))
            return false;
    }
    return spring_bind(import, lookup, error);
}
