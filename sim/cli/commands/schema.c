#include "scenario/schema/schema.h"
#include "cli/cli.h"
#include "report/run/summary.h"

ExitStatus command_schema(const Command *command, char ***arguments, GError **error)
{
    gboolean json = FALSE;
    const GOptionEntry flags[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Changes nothing: the output is JSON already", NULL},
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, flags, NULL, error))
        return EXIT_BAD_INPUT;
    if ((*arguments)[1] != NULL) {
        refuse(error, "schema takes no file; it is used as in: %s", command->example);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(cJSON) schema = scenario_schema();
    g_autofree char *text = json_format(schema);
    g_print("%s", text);
    return EXIT_DONE;
}
