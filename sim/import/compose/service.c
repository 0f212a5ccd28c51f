#include "import/compose/service.h"

#include "engine/text.h"
#include "import/compose/interpolation.h"
#include "import/compose/other_files.h"
#include "import/containers/named_files.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/kubernetes/command_line.h"

#include <string.h>

typedef struct ServiceVariable {
    const char *value; /* NULL if it is not known */
    Origin origin;     /* its `key` is the variable's name */
} ServiceVariable;

/* Swarm fills in a few templates for each task ("Create services using templates" in Docker's manual). */
static const char *fill_task_templates(Import *import, const char *value)
{
    if (value == NULL || strstr(value, "{{") == NULL)
        return value;
    g_autoptr(GString) text = g_string_new(value);
    g_string_replace(text, "{{ ", "{{", 0);
    g_string_replace(text, " }}", "}}", 0);
    g_string_replace(text, "{{.Task.Slot}}", "{name}", 0);
    g_string_replace(text, "{{.Task.ID}}", "{pod}", 0);
    g_string_replace(text, "{{.Task.Name}}", "{pod}", 0);
    return strstr(text->str, "{{") == NULL ? import_keep(import, text->str) : NULL;
}

/* A variable is `NAME: value` in a map or `NAME=value` in a list. Without a value it has the shell's. */
static ServiceVariable read_service_variable(ComposeProject *project, const YamlMember *member)
{
    const Yaml *node = member->value;
    ServiceVariable variable = {node->text,
                                {FORM_COMPOSE_MAP, node->file->name, member->line, member->key, NULL}};
    bool has_value = node->text != NULL && (node->text[0] != '\0' || !node->is_unquoted);
    if (member->key == NULL) {
        const char *text = node->text != NULL ? node->text : "";
        const size_t length = MIN(strcspn(text, "="), LIMIT_KEY_LENGTH + 1);
        variable.origin.form = FORM_COMPOSE_LIST;
        variable.origin.key = g_string_chunk_insert_len(project->import->strings, text, (gssize)length);
        has_value = text[length] == '=';
        variable.value = text + length + has_value;
    }
    secrets_learn(project->import, variable.origin.key, variable.value);
    variable.value = compose_interpolate(
        project, NULL,
        has_value ? variable.value : import_format(project->import, "${%s}", variable.origin.key));
    variable.value = fill_task_templates(project->import, variable.value);
    return variable;
}

/* It goes from the last variable of the highest layer down, so the first of each name is the one that holds.
 */
static GArray *service_variables(ComposeProject *project, const ComposeService *service)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(ServiceVariable));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const guint first = service_first_layer(service, "environment");
    for (guint layer = service->layers->len; layer > first; layer--) {
        const Yaml *list =
            yaml_at(g_array_index(service->layers, ComposeLayer, layer - 1).node, "environment");
        for (guint i = yaml_count(list); i > 0; i--) {
            const YamlMember *member = yaml_item(list, i - 1);
            const ServiceVariable variable = read_service_variable(project, member);
            if (g_hash_table_add(names, (void *)variable.origin.key) && member->value->tag != YAML_RESET)
                g_array_append_val(variables, variable);
        }
    }
    return variables;
}

/* Many fields take one item in the place of a list. */
static guint count_listed(const Yaml *node)
{
    return node != NULL && node->kind != YAML_LIST ? 1 : yaml_count(node);
}

static const Yaml *listed_item(const Yaml *node, guint index)
{
    return node->kind == YAML_LIST ? yaml_item(node, index)->value : node;
}

/* A text that is not wholly known stays as it is written. An image with an unknown tag still says what it is,
 * and one unknown variable must not hide the other options of a command. */
static const char *filled_or_written(ComposeProject *project, const Yaml *node)
{
    const char *filled = compose_interpolate(project, NULL, node->text);
    return filled != NULL ? filled : node->text;
}

const char *service_image(ComposeProject *project, const ComposeService *service)
{
    const Yaml *image = service_at(service, "image");
    return image != NULL ? filled_or_written(project, image) : NULL;
}

