#include "import/repository/team_file.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/state.h"
#include "import/repository/paths.h"
#include "scenario/json/json.h"

#include <string.h>

enum { LIMIT_TEAM_ENTRIES = 2000 };

static bool refuse_on_line(const TeamFile *team, int line, GError **error, const char *key,
                           const char *demand)
{
    return refuse(error, "%s:%d: %.60s %s", team->path, line, key, demand);
}

static bool is_null(const Yaml *node)
{
    return node == NULL || (node->kind == YAML_TEXT && node->text[0] == '\0');
}

/* A key with nothing after it passes for an empty map or list. `keys` is NULL where any key may stand. */
static bool check_shape(const TeamFile *team, const Yaml *node, const char *name, YamlKind kind,
                        const char *const *keys, GError **error)
{
    if (is_null(node))
        return true;
    if (node->kind != kind)
        return refuse_on_line(team, node->line, error, name,
                              kind == YAML_MAP ? "must hold lines of the form `key: value`"
                                               : "must be a list, with `- ` before each item");
    if (node->repeated_line > 0)
        return refuse_on_line(team, node->repeated_line, error, "the key on this line", "is given twice");
    if (yaml_count(node) > LIMIT_TEAM_ENTRIES)
        return refuse(error, "%s:%d: %s has more entries than the limit of %d", team->path, node->line, name,
                      LIMIT_TEAM_ENTRIES);
    for (guint i = 0; keys != NULL && i < yaml_count(node); i++) {
        const YamlMember *member = yaml_item(node, i);
        if (g_strv_contains(keys, member->key))
            continue;
        /* Where a colon lacks its space, the key holds the value too, and that may be a secret. */
        g_autofree char *word = g_strndup(member->key, MIN(strspn(member->key, TEXT_NAME), 60));
        g_autofree char *choices = g_strjoinv(", ", (char **)keys);
        return refuse_as(error, FAILURE_UNKNOWN_NAME, "%s:%d: unknown key \"%s\"; %s takes %s", team->path,
                         member->line, word, name, choices);
    }
    return true;
}

/* Leaves `text` NULL if the key is absent. */
static bool read_team_text(const TeamFile *team, const Yaml *map, const char *key, const char **text,
                           GError **error)
{
    const Yaml *node = yaml_member(map, key);
    if (node == NULL)
        return true;
    g_autofree char *stripped = g_strstrip(g_strdup(node->kind == YAML_TEXT ? node->text : ""));
    *text = import_keep(team->yaml->owner, stripped);
    return stripped[0] != '\0' || refuse_on_line(team, node->line, error, key, "must be one piece of text");
}

static cJSON *json_of_yaml(const Yaml *node) // NOLINT(misc-no-recursion): the reader bounds the depth
{
    if (node->kind == YAML_TEXT)
        return node->is_unquoted && text_matches("^(-?\\d+(\\.\\d+)?(e\\+?\\d+)?|true|false)$", node->text)
                   ? cJSON_CreateRaw(node->text)
                   : cJSON_CreateString(node->text);
    cJSON *json = node->kind == YAML_MAP ? cJSON_CreateObject() : cJSON_CreateArray();
    for (guint i = 0; i < yaml_count(node); i++) {
        const YamlMember *member = yaml_item(node, i);
        if (member->key != NULL)
            cJSON_AddItemToObject(json, member->key, json_of_yaml(member->value));
        else
            cJSON_AddItemToArray(json, json_of_yaml(member->value));
    }
    return json;
}

/* Reads a map as texts of the form KEY=VALUE. `blank` stands for YAML's null. */
static bool read_assignments(const TeamFile *team, const Yaml *entry, const char *key, const char *blank,
                             GArray *values, GError **error)
{
    const Yaml *map = yaml_member(entry, key);
    if (!check_shape(team, map, key, YAML_MAP, NULL, error))
        return false;
    for (guint i = 0; i < yaml_count(map); i++) {
        const YamlMember *member = yaml_item(map, i);
        if (!text_consists_of(member->key, TEXT_NAME "/*"))
            return refuse_on_line(team, member->line, error, "the key on this line",
                                  "is no name; write `key: value`, with a space after the colon");
        g_autoptr(cJSON) nested = member->value->kind != YAML_TEXT ? json_of_yaml(member->value) : NULL;
        g_autofree char *printed = nested != NULL ? cJSON_PrintUnformatted(nested) : NULL;
        const char *text = nested != NULL ? printed : is_null(member->value) ? blank : member->value->text;
        const TeamValue value = {import_format(team->yaml->owner, "%s=%s", member->key, text), member->line,
                                 false};
        g_array_append_val(values, value);
    }
    return true;
}

