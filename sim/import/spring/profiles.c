#include "import/spring/profiles.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/placeholders.h"
#include "import/settings/property.h"
#include "import/spring/profile_expression.h"
#include "import/spring/profile_keys.h"

#include <string.h>

enum { LIMIT_PROFILES = 100 };

#define OF_QUARKUS "^(%|quarkus\\.|mp\\.messaging\\.)"

/* Quarkus and Micronaut name their files for a profile as Spring does. Quarkus runs as "prod" unless it is
 * told otherwise. */
static const char *const ACTIVATING_KEYS[] = {"spring.profiles.active", "quarkus.profile",
                                              "smallrye.config.profile", "mp.config.profile",
                                              "micronaut.environments"};

typedef struct SpringDocument {
    const GPtrArray *properties;
    Origin origin;         /* of its condition, or its file */
    const char *profile;   /* from a name such as application-prod.yml */
    GPtrArray *conditions; /* one of them must hold, if there are any */
    const char *platform;
    int order;
} SpringDocument;

typedef struct ProfileSelection {
    Import *import;
    GArray *documents;
    PropertyLookup *early; /* what is known before any profile is */
    GPtrArray *active;
    GHashTable *is_active;
    GError **error;
} ProfileSelection;

static void clear_document(void *document)
{
    g_ptr_array_unref(((SpringDocument *)document)->conditions);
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
        if (files_at(import, i)->name == name)
            return files_at(import, i)->own_name;
    return name;
}

static const char *profile_of_file(Import *import, const char *name)
{
    const char *file = own_name_of(import, name);
    const char *base = text_last_part(file, '/');
    const char *end = strrchr(base, '.');
    if (!g_str_has_prefix(base, "application-") || end == NULL)
        return NULL;
    base += strlen("application-");
    return import_format(import, "%.*s", (int)(end - base), base);
}

static SpringDocument describe_document(Import *import, const GPtrArray *properties)
{
    const Origin *first = &((const Property *)properties->pdata[0])->origin;
    SpringDocument document = {.properties = properties,
                               .origin = {.form = first->form, .file = first->file},
                               .profile = profile_of_file(import, first->file),
                               .conditions = g_ptr_array_new()};
    for (guint i = 0; i < properties->len; i++) {
        const Property *property = properties->pdata[i];
        if (strcmp(property->canonical, "spring.config.activate.oncloudplatform") == 0)
            document.platform = property->value;
        if (is_item_of(property->canonical, "spring.config.activate.onprofile") ||
            is_item_of(property->canonical, "spring.profiles")) {
            g_autofree char *head = g_strndup(property->value, strnlen(property->value, LIMIT_KEY_LENGTH));
            add_words(import, document.conditions, head);
            document.origin.line = property->origin.line;
        }
    }
    return document;
}

/* Appends the words of a property that is written with commas, or as a list. */
static bool read_list(const ProfileSelection *selection, const char *name, GPtrArray *list)
{
    const Property *whole = lookup_find(selection->early, name);
    g_autofree char *first = g_strconcat(name, "[0]", NULL);
    const Property *item = lookup_find(selection->early, first);
    const Property *property = item != NULL && (whole == NULL || item->rank > whole->rank) ? item : whole;
    for (int i = 1; property != NULL; i++) {
        Resolved value;
        if (!lookup_resolve(selection->import, selection->early, property, &value, selection->error))
            return false;
        if (value.text != NULL)
            add_words(selection->import, list, value.text);
        else
            note_add(
                selection->import,
                WARNING("unresolved-placeholder", origin_without_key(&property->origin), NULL),
                "the profiles depend on a placeholder whose value no file gives; choose them with --profile");
        g_autofree char *next = g_strdup_printf("%s[%d]", name, i);
        property = property != whole ? lookup_find(selection->early, next) : NULL;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): each level activates a profile, and their number has a limit.
static bool activate(const ProfileSelection *selection, const GPtrArray *profiles)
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
static void add_sole_profile(const ProfileSelection *selection, GPtrArray *profiles)
{
    const char *sole = NULL;
    for (guint i = 0; i < selection->documents->len; i++) {
        const char *profile = g_array_index(selection->documents, SpringDocument, i).profile;
        if (profile != NULL && sole != NULL && strcmp(profile, sole) != 0)
            return;
        sole = profile != NULL ? profile : sole;
    }
    if (sole != NULL)
        g_ptr_array_add(profiles, (void *)sole);
}

static bool choose_profiles(const ProfileSelection *selection)
{
    g_autoptr(GPtrArray) included = g_ptr_array_new();
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (char **flag = selection->import->options->profiles; flag != NULL && *flag != NULL; flag++)
        add_words(selection->import, chosen, *flag);
    if (!read_list(selection, "spring.profiles.include", included) ||
        !read_list(selection, "quarkus.config.profile.parent", included))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(ACTIVATING_KEYS) && chosen->len == 0; i++)
        if (!read_list(selection, ACTIVATING_KEYS[i], chosen))
            return false;
    if (chosen->len == 0 && !selection->import->options->has_all_profiles)
        add_sole_profile(selection, chosen);
    if (chosen->len == 0 && lookup_match(selection->early, OF_QUARKUS) != NULL)
        g_ptr_array_add(chosen, "prod");
    if (chosen->len + included->len == 0 && !read_list(selection, "spring.profiles.default", chosen))
        return false;
    if (chosen->len + included->len == 0)
        g_ptr_array_add(chosen, "default");
    return activate(selection, included) && activate(selection, chosen);
}