const char *service_build_context(ComposeProject *project, const ComposeService *service)
{
    const char *context = NULL;
    for (guint i = service_first_layer(service, "build"); i < service->layers->len; i++) {
        const ComposeLayer *layer = &g_array_index(service->layers, ComposeLayer, i);
        const Yaml *build = yaml_at(layer->node, "build");
        const char *path = build != NULL && build->text != NULL ? build->text : yaml_text(build, "context");
        if (path != NULL)
            context =
                named_file_path(project->import, layer->folder, compose_interpolate(project, NULL, path));
        else if (build != NULL && context == NULL)
            context = layer->folder;
    }
    return context != NULL && context[0] == '\0' ? "." : context;
}

/* Returns a new array with the nodes of the entrypoint and the command. */
static GPtrArray *service_command(const ComposeService *service)
{
    GPtrArray *nodes = g_ptr_array_new();
    for (const char *const *key = (const char *const[]){"entrypoint", "command", NULL}; *key != NULL; key++) {
        const Yaml *words = service_at(service, *key);
        for (guint i = 0; i < count_listed(words); i++)
            g_ptr_array_add(nodes, (void *)listed_item(words, i));
    }
    return nodes;
}

static unsigned signs_of_dependencies(const ComposeService *service)
{
    const Yaml *others = service_at(service, "depends_on");
    unsigned signs = 0;
    for (guint i = 0; i < yaml_count(others); i++) {
        const YamlMember *other = yaml_item(others, i);
        const char *name = other->key != NULL ? other->key : other->value->text;
        signs |= name != NULL && g_str_has_prefix(name, "broker") ? SPEAKS_OF_KAFKA : signs_of_text(name);
    }
    return signs & SPEAKS_OF_KAFKA;
}

/* A service with profiles starts only if COMPOSE_PROFILES has one of them, or a star. */
static bool is_dormant_service(const ComposeProject *project, const ComposeService *service)
{
    const Yaml *profiles = service_at(service, "profiles");
    const char *chosen = g_hash_table_lookup(project->shell, "COMPOSE_PROFILES");
    g_auto(GStrv) active = g_strsplit_set(chosen != NULL ? chosen : "", ", ", LIMIT_IMPORT_FILES);
    for (guint i = 0; i < yaml_count(profiles); i++) {
        const char *name = yaml_item(profiles, i)->value->text;
        if (name != NULL && g_strv_contains((const char *const *)active, name))
            return false;
    }
    return yaml_count(profiles) > 0 && !g_strv_contains((const char *const *)active, "*");
}

static Candidate service_as_candidate(ComposeProject *project, const ComposeService *service)
{
    Candidate candidate = {CANDIDATE_SERVICE,
                           service->name,
                           .service = service,
                           .origin = service->origin,
                           .is_built = service_at(service, "build") != NULL,
                           .is_dormant = is_dormant_service(project, service)};
    ContainerSigns signs = {signs_of_text(service->name) | signs_of_dependencies(service), NULL};
    g_autoptr(GArray) variables = service_variables(project, service);
    g_autoptr(GPtrArray) command = service_command(service);
    /* Compose names the image that it builds after the service. */
    const char *image = service_image(project, service);
    signs_see_image(&signs, image != NULL ? image : service->name);
    for (guint i = 0; i < variables->len; i++) {
        const ServiceVariable *variable = &g_array_index(variables, ServiceVariable, i);
        signs_see_variable(&signs, variable->origin.key, variable->value);
        if (is_coordinator_variable(variable->origin.key))
            candidate.group_setting = variable->origin;
    }
    for (guint i = 0; i < command->len; i++)
        signs_see_command(&signs, ((const Yaml *)command->pdata[i])->text);
    candidate.tool = signs_tool(&signs);
    candidate.signs = signs.bits;
    return candidate;
}

bool compose_list_candidates(ComposeProject *project, GArray *candidates)
{
    for (guint i = 0; i < project->services->len; i++) {
        const Candidate candidate = service_as_candidate(project, project->services->pdata[i]);
        g_array_append_val(candidates, candidate);
    }
    return compose_check_limit(project);
}

/* The path in the result is as it is written. */
static ServiceFile read_env_file(ComposeProject *project, const Yaml *node)
{
    return (ServiceFile){
        compose_interpolate(project, NULL, node->text != NULL ? node->text : yaml_text(node, "path")), NULL,
        yaml_is(node, "required", "false"), yaml_place(node)};
}

/* A volume is SOURCE:TARGET:MODE, or a map with those fields. The result has no origin unless the volume is a
 * file of settings. */
