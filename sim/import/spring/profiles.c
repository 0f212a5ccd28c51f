/* Spring Boot's rules since 2.4. From the lowest: plain files, then those of each active profile; within
 * either, YAML before properties of the same name, and documents in order; then the environment. */
#include "engine/text.h"
#include "import/secrets.h"
#include "import/spring/spring.h"

#include <string.h>

enum { LIMIT_PROFILES = 100 };

typedef struct Part {
    const GPtrArray *sheet;
    Origin origin;         /* of its condition, or its file */
    const char *profile;   /* from a name such as application-prod.yml */
    GPtrArray *conditions; /* one must hold */
    const char *platform;
    int order;
} Part;

typedef struct Selection {
    Import *import;
    GArray *parts;
    Lookup *early; /* what is known before any profile is */
    GPtrArray *active;
    GHashTable *is_active;
    GError **error;
} Selection;

static void clear_part(void *part)
{
    g_ptr_array_unref(((Part *)part)->conditions);
}

static void add_words(Import *import, GPtrArray *list, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, ",", LIMIT_PROFILES + 1);
    for (char **word = words; *word != NULL && list->len <= LIMIT_PROFILES; word++)
        if (*g_strstrip(*word) != '\0')
            g_ptr_array_add(list, (void *)import_keep(import, *word));
}

static bool is_item_of(const char *canonical, const char *list)
{
    const size_t length = strlen(list);
    return strncmp(canonical, list, length) == 0 &&
           (canonical[length] == '\0' ||
            (canonical[length] == '.' && g_ascii_isdigit(canonical[length + 1])));
}

static const char *own_name_of(const Import *import, const char *name)
{
    for (guint i = 0; i < import->files->len; i++)
        if (((const InputFile *)import->files->pdata[i])->name == name)
            return ((const InputFile *)import->files->pdata[i])->own_name;
    return name;
}

static const char *profile_of_file(Import *import, const char *name)
{
    const char *file = own_name_of(import, name);
    const char *base = strrchr(file, '/') != NULL ? strrchr(file, '/') + 1 : file;
    const char *end = strrchr(base, '.');
    if (!g_str_has_prefix(base, "application-") || end == NULL)
        return NULL;
    base += strlen("application-");
    return import_format(import, "%.*s", (int)(end - base), base);
}

static Part describe_part(Import *import, const GPtrArray *sheet)
{
    const Origin *first = &((const Entry *)sheet->pdata[0])->origin;
    Part part = {sheet,
                 {first->form, first->file, 0, NULL, NULL},
                 profile_of_file(import, first->file),
                 g_ptr_array_new(),
                 NULL,
                 0};
    for (guint i = 0; i < sheet->len; i++) {
        const Entry *entry = sheet->pdata[i];
        if (strcmp(entry->canonical, "spring.config.activate.oncloudplatform") == 0)
            part.platform = entry->value;
        if (is_item_of(entry->canonical, "spring.config.activate.onprofile") ||
            is_item_of(entry->canonical, "spring.profiles")) {
            g_autofree char *head = g_strndup(entry->value, strnlen(entry->value, LIMIT_KEY_LENGTH));
            add_words(import, part.conditions, head);
            part.origin.line = entry->origin.line;
        }
    }
    return part;
}

/* Written with commas, or as a list. */
static bool read_list(const Selection *selection, const char *name, GPtrArray *list)
{
    const Entry *whole = lookup_find(selection->early, name);
    g_autofree char *first = g_strconcat(name, "[0]", NULL);
    const Entry *item = lookup_find(selection->early, first);
    const Entry *entry = item != NULL && (whole == NULL || item->rank > whole->rank) ? item : whole;
    for (int i = 1; entry != NULL; i++) {
        Resolved value;
        if (!lookup_resolve(selection->import, selection->early, entry, &value, selection->error))
            return false;
        if (value.text != NULL)
            add_words(selection->import, list, value.text);
        else
            note_add(
                selection->import,
                WARNING("unresolved-placeholder", origin_without_key(&entry->origin), NULL),
                "the profiles depend on a placeholder whose value no file gives; choose them with --profile");
        g_autofree char *next = g_strdup_printf("%s[%d]", name, i);
        entry = entry != whole ? lookup_find(selection->early, next) : NULL;
    }
    return true;
}

static bool activate(const Selection *selection, const GPtrArray *profiles) // NOLINT(misc-no-recursion)
{
    for (guint i = 0; i < profiles->len; i++) {
        if (!g_hash_table_add(selection->is_active, profiles->pdata[i]))
            continue;
        if (selection->active->len == LIMIT_PROFILES)
            return refuse(selection->error, "more profiles are active than the limit of %d", LIMIT_PROFILES);
        g_ptr_array_add(selection->active, profiles->pdata[i]);
        g_autofree char *group = g_strconcat("spring.profiles.group.", profiles->pdata[i], NULL);
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        if (!read_list(selection, group, members) || !activate(selection, members))
            return false;
    }
    return true;
}

/* Whoever hands over the file of just one profile means that one. */
static void add_sole_profile(const Selection *selection, GPtrArray *profiles)
{
    const char *sole = NULL;
    for (guint i = 0; i < selection->parts->len; i++) {
        const char *profile = g_array_index(selection->parts, Part, i).profile;
        if (profile != NULL && sole != NULL && strcmp(profile, sole) != 0)
            return;
        sole = profile != NULL ? profile : sole;
    }
    if (sole != NULL)
        g_ptr_array_add(profiles, (void *)sole);
}

