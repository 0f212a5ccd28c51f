/* `rebalsim show`: one built-in scenario, as the JSON that it was written in. */
#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"

static ExitStatus command_show(const Command *command, char ***arguments, GError **error)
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

const Command show_command = {
    .name = "show",
    .arguments = "NAME",
    .summary = "Print a built-in scenario, to copy and edit.",
    .example = "rebalsim show sticky-duplicate > mine.json",
    .run = command_show,
};
