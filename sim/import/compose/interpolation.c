#include "import/compose/interpolation.h"

#include "engine/text.h"
#include "import/compose/other_files.h"
#include "import/containers/named_files.h"
#include "import/core/state.h"
#include "import/properties/variables.h"
#include "scenario/secrets.h"

#include <string.h>

#define NAME_CHARACTERS TEXT_LETTERS G_CSET_DIGITS "_"

enum { LIMIT_DEFAULT_DEPTH = 50, LIMIT_FILLED_LENGTH = 4 * LIMIT_VALUE_LENGTH };

typedef struct Interpolation {
    ComposeProject *project;
    GHashTable *own;
    GString *out;
} Interpolation;

static bool fill_text(const Interpolation *filling, const char *text, int depth);

/* Returns whether the variable is set. */
static bool find_value(const Interpolation *filling, const char *name, const char **value)
{
    return g_hash_table_lookup_extended(filling->project->shell, name, NULL, (void **)value) ||
           (filling->own != NULL && g_hash_table_lookup_extended(filling->own, name, NULL, (void **)value));
}

/* `reference` is a name, and then perhaps an operator and its text. With a colon before the operator, an
 * empty variable counts as unset. It returns whether the result is known. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool fill_reference(const Interpolation *filling, const char *reference, int depth)
{
    g_autofree char *name = g_strndup(reference, strspn(reference, NAME_CHARACTERS));
    const char *rest = reference + strlen(name);
    const bool has_colon = rest[0] == ':';
    const char operation = rest[has_colon];
    const char *value = NULL;
    const bool is_set = find_value(filling, name, &value);
    if (--filling->project->references_left < 0)
        return false;
    g_hash_table_add(filling->project->used, g_strdup(name));
    /* This is the name of the machine that runs Compose, and so is the same in every container. */
    if (strcmp(name, "HOSTNAME") == 0) {
        g_string_append(filling->out, "host");
        return true;
    }
    if (key_is_secret(name) || (is_set && value == NULL))
        return false;
    const bool counts = is_set && !(has_colon && value[0] == '\0');
    if (operation == '+')
        return !counts || fill_text(filling, rest + has_colon + 1, depth + 1);
    if (operation == '-' && !counts)
        return fill_text(filling, rest + has_colon + 1, depth + 1);
    if (counts)
        g_string_append(filling->out, value);
    return counts && (rest[0] == '\0' || operation == '-' || operation == '?');
}

/* `text` follows an opening brace. NULL if nothing closes it. */
static const char *closing_brace(const char *text)
{
    for (int open = 1; *text != '\0'; text++) {
        open += (*text == '{') - (*text == '}');
        if (open == 0)
            return text;
    }
    return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool fill_text(const Interpolation *filling, const char *text, int depth)
{
    while (*text != '\0' && depth <= LIMIT_DEFAULT_DEPTH && filling->out->len <= LIMIT_FILLED_LENGTH) {
        const bool has_braces = g_str_has_prefix(text, "${");
        if (!has_braces && !(text[0] == '$' && (g_ascii_isalpha(text[1]) || text[1] == '_'))) {
            g_string_append_c(filling->out, *text);
            text += g_str_has_prefix(text, "$$") ? 2 : 1;
            continue;
        }
        const char *start = text + 1 + has_braces;
        const char *end = has_braces ? closing_brace(start) : start + strspn(start, NAME_CHARACTERS);
        g_autofree char *reference = end != NULL ? g_strndup(start, (size_t)(end - start)) : NULL;
        if (reference == NULL || !fill_reference(filling, reference, depth))
            return false;
        text = end + has_braces;
    }
    return *text == '\0';
}

const char *compose_interpolate(ComposeProject *project, GHashTable *own, const char *text)
{
    if (text == NULL || strnlen(text, LIMIT_FILLED_LENGTH + 1) > LIMIT_FILLED_LENGTH)
        return NULL;
    if (strchr(text, '$') == NULL)
        return text;
    g_autoptr(GString) out = g_string_new("");
    return --project->references_left >= 0 && fill_text(&(Interpolation){project, own, out}, text, 0)
               ? import_keep(project->import, out->str)
               : NULL;
}

const char *compose_fill_variable(ComposeProject *project, GHashTable *own, const Property *variable)
{
    const char *value =
        variable->is_single_quoted ? variable->value : compose_interpolate(project, own, variable->value);
    g_hash_table_insert(own, (void *)variable->key, (void *)value);
    return value;
}

/* A file of variables whose name stands in the Compose file is some service's env_file. */
static bool is_named_by_compose(const ComposeProject *project, const Property *variable)
{
    const Yaml *root = project->sources->compose->pdata[0];
    return strstr(root->file->text, text_last_part(variable->origin.file, '/')) != NULL;
}

bool compose_read_shell(ComposeProject *project, const char *folder)
{
    g_autoptr(GPtrArray) flags = properties_new();
    g_autoptr(GPtrArray) variables = NULL;
    if (!variables_load_flags(project->import, &(Sources){.environment = flags}, project->error) ||
        !compose_open_variables(project, named_file_path(project->import, folder, ".env"), &variables))
        return false;
    for (guint i = 0; i < flags->len; i++) {
        const Property *flag = flags->pdata[i];
        g_hash_table_insert(project->shell, (void *)flag->key, (void *)flag->value);
    }
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; variables != NULL && i < variables->len; i++)
        compose_fill_variable(project, own, variables->pdata[i]);
    const char *file = NULL;
    bool is_for_shell = false;
    for (guint i = 0; i < project->given->len; i++) {
        const Property *variable = project->given->pdata[i];
        is_for_shell = variable->origin.file == file ? is_for_shell : !is_named_by_compose(project, variable);
        file = variable->origin.file;
        if (is_for_shell)
            compose_fill_variable(project, own, variable);
    }
    GHashTableIter each;
    void *name = NULL;
    void *value = NULL;
    for (g_hash_table_iter_init(&each, own); g_hash_table_iter_next(&each, &name, &value);)
        if (!g_hash_table_contains(project->shell, name))
            g_hash_table_insert(project->shell, name, value);
    return true;
}
