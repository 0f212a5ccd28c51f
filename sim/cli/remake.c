/* The command that makes a report again. It leaves out what does not change the results, so a report is the
 * same bytes for any --jobs or --out. */
#include "cli/imports.h"
#include "import/secrets.h"

#include <string.h>

static void append_word(GString *command, const char *word)
{
    const bool is_plain = word[0] != '\0' && word[0] != '=' &&
                          word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_./=:,+-%")] == '\0';
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_autofree char *valid = g_utf8_make_valid(quoted, -1);
    g_string_append_printf(command, " %s", valid);
}

void remake_append(GString *command, const char *flag, const char *value)
{
    if (value == NULL)
        return;
    append_word(command, flag);
    append_word(command, value);
}

void remake_append_each(GString *command, const char *flag, char *const *values)
{
    for (; values != NULL && *values != NULL; values++)
        remake_append(command, flag, *values);
}

static char *without_secrets(const char *assignment)
{
    const size_t path_length = strcspn(assignment, "=");
    const char *value = assignment + path_length + (assignment[path_length] != '\0');
    g_autofree char *path = g_strstrip(g_strndup(assignment, path_length));
    g_autofree char *key = g_path_get_basename(path);
    if (setting_is_withheld(key) && strcmp(value, "null") != 0)
        return g_strconcat(path, "=" WITHHELD, NULL);
    g_autoptr(cJSON) typed = cJSON_Parse(value);
    if (typed == NULL)
        return g_strdup(assignment);
    g_autoptr(cJSON) holder = cJSON_CreateObject();
    json_set(holder, key, cJSON_Duplicate(typed, true));
    secrets_withhold(holder);
    g_autofree char *kept = cJSON_PrintUnformatted(holder->child);
    return cJSON_Compare(typed, holder->child, true) ? g_strdup(assignment)
                                                     : g_strconcat(path, "=", kept, NULL);
}

static void append_overrides(GString *command, char *const *overrides)
{
    for (; overrides != NULL && *overrides != NULL; overrides++) {
        g_autofree char *assignment = without_secrets(*overrides);
        remake_append(command, "--set", assignment);
    }
}

GString *remake_begin(const Command *command, const char *operand, const CommonOptions *options)
{
    GString *text = g_string_new("rebalsim");
    append_word(text, command->name);
    /* An --env may hold a password, so what it made stands in for the file. */
    if (cli_has_import_flags(&options->import))
        operand = "-";
    append_word(text, operand);
    /* Standard input is gone, and the report's own copy of the scenario has every --set applied. */
    if (strcmp(operand, "-") != 0)
        append_overrides(text, options->overrides);
    remake_append(text, "--seed", options->seed);
    if (options->exact)
        append_word(text, "--exact");
    return text;
}

void remake_end(GString *command, const Document *document)
{
    g_auto(GStrv) words = g_strsplit(command->str, " ", 4);
    remake_append(command, "--out", "remade");
    if (g_strv_length(words) > 2 && strcmp(words[2], "-") == 0) {
        g_autofree char *scenario = cJSON_PrintUnformatted(document->json);
        g_string_append_printf(command, " <<'END'\n%s\nEND", scenario);
    }
}
