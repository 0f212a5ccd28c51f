#include "cli/options.h"

#include "cli/imports.h"
#include "engine/failure.h"
#include "study/flags/secrets.h"

void common_options_clear(CommonOptions *options)
{
    g_strfreev(options->overrides);
    g_strfreev(options->slos);
    g_free(options->seed);
    g_free(options->out);
    cli_clear_import_flags(&options->import);
}

/* Text is taken as file names are, byte for byte, so that the locale has no say. */
static void add_common(GOptionContext *context, CommonOptions *options)
{
    const GOptionEntry entries[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->overrides,
         "Change a field or a Kafka setting; may be repeated", "KEY=VALUE"},
        {"slo", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->slos,
         "A target, also as '99.9% within 5s' or with 'per 1h'; may be repeated", "'METRIC<=VALUE'"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->seed,
         "Use this seed instead of the scenario's", "N"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->out,
         "Save results and pictures in this folder", "DIR"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Print one JSON document", NULL},
        {"exact", 0, 0, G_OPTION_ARG_NONE, &options->exact, "Play every poll, with no fast-forward", NULL},
        {"jobs", 0, 0, G_OPTION_ARG_INT, &options->jobs, "Runs at a time; one run uses one core", "N"},
        G_OPTION_ENTRY_NULL,
    };
    options->jobs = (int)g_get_num_processors();
    g_option_context_add_main_entries(context, entries, NULL);
}

static void suggest_flag(GOptionContext *context, char **arguments, GError **error)
{
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    g_auto(GStrv) words = g_strsplit_set(help, " =,\n", -1);
    for (char **argument = arguments; *argument != NULL; argument++) {
        g_auto(GStrv) flag = g_strsplit(*argument, "=", 2);
        if (!g_str_has_prefix(*argument, "--") || g_strv_contains((const char *const *)words, flag[0]))
            continue;
        Nearest nearest = {.typed = flag[0]};
        for (char **word = words; *word != NULL; word++)
            if (g_str_has_prefix(*word, "--"))
                nearest_offer(&nearest, *word);
        g_clear_error(error);
        refuse_unknown(error, "flag", &nearest);
        return;
    }
}

/* The values of one of a command's own flags, which must be one that may be repeated. It is NULL if the
 * command lacks the flag or none was given. */
static char **values_of(const GOptionEntry *own, const char *flag)
{
    for (; own != NULL && own->long_name != NULL; own++)
        if (g_str_equal(own->long_name, flag))
            return *(char ***)own->arg_data;
    return NULL;
}

void cli_withhold_misplaced_secrets(char **arguments)
{
    static const char *const expected_after[] = {"--set", "--case", "--vary", "--find",
                                                 "--env", "--out",  NULL};
    /* `list` needs a pasted line whole, and never prints it. */
    const bool takes_line = g_strcmp0(arguments[0], "list") == 0;
    for (char **word = arguments; *word != NULL; word++) {
        g_autofree char *flag = g_strndup(*word, strcspn(*word, "="));
        if ((takes_line && **word != '-') || g_strv_contains(expected_after, flag) ||
            (word > arguments && g_strv_contains(expected_after, word[-1])) ||
            g_file_test(*word, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *typed = *word;
        *word = text_without_secret(typed);
    }
}

/* This is the one door by which flags come in, so no later step needs to think of secrets. */
static bool withhold_secrets(const GOptionEntry *own, CommonOptions *common, GError **error)
{
    char **varied = values_of(own, "vary");
    return flags_withhold_secrets(
        (AssigningFlags){.sets = common != NULL ? common->overrides : values_of(own, "set"),
                         .cases = values_of(own, "case"),
                         .varied = varied != NULL ? varied : values_of(own, "find"),
                         .varying_flag = varied != NULL ? "--vary" : "--find"},
        error);
}

static bool parse(const Command *command, char ***arguments, const GOptionEntry *own, CommonOptions *common,
                  ImportOptions *import, GError **error)
{
    g_autofree char *program = g_strconcat("rebalsim ", command->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, "\n", NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    if (own != NULL)
        g_option_context_add_main_entries(context, own, NULL);
    if (common != NULL) {
        common->command = command;
        add_common(context, common);
    }
    if (import != NULL)
        cli_add_import_flags(context, import);
    g_auto(GStrv) as_typed = g_strdupv(*arguments);
    if (!g_option_context_parse_strv(context, arguments, error)) {
        suggest_flag(context, as_typed, error);
        return false;
    }
    if (!withhold_secrets(own, common, error))
        return false;
    if (common != NULL && common->out != NULL && common->out[0] == '\0')
        return refuse(error, "--out needs a folder");
    return common == NULL || common->jobs > 0 || refuse(error, "--jobs must be at least 1");
}

bool cli_parse(const Command *command, char ***arguments, const GOptionEntry *own, CommonOptions *common,
               GError **error)
{
    return parse(command, arguments, own, common, common != NULL ? &common->import : NULL, error);
}

bool cli_parse_importing(const Command *command, char ***arguments, const GOptionEntry *own,
                         ImportOptions *import, GError **error)
{
    return parse(command, arguments, own, NULL, import, error);
}

const char *cli_one_operand(const Command *command, char **arguments, GError **error)
{
    if (g_strv_length(arguments) == 2)
        return arguments[1];
    const bool may_merge = g_strv_length(arguments) > 2 && g_str_equal(command->arguments, "SCENARIO");
    refuse(error, "%s takes one %s, as in: %s%s", command->name, command->arguments, command->example,
           may_merge ? "; `rebalsim import FILE...` merges several files into one" : "");
    return NULL;
}

bool cli_read_count(const char *flag, const char *text, int64_t limit, gint64 *count, GError **error)
{
    return text == NULL || g_ascii_string_to_signed(text, 10, 1, limit, count, NULL) ||
           refuse(error, "%s %s: give a whole number from 1 to the limit of %s", flag, text,
                  units_count((double)limit).text);
}

bool cli_read_slo(const char *text, Bound *bound, GError **error)
{
    if (bound_parse(text, bound, error))
        return true;
    g_prefix_error(error, "--slo %s: ", text);
    return false;
}

GArray *cli_read_slos(const CommonOptions *options, GError **error)
{
    g_autoptr(GArray) slos = g_array_new(FALSE, FALSE, sizeof(Bound));
    for (char **text = options->slos; text != NULL && *text != NULL; text++) {
        Bound bound;
        if (!cli_read_slo(*text, &bound, error))
            return NULL;
        g_array_append_val(slos, bound);
    }
    return g_steal_pointer(&slos);
}
