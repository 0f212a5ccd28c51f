/* `rebalsim diagnose`: reads the logs of a real incident, and says what happened and why. */
#include "cli/command.h"
#include "cli/options.h"
#include "engine/failure.h"
#include "report/diagnose/report.h"

static ExitStatus command_diagnose(const Command *command, char ***arguments, GError **error)
{
    g_autofree char *group = NULL;
    g_autofree char *from = NULL;
    g_autofree char *to = NULL;
    gboolean json = FALSE;
    const GOptionEntry flags[] = {
        {"group", 0, 0, G_OPTION_ARG_FILENAME, (void *)&group, "Tell only this consumer group", "NAME"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, (void *)&from,
         "Begin at this time, such as 14:05 or 2026-03-01T14:05Z", "TIME"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, (void *)&to, "End at this time", "TIME"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON document", NULL},
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, flags, NULL, error))
        return EXIT_BAD_INPUT;
    if ((*arguments)[1] == NULL) {
        refuse(error, "diagnose takes logs, folders of them, or - for standard input, as in: %s",
               command->example);
        return EXIT_BAD_INPUT;
    }
    const DiagnoseOptions options = {*arguments + 1, group, from, .to = to};
    g_autoptr(Diagnosis) diagnosis = diagnose(&options, error);
    if (diagnosis == NULL)
        return EXIT_BAD_INPUT;
    g_autoptr(cJSON) document = json ? diagnosis_json(diagnosis) : NULL;
    g_autofree char *text = json ? json_format(document) : diagnosis_text(diagnosis, &options);
    g_print("%s", text);
    return EXIT_DONE;
}

const Command diagnose_command = {
    .name = "diagnose",
    .arguments = "LOG...",
    .summary = "Read a group's logs, and say what happened and why.",
    .example = "rebalsim diagnose pod-logs/ server.log.gz --group billing --from 14:00",
    .run = command_diagnose,
};
