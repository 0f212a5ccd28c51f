/* rebalsim import: prints users' own files as a scenario, and on standard error what was assumed. */
#include "cli/command.h"
#include "cli/imports.h"
#include "cli/load.h"
#include "cli/options.h"
#include "engine/failure.h"
#include "engine/text.h"
#include "scenario/assumed.h"
#include "scenario/json/json.h"

#include <string.h>

enum { MOST_ASSUMED_SHOWN = 20 };

static void print_assumed(const Document *document)
{
    g_autoptr(GPtrArray) places = document_assumed(document);
    for (guint i = 0; i < MIN(places->len, MOST_ASSUMED_SHOWN); i++) {
        g_autofree char *key = document_assumed_assignment(document, places->pdata[i]);
        char *value = strchr(key, '=');
        g_assert(value != NULL);
        *value++ = '\0';
        g_printerr("rebalsim: assumed: %s is %s; replace it with --set %s=VALUE\n", key,
                   strcmp(value, "null") == 0 ? "at its default" : value, key);
    }
    if (places->len > MOST_ASSUMED_SHOWN)
        g_printerr("rebalsim: assumed: and %u more, which \"assumed\" in the scenario lists\n",
                   places->len - MOST_ASSUMED_SHOWN);
}

static bool ends_in_key(const char *path, const char *key)
{
    return path != NULL && strcmp(text_last_part(path, '/'), key) == 0;
}

/* The scenario reader speaks of the scenario, so this adds the file that each setting at fault came from. */
static void add_origins(const Import *import, const Document *document, GError **error)
{
    const cJSON *config = json_at(document->json, "consumers/" IMPORT_ENTRY "/config");
    for (const cJSON *setting = cJSON_IsObject(config) ? config->child : NULL; setting != NULL;
         setting = setting->next) {
        const Failure *failure = failure_of(*error);
        const char *key = setting->string;
        const Origin *origin = import_origin(import, key);
        if (origin == NULL || !(ends_in_key(failure->path, key) || ends_in_key(failure->setting, key) ||
                                ends_in_key(failure->rival, key)))
            continue;
        g_autofree char *place = origin_place(origin);
        failure_append(error, "\n  %s is from %s", key, place);
    }
}

static ExitStatus command_import(const Command *command, char ***arguments, GError **error)
{
    g_auto(CommonOptions) options = {0};
    const GOptionEntry flags[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options.overrides,
         "Replace an assumed value, or any other; may be repeated", "KEY=VALUE"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.seed, "Write this seed into the scenario",
         "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Changes nothing: the output is JSON already", NULL},
        G_OPTION_ENTRY_NULL};
    if (!cli_parse_importing(command, arguments, flags, &options.import, error))
        return EXIT_BAD_INPUT;
    if ((*arguments)[1] == NULL) {
        refuse(error, "import takes one or more files, as in: %s", command->example);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(Import) import = cli_import(*arguments + 1, NULL, &options, error);
    g_autoptr(Document) document =
        import != NULL && cli_accept_import(import, &options, error) ? import_document(import) : NULL;
    if (document == NULL || !cli_apply_overrides(document, &options, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Scenario) scenario = scenario_read(document, error);
    if (scenario == NULL) {
        add_origins(import, document, error);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GPtrArray) warnings = scenario_warnings_of(scenario, ~(unsigned)WARNING_ASSUMED);
    cli_warn(document->origin, warnings);
    print_assumed(document);
    g_autofree char *text = json_format(document->json);
    g_print("%s", text);
    return EXIT_DONE;
}

const Command import_command = {
    .name = "import",
    .arguments = "FILE...",
    .summary = "Make a scenario from your own settings, manifests and logs.",
    .example = "rebalsim import application.yml deployment.yaml --profile prod --set rate=800 > mine.json",
    .run = command_import,
};