static bool choose_profiles(const Selection *selection)
{
    g_autoptr(GPtrArray) included = g_ptr_array_new();
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (char **flag = selection->import->options->profiles; flag != NULL && *flag != NULL; flag++)
        add_words(selection->import, chosen, *flag);
    if (!read_list(selection, "spring.profiles.include", included) ||
        (chosen->len == 0 && !read_list(selection, "spring.profiles.active", chosen)))
        return false;
    if (chosen->len == 0)
        add_sole_profile(selection, chosen);
    if (chosen->len + included->len == 0 && !read_list(selection, "spring.profiles.default", chosen))
        return false;
    if (chosen->len + included->len == 0)
        g_ptr_array_add(chosen, "default");
    return activate(selection, included) && activate(selection, chosen);
}

static bool is_selected(const Selection *selection, const Part *part)
{
    bool holds = part->conditions->len == 0;
    for (guint i = 0; i < part->conditions->len; i++)
        holds |= profile_expression_holds(part->conditions->pdata[i], selection->is_active);
    const char *platform = selection->import->has_workload ? "kubernetes" : "none";
    return holds && (part->profile == NULL || g_hash_table_contains(selection->is_active, part->profile)) &&
           (part->platform == NULL || g_ascii_strcasecmp(part->platform, platform) == 0);
}

static void report_left_out(Import *import, const Part *part)
{
    bool matters = false;
    for (guint i = 0; i < part->sheet->len; i++)
        matters |= strstr(((const Entry *)part->sheet->pdata[i])->canonical, "kafka") != NULL;
    const char *profile = part->conditions->len > 0 ? part->conditions->pdata[0] : part->profile;
    if (matters)
        note_add(import, REMARK("inactive-profile", part->origin, NULL),
                 "these settings are left out, as their profile is not active; --profile %s reads them",
                 profile != NULL && text_consists_of(profile, TEXT_NAME) &&
                         secrets_allow_name(import, profile)
                     ? profile
                     : "NAME");
}

/* A mistyped --profile would otherwise pass for the defaults. */
static void report_unknown_profiles(const Selection *selection)
{
    Import *import = selection->import;
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    for (char **flag = import->options->profiles; flag != NULL && *flag != NULL; flag++)
        add_words(import, asked, *flag);
    for (guint i = 0; i < asked->len; i++) {
        g_autofree char *group = g_strconcat("spring.profiles.group.", asked->pdata[i], NULL);
        g_autofree char *item = g_strconcat(group, "[0]", NULL);
        bool is_known =
            lookup_find(selection->early, group) != NULL || lookup_find(selection->early, item) != NULL;
        for (guint j = 0; j < selection->parts->len && !is_known; j++) {
            const Part *part = &g_array_index(selection->parts, Part, j);
            is_known = g_strcmp0(part->profile, asked->pdata[i]) == 0;
            for (guint k = 0; k < part->conditions->len; k++)
                is_known |= strstr(part->conditions->pdata[k], asked->pdata[i]) != NULL;
        }
        if (!is_known)
            note_add(
                import,
                WARNING("unknown-profile", ((Origin){FORM_ENVIRONMENT, "--profile", 0, NULL, NULL}), NULL),
                "no file has settings for the profile %s", (const char *)asked->pdata[i]);
    }
}

/* Twice the file's place among those given, so that properties can go right after YAML of the same name. */
static int order_of_file(const Import *import, const Origin *origin)
{
    const char *name = own_name_of(import, origin->file);
    const char *dot = strrchr(name, '.');
    g_autofree char *stem =
        g_strdup_printf("%.*s.", (int)(dot != NULL ? (size_t)(dot - name) : strlen(name)), name);
    int order = 0;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = import->files->pdata[i];
        if (file->name == origin->file)
            order = 2 * (int)i;
        else if (origin->form == FORM_SPRING_PROPERTIES && file->form == FORM_SPRING_YAML &&
                 g_str_has_prefix(file->own_name, stem))
            order = 2 * (int)i + 1;
    }
    return order;
}

static int compare_parts(const void *a, const void *b)
{
    return ((const Part *)a)->order - ((const Part *)b)->order;
}

static void put_selected(const Selection *selection, Lookup *lookup)
{
    for (guint i = 0; i < selection->parts->len; i++) {
        Part *part = &g_array_index(selection->parts, Part, i);
        guint place = 0;
        if (part->profile != NULL &&
            g_ptr_array_find_with_equal_func(selection->active, part->profile, g_str_equal, &place))
            part->order += 2 * LIMIT_IMPORT_FILES * ((int)place + 1);
    }
    g_array_sort(selection->parts, compare_parts);
    for (guint i = 0; i < selection->parts->len; i++) {
        const Part *part = &g_array_index(selection->parts, Part, i);
        if (is_selected(selection, part))
            lookup_put(lookup, part->sheet);
        else
            report_left_out(selection->import, part);
    }
}

bool spring_select(Import *import, const GPtrArray *sheets, const GPtrArray *environment, Lookup *lookup,
                   GError **error)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, clear_part);
    for (guint i = 0; i < sheets->len; i++) {
        Part part = describe_part(import, sheets->pdata[i]);
        part.order = order_of_file(import, &part.origin);
        g_array_append_val(parts, part);
    }
    g_array_sort(parts, compare_parts);
    g_autoptr(Lookup) early = lookup_new();
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        if (part->profile == NULL && part->conditions->len == 0)
            lookup_put(early, part->sheet);
    }
    lookup_put(early, environment);
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    g_autoptr(GHashTable) is_active = g_hash_table_new(g_str_hash, g_str_equal);
    const Selection selection = {import, parts, early, active, is_active, error};
    if (!choose_profiles(&selection))
        return false;
    report_unknown_profiles(&selection);
    put_selected(&selection, lookup);
    lookup_put(lookup, environment);
    return true;
}
