#include "cli/cli.h"

ExitStatus command_show(const Command *command, char ***arguments, GError **error)
{
    gboolean json = FALSE;
    const GOptionEntry flags[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Changes nothing: the output is JSON already", NULL},
        G_OPTION_ENTRY_NULL};
    const char *name = cli_parse(command, arguments, flags, NULL, error)
                           ? cli_one_operand(command, *arguments, error)
                           : NULL;
    const char *text = name != NULL ? cli_builtin_text(name, error) : NULL;
    if (text != NULL)
        g_print("%s", text);
    return EXIT_DONE;
}
