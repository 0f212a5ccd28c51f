#include "cli/remake.h"

#include "cli/imports.h"
#include "cli/options.h"
#include "report/page/command_line.h"
#include "study/flags/secrets.h"

#include <string.h>

void remake_append(GString *command, const char *flag, const char *value)
{
    if (value == NULL)
        return;
    command_append_word(command, flag);
    command_append_word(command, value);
}

void remake_append_each(GString *command, const char *flag, char *const *values)
{
    for (; values != NULL && *values != NULL; values++)
        remake_append(command, flag, *values);
}

GString *remake_begin(const Command *command, const char *operand, const CommonOptions *options)
{
    GString *text = g_string_new("rebalsim");
    command_append_word(text, command->name);
    /* An --env may hold a password, so what it made stands in for the file. */
    if (cli_has_import_flags(&options->import))
        operand = "-";
    command_append_word(text, operand);
    /* Standard input is gone, and the report's own copy of the scenario has every --set applied. */
    if (strcmp(operand, "-") != 0)
        remake_append_each(text, "--set", options->overrides);
    remake_append(text, "--seed", options->seed);
    if (options->exact)
        command_append_word(text, "--exact");
    return text;
}

char *remake_without_secrets(const char *command)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, NULL))
        return text_without_secret(command);
    GString *text = g_string_new(words[0]);
    for (char **word = words + 1; *word != NULL; word++) {
        g_auto(GStrv) value = g_strdupv((char *[]){*word, NULL});
        const AssigningFlags flags = {.sets = g_str_equal(word[-1], "--set") ? value : NULL,
                                      .varied = g_str_equal(word[-1], "--vary") ? value : NULL,
                                      .varying_flag = "--vary"};
        command_append_word(text, flags_withhold_secrets(flags, NULL) ? value[0] : "...");
    }
    return g_string_free(text, FALSE);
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