/* Reads a list of paths or patterns, and makes each lead from `folder`. */
static bool read_paths(const TeamFile *team, const Yaml *map, const char *key, const char *folder,
                       GArray *values, GError **error)
{
    const Yaml *list = yaml_member(map, key);
    if (!check_shape(team, list, key, YAML_LIST, NULL, error))
        return false;
    for (guint i = 0; i < yaml_count(list); i++) {
        const Yaml *item = yaml_item(list, i)->value;
        g_autofree char *path =
            item->kind == YAML_TEXT && !is_null(item) ? path_resolve(folder, item->text) : NULL;
        if (path == NULL)
            return refuse_on_line(team, item->line, error, key,
                                  "takes paths inside the repository, as seen from this file's folder");
        const TeamValue value = {import_keep(team->yaml->owner, path), item->line, false};
        g_array_append_val(values, value);
    }
    return true;
}

static GArray *team_values_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(TeamValue));
}

static bool read_team_service(TeamFile *team, const YamlMember *member, GError **error)
{
    static const char *const KEYS[] = {"set", "files", "workload", "profile", "group", "env", NULL};
    const TeamService blank = {.pattern = member->key,
                               .line = member->line,
                               .sets = team_values_new(),
                               .environment = team_values_new(),
                               .files = team_values_new()};
    g_array_append_val(team->services, blank);
    TeamService *service = &g_array_index(team->services, TeamService, team->services->len - 1);
    const Yaml *entry = member->value;
    if (!check_shape(team, entry, "a service", YAML_MAP, KEYS, error)) {
        if (error != NULL && failure_is(*error, FAILURE_UNKNOWN_NAME))
            failure_append(error, "; traffic goes under set, as in `set: {rate: 800}`");
        return false;
    }
    if (!read_assignments(team, entry, "set", "null", service->sets, error) ||
        !read_assignments(team, entry, "env", "", service->environment, error) ||
        !read_paths(team, entry, "files", team->folder, service->files, error) ||
        !read_team_text(team, entry, "workload", &service->workload, error) ||
        !read_team_text(team, entry, "profile", &service->profile, error) ||
        !read_team_text(team, entry, "group", &service->group, error))
        return false;
    if (service->files->len > 0 && strpbrk(member->key, "*?") != NULL)
        return refuse_on_line(team, member->line, error, "a service with files",
                              "needs a name without * or ?");
    return service->workload == NULL || service->files->len > 0 ||
           refuse_on_line(team, member->line, error, "a service with a workload",
                          "must list its files too, the settings first");
}

static bool read_acceptance(TeamFile *team, const Yaml *entry, GError **error)
{
    static const char *const KEYS[] = {"finding", "service", "setting", "reason", NULL};
    Acceptance acceptance = {.line = entry->line};
    if (!check_shape(team, entry, "an accepted finding", YAML_MAP, KEYS, error) ||
        !read_team_text(team, entry, "finding", &acceptance.id, error) ||
        !read_team_text(team, entry, "service", &acceptance.service, error) ||
        !read_team_text(team, entry, "setting", &acceptance.setting, error) ||
        !read_team_text(team, entry, "reason", &acceptance.reason, error))
        return false;
    if (acceptance.id == NULL || acceptance.reason == NULL)
        return refuse_on_line(team, entry->line, error, "an accepted finding",
                              acceptance.id == NULL ? "needs its id, as `finding: ID`"
                                                    : "needs a reason, as `reason: TEXT`");
    g_array_append_val(team->accepted, acceptance);
    return true;
}

static bool read_team_file(TeamFile *team, GError **error)
{
    static const char *const KEYS[] = {"services", "accept", "exclude", "include", NULL};
    const GPtrArray *roots = team->yaml->roots;
    const Yaml *root = roots->len > 0 ? roots->pdata[0] : NULL;
    const Yaml *services = yaml_member(root, "services");
    const Yaml *accepted = yaml_member(root, "accept");
    for (guint i = 1; i < roots->len; i++)
        if (!is_null(roots->pdata[i]))
            return refuse_on_line(team, ((const Yaml *)roots->pdata[i])->line, error, "another document",
                                  "begins here; remove the --- before it");
    if (!check_shape(team, root, "this file", YAML_MAP, KEYS, error) ||
        !check_shape(team, services, "services", YAML_MAP, NULL, error) ||
        !check_shape(team, accepted, "accept", YAML_LIST, NULL, error))
        return false;
    for (guint i = 0; i < yaml_count(services); i++)
        if (!read_team_service(team, yaml_item(services, i), error))
            return false;
    for (guint i = 0; i < yaml_count(accepted); i++)
        if (!read_acceptance(team, yaml_item(accepted, i)->value, error))
            return false;
    return read_paths(team, root, "exclude", ".", team->excluded, error) &&
           read_paths(team, root, "include", ".", team->included, error);
}