static ServiceFile read_volume(ComposeProject *project, const Yaml *node)
{
    const char *text = compose_interpolate(project, NULL, node->text);
    g_auto(GStrv) parts = g_strsplit(text != NULL ? text : "", ":", 3);
    const bool is_short = g_strv_length(parts) >= 2;
    const char *target = is_short ? parts[1] : yaml_text(node, "target");
    if (target == NULL || !is_settings_file_name(text_last_part(target, '/')))
        return (ServiceFile){0};
    return (ServiceFile){is_short ? import_keep(project->import, parts[0])
                                  : compose_interpolate(project, NULL, yaml_text(node, "source")),
                         import_keep(project->import, text_last_part(target, '/')), false, yaml_place(node)};
}

/* A config is mounted under its own name unless it has a target, and only one that is a file is read. */
static ServiceFile read_config(ComposeProject *project, const Yaml *node)
{
    const char *source = node->text != NULL ? node->text : yaml_text(node, "source");
    const char *target = yaml_text(node, "target") != NULL ? yaml_text(node, "target") : source;
    if (source == NULL || !is_settings_file_name(text_last_part(target, '/')))
        return (ServiceFile){0};
    const Yaml *config = yaml_member(yaml_at(compose_root_of(project, node->file), "configs"), source);
    return (ServiceFile){compose_interpolate(project, NULL, yaml_text(config, "file")),
                         text_last_part(target, '/'), false, yaml_place(node)};
}

GArray *service_files(ComposeProject *project, const ComposeService *service)
{
    static const struct {
        const char *key;
        ServiceFile (*read)(ComposeProject *, const Yaml *);
    } LISTS[] = {{"env_file", read_env_file}, {"volumes", read_volume}, {"configs", read_config}};
    GArray *files = g_array_new(FALSE, FALSE, sizeof(ServiceFile));
    for (size_t row = 0; row < G_N_ELEMENTS(LISTS); row++) {
        for (guint i = service_first_layer(service, LISTS[row].key); i < service->layers->len; i++) {
            const ComposeLayer *layer = &g_array_index(service->layers, ComposeLayer, i);
            const Yaml *list = yaml_at(layer->node, LISTS[row].key);
            for (guint item = 0; item < count_listed(list); item++) {
                ServiceFile file = LISTS[row].read(project, listed_item(list, item));
                file.path = named_file_path(project->import, layer->folder, file.path);
                if (file.origin.file != NULL)
                    g_array_append_val(files, file);
            }
        }
    }
    return files;
}

static bool hand_over(ComposeProject *project, const char *value, Origin origin)
{
    return properties_add(project->import, project->sources->environment, value, origin, project->error);
}

static void warn_of_missing_file(Import *import, const ServiceFile *named)
{
    if (!named->is_optional)
        note_add(import, WARNING("unread-import", named->origin, NULL),
                 "the file that is named here cannot be read, so what it holds is missing");
}

static bool hand_over_variables(ComposeProject *project, const ServiceFile *named)
{
    g_autoptr(GPtrArray) variables = NULL;
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    if (!compose_open_variables(project, named->path, &variables))
        return false;
    if (variables == NULL)
        warn_of_missing_file(project->import, named);
    for (guint i = 0; variables != NULL && i < variables->len; i++) {
        Property *variable = variables->pdata[i];
        variable->is_referred_to = true;
        if (!hand_over(project, compose_fill_variable(project, own, variable), variable->origin))
            return false;
    }
    return true;
}

static bool mount_settings(ComposeProject *project, const ServiceFile *named)
{
    Import *import = project->import;
    g_autofree char *text = NULL;
    if (named->path != NULL && named_file_find(import, named->path) != NULL)
        return true;
    if (named->path != NULL && !named_file_read(import, named->path, &text, project->error))
        return false;
    if (text == NULL)
        warn_of_missing_file(import, named);
    return text == NULL || files_add_mounted(import, named->path, named->own_name, text, 1, project->error);
}

/* A container's host name is its id, which is new each time, unless the service sets one. */
static bool read_hostname(ComposeProject *project, const ComposeService *service)
{
    const Yaml *node = service_at(service, "hostname");
    if (node == NULL || sources_variable(project->sources, "HOSTNAME") != NULL)
        return true;
    const char *name = fill_task_templates(project->import, service_text(project, service, "hostname"));
    /* A known host name with a placeholder would count as new in each container, and a slot's is not. */
    return hand_over(project, name != NULL && strstr(name, "{name}") == NULL ? name : NULL,
                     (Origin){FORM_COMPOSE_MAP, node->file->name, node->line, "HOSTNAME", NULL});
}

