/* `rebalsim schema`: the JSON Schema of scenario files. */
#include "scenario/schema/schema.h"
#include "cli/command.h"
#include "cli/options.h"
#include "scenario/json/json.h"

static ExitStatus command_schema(const Command *command, char ***arguments, GError **error)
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

const Command schema_command = {
    .name = "schema",
    .arguments = "",
    .summary = "Print the JSON Schema of scenarios, for an editor to complete and check them.",
    .example = "rebalsim schema > scenario.schema.json",
    .run = command_schema,
};