static void clear_team_service(void *memory)
{
    TeamService *service = memory;
    g_array_unref(service->sets);
    g_array_unref(service->environment);
    g_array_unref(service->files);
}

TeamFile *team_file_parse(const char *path, const char *text, size_t length, GError **error)
{
    ParsedYaml *yaml = parsed_yaml_new(path, text, length, error);
    if (yaml == NULL)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(TeamFile) team = g_new(TeamFile, 1);
    *team = (TeamFile){.path = import_keep(yaml->owner, path),
                       .folder = import_keep(yaml->owner, folder),
                       .services = g_array_new(FALSE, FALSE, sizeof(TeamService)),
                       .accepted = g_array_new(FALSE, FALSE, sizeof(Acceptance)),
                       .excluded = team_values_new(),
                       .included = team_values_new(),
                       .yaml = yaml};
    g_array_set_clear_func(team->services, clear_team_service);
    return read_team_file(team, error) ? g_steal_pointer(&team) : NULL;
}

void team_file_free(TeamFile *team)
{
    g_array_unref(team->services);
    g_array_unref(team->accepted);
    g_array_unref(team->excluded);
    g_array_unref(team->included);
    parsed_yaml_free(team->yaml);
    g_free(team);
}

bool team_file_matches_path(const TeamFile *team, GArray *patterns, const char *path)
{
    if (patterns->len == 0 || !path_is_within(path, team->folder))
        return false;
    /* With slashes around it, a folder also matches a pattern that has ** before or after its name. */
    g_autofree char *own = g_utf8_make_valid(path_below(path, team->folder), -1);
    g_autofree char *led = g_strconcat("/", own, NULL);
    g_autofree char *ended = g_strconcat(own, "/", NULL);
    g_autofree char *both = g_strconcat(led, "/", NULL);
    const char *const spellings[] = {own, led, ended, both};
    bool is_matched = false;
    for (guint i = 0; i < patterns->len; i++) {
        TeamValue *pattern = &g_array_index(patterns, TeamValue, i);
        for (size_t j = 0; j < G_N_ELEMENTS(spellings); j++)
            if (g_pattern_match_simple(pattern->text, spellings[j]))
                is_matched = pattern->is_matched = true;
    }
    return is_matched;
}

/* Splits before each @ and each colon. */
static char **name_parts(const char *name)
{
    g_autoptr(GString) marked = g_string_new(name);
    g_string_replace(marked, "@", "\n@", 0);
    g_string_replace(marked, ":", "\n:", 0);
    return g_strsplit(marked->str, "\n", -1);
}

bool service_name_matches(const char *pattern, const char *name)
{
    g_auto(GStrv) wanted = name_parts(pattern);
    g_auto(GStrv) parts = name_parts(name);
    bool matches = wanted[0] != NULL && parts[0] != NULL && g_pattern_match_simple(wanted[0], parts[0]);
    for (int i = 1; matches && wanted[i] != NULL; i++) {
        matches = false;
        for (int j = 1; parts[j] != NULL; j++)
            matches |= g_pattern_match_simple(wanted[i], parts[j]) != 0;
    }
    return matches;
}

/* A name is narrower than a pattern with *, and each further part narrows it more. */
static int narrowness(const TeamService *entry)
{
    g_auto(GStrv) parts = name_parts(entry->pattern);
    return (strchr(parts[0], '*') == NULL ? LIMIT_KEY_LENGTH : 0) + (int)g_strv_length(parts);
}

static int narrowest_last(const void *a, const void *b)
{
    return narrowness(*(TeamService *const *)a) - narrowness(*(TeamService *const *)b);
}

GPtrArray *team_file_entries(const TeamFile *team, const char *service_name)
{
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; team != NULL && i < team->services->len; i++) {
        TeamService *entry = &g_array_index(team->services, TeamService, i);
        if (service_name_matches(entry->pattern, service_name))
            g_ptr_array_add(entries, entry);
    }
    g_ptr_array_sort(entries, narrowest_last);
    return entries;
}