static void warn_of_shell_host_name(ComposeProject *project, const ComposeService *service)
{
    const Yaml *list = service_at(service, "environment");
    for (guint i = 0; i < yaml_count(list); i++) {
        const Yaml *node = yaml_item(list, i)->value;
        if (node->text != NULL && strstr(node->text, "HOSTNAME") != NULL &&
            text_matches("(?<!\\$)\\$\\{?HOSTNAME\\b", node->text))
            note_add(
                project->import, WARNING("default-instance-id", yaml_place(node), NULL),
                "Compose fills in ${HOSTNAME} from the shell that runs it, so every container gets the same "
                "text; write $${HOSTNAME} for the application to fill it in");
    }
}

/* Which files of a mounted folder count depends on the application's profiles, so they are left to the user.
 */
static void warn_of_mounted_folders(ComposeProject *project, const ComposeService *service)
{
    static const char *const NAMES[] = {"application.yml", "application.yaml", "application.properties"};
    Import *import = project->import;
    const Yaml *volumes = service_at(service, "volumes");
    for (guint i = 0; i < MIN(yaml_count(volumes), LIMIT_IMPORT_FILES); i++) {
        const Yaml *volume = yaml_item(volumes, i)->value;
        const char *text = compose_interpolate(
            project, NULL, volume->text != NULL ? volume->text : yaml_text(volume, "source"));
        for (size_t name = 0; text != NULL && name < G_N_ELEMENTS(NAMES); name++) {
            const char *path =
                named_file_path(import, named_file_folder(import, volume->file),
                                import_format(import, "%.*s/%s", (int)strcspn(text, ":"), text, NAMES[name]));
            if (named_file_exists(import, path) && named_file_find(import, path) == NULL)
                note_add(import, WARNING("unread-import", yaml_place(volume), NULL),
                         "this folder has an %s, which is not read; name its files of settings too",
                         NAMES[name]);
        }
    }
}

/* Compose hands a container no file of variables that its service does not name, not even .env. */
static void warn_of_unnamed_variables(ComposeProject *project)
{
    const GPtrArray *const lists[] = {project->given, project->opened};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        const char *warned = NULL;
        for (guint i = 0; i < lists[list]->len; i++) {
            const Property *variable = lists[list]->pdata[i];
            ContainerSigns signs = {0};
            signs_see_variable(&signs, variable->key, NULL);
            if (variable->is_referred_to || (signs.bits & SETS_CONSUMER) == 0 ||
                variable->origin.file == warned || g_hash_table_contains(project->used, variable->key))
                continue;
            warned = variable->origin.file;
            note_add(
                project->import, WARNING("ignored-key", origin_without_key(&variable->origin), NULL),
                "this variable does not reach the container, as the service does not name its file under "
                "env_file");
        }
    }
}

/* `environment` wins over every env_file, and a later file over an earlier. */
bool service_read_container(ComposeProject *project, const ComposeService *service)
{
    Sources *sources = project->sources;
    g_autoptr(GArray) variables = service_variables(project, service);
    g_autoptr(GArray) files = service_files(project, service);
    g_autoptr(GPtrArray) command = service_command(service);
    if (files->len > LIMIT_IMPORT_FILES)
        return refuse_in(project->error, &service->origin, "it names more files than the limit of %d",
                         LIMIT_IMPORT_FILES);
    g_ptr_array_unref(sources->environment);
    sources->environment = properties_new();
    for (guint i = 0; i < files->len; i++) {
        const ServiceFile *file = &g_array_index(files, ServiceFile, i);
        if (!(file->own_name != NULL ? mount_settings(project, file) : hand_over_variables(project, file)))
            return false;
    }
    for (guint i = variables->len; i > 0; i--) {
        const ServiceVariable *variable = &g_array_index(variables, ServiceVariable, i - 1);
        if (!hand_over(project, variable->value, variable->origin))
            return false;
    }
    for (guint i = 0; i < command->len; i++)
        if (!command_line_add(project->import, sources, filled_or_written(project, command->pdata[i]),
                              yaml_place(command->pdata[i]), project->error))
            return false;
    warn_of_shell_host_name(project, service);
    warn_of_mounted_folders(project, service);
    warn_of_unnamed_variables(project);
    return read_hostname(project, service);
}