static bool is_selected(const ProfileSelection *selection, const SpringDocument *document)
{
    bool holds = document->conditions->len == 0;
    for (guint i = 0; i < document->conditions->len; i++)
        holds |= profile_expression_holds(document->conditions->pdata[i], selection->is_active);
    const char *platform = selection->import->has_workload ? "kubernetes" : "none";
    return holds &&
           (document->profile == NULL || g_hash_table_contains(selection->is_active, document->profile)) &&
           (document->platform == NULL || g_ascii_strcasecmp(document->platform, platform) == 0);
}

/* A mistyped --profile would otherwise pass for the defaults. */
/* --profile also names the environment of a .NET application. */
static bool has_appsettings_of(const Import *import, const char *escaped_profile)
{
    g_autofree char *pattern = g_strdup_printf("(?i)\\.%s\\.json$", escaped_profile);
    for (guint i = 0; i < import->files->len; i++)
        if (files_at(import, i)->form == FORM_APPSETTINGS &&
            text_matches(pattern, files_at(import, i)->own_name))
            return true;
    return false;
}

static void report_unknown_profiles(const ProfileSelection *selection)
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
        g_autofree char *escaped = g_regex_escape_string(asked->pdata[i], -1);
        g_autofree char *prefixed = g_strdup_printf("^%%([^.=]*,)?%s[.,]", escaped);
        is_known |=
            lookup_match(selection->early, prefixed) != NULL || has_appsettings_of(import, escaped) ||
            (strcmp(asked->pdata[i], "prod") == 0 && lookup_match(selection->early, OF_QUARKUS) != NULL);
        for (guint j = 0; j < selection->documents->len && !is_known; j++) {
            const SpringDocument *document = &g_array_index(selection->documents, SpringDocument, j);
            is_known = g_strcmp0(document->profile, asked->pdata[i]) == 0;
            for (guint k = 0; k < document->conditions->len; k++)
                is_known |= strstr(document->conditions->pdata[k], asked->pdata[i]) != NULL;
        }
        if (!is_known)
            note_add(
                import,
                WARNING("unknown-profile", ((Origin){FORM_ENVIRONMENT, "--profile", 0, NULL, NULL}), NULL),
                "no file has settings for the profile %s", (const char *)asked->pdata[i]);
    }
}

/* Returns twice the file's place among those given, so that properties can go right after YAML of the same
 * name. */
static int order_of_file(const Import *import, const Origin *origin)
{
    const char *name = own_name_of(import, origin->file);
    const char *dot = strrchr(name, '.');
    g_autofree char *stem =
        g_strdup_printf("%.*s.", (int)(dot != NULL ? (size_t)(dot - name) : strlen(name)), name);
    int order = 0;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = files_at(import, i);
        if (file->name == origin->file)
            order = 2 * (int)i;
        else if (origin->form == FORM_SPRING_PROPERTIES && file->form == FORM_SPRING_YAML &&
                 g_str_has_prefix(file->own_name, stem))
            order = 2 * (int)i + 1;
    }
    return order;
}

static int compare_documents(const void *a, const void *b)
{
    return ((const SpringDocument *)a)->order - ((const SpringDocument *)b)->order;
}

static void put_selected(const ProfileSelection *selection, PropertyLookup *lookup)
{
    for (guint i = 0; i < selection->documents->len; i++) {
        SpringDocument *document = &g_array_index(selection->documents, SpringDocument, i);
        guint place = 0;
        if (document->profile != NULL &&
            g_ptr_array_find_with_equal_func(selection->active, document->profile, g_str_equal, &place))
            document->order += 2 * LIMIT_IMPORT_FILES * ((int)place + 1);
    }
    g_array_sort(selection->documents, compare_documents);
    for (guint i = 0; i < selection->documents->len; i++) {
        const SpringDocument *document = &g_array_index(selection->documents, SpringDocument, i);
        if (is_selected(selection, document))
            profile_keys_put(selection->import, document->properties, selection->active, lookup);
        else
            profile_report_inactive(selection->import, document->properties,
                                    document->conditions->len > 0 ? document->conditions->pdata[0]
                                                                  : document->profile,
                                    document->origin);
    }
}

bool spring_select(Import *import, const GPtrArray *lists, const GPtrArray *environment,
                   PropertyLookup *lookup, GError **error)
{
    g_autoptr(GArray) documents = g_array_new(FALSE, FALSE, sizeof(SpringDocument));
    g_array_set_clear_func(documents, clear_document);
    for (guint i = 0; i < lists->len; i++) {
        SpringDocument document = describe_document(import, lists->pdata[i]);
        document.order = order_of_file(import, &document.origin);
        g_array_append_val(documents, document);
    }
    g_array_sort(documents, compare_documents);
    g_autoptr(PropertyLookup) early = lookup_new();
    for (guint i = 0; i < documents->len; i++) {
        const SpringDocument *document = &g_array_index(documents, SpringDocument, i);
        if (document->profile == NULL && document->conditions->len == 0)
            lookup_put(early, document->properties);
    }
    lookup_put(early, environment);
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    g_autoptr(GHashTable) is_active = g_hash_table_new(g_str_hash, g_str_equal);
    const ProfileSelection selection = {import, documents, early, active, is_active, error};
    if (!choose_profiles(&selection))
        return false;
    report_unknown_profiles(&selection);
    put_selected(&selection, lookup);
    profile_keys_put(import, environment, active, lookup);
    return true;
}
