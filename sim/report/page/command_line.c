#include "report/page/command_line.h"

#include <string.h>

void command_append_word(GString *command, const char *word)
{
    const bool is_plain = word[0] != '\0' && word[0] != '=' &&
                          word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_./=:,+-%")] == '\0';
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_autofree char *valid = g_utf8_make_valid(quoted, -1);
    g_string_append_printf(command, " %s", valid);
}

char *command_for_run(RunLine line)
{
    GString *command = g_string_new("rebalsim run");
    command_append_word(command, line.file);
    for (guint i = 0; line.overrides != NULL && i < line.overrides->len; i++)
        command_append_word(g_string_append(command, " --set"), overrides_at(line.overrides, i)->text);
    g_string_append_printf(command, " --seed %" G_GUINT64_FORMAT "%s", (guint64)line.seed,
                           line.exact ? " --exact" : "");
    for (char *const *slo = line.slos; slo != NULL && *slo != NULL; slo++)
        command_append_word(g_string_append(command, " --slo"), *slo);
    return g_string_free(command, FALSE);
}

char *command_for_report(RunLine line)
{
    g_autofree char *command = command_for_run(line);
    return g_strconcat(command, " --out closer", NULL);
}
