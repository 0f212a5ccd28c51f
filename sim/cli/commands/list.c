/* `rebalsim list`: the built-in scenarios, or those whose name, description or symptoms mention every
 * word. */
#include "cli/command.h"
#include "cli/options.h"
#include "report/page/prose.h"
#include "scenario/catalogue.h"
#include "scenario/json/json.h"

#include <string.h>

enum { NAME_WIDTH = 34 };

static cJSON *describe(const CatalogueEntry *entry)
{
    g_autoptr(cJSON) scenario = cJSON_Parse(entry->text);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", entry->name);
    cJSON_AddItemToObject(json, "description",
                          cJSON_DetachItemFromObjectCaseSensitive(scenario, "description"));
    cJSON_AddItemToObject(json, "symptoms", cJSON_DetachItemFromObjectCaseSensitive(scenario, "symptoms"));
    return json;
}

/* Without case or punctuation, so that NOT_COORDINATOR finds NotCoordinatorException. */
static void append_folded(GString *folded, const char *text)
{
    for (const char *c = text; *c != '\0'; c++)
        if (g_ascii_isalnum(*c) || (guchar)*c > 127)
            g_string_append_c(folded, g_ascii_tolower(*c));
}

static bool mentions_all(const cJSON *description, char **words)
{
    g_autoptr(GString) text = g_string_new("");
    append_folded(text, json_get(description, "name")->valuestring);
    append_folded(g_string_append_c(text, ' '), json_get(description, "description")->valuestring);
    for (const cJSON *symptom = json_get(description, "symptoms")->child; symptom != NULL;
         symptom = symptom->next)
        append_folded(g_string_append_c(text, ' '), symptom->valuestring);
    for (char **word = words; *word != NULL; word++) {
        g_autoptr(GString) wanted = g_string_new("");
        append_folded(wanted, *word);
        if (g_str_has_suffix(wanted->str, "exception"))
            g_string_truncate(wanted, wanted->len - strlen("exception"));
        if (strstr(text->str, wanted->str) == NULL)
            return false;
    }
    return true;
}

static void print_table(const cJSON *found)
{
    g_autoptr(GString) table = g_string_new("");
    for (const cJSON *item = found->child; item != NULL; item = item->next) {
        g_autofree char *lead = g_strdup_printf("%-*s ", NAME_WIDTH, json_get(item, "name")->valuestring);
        prose_wrap(table, lead, json_get(item, "description")->valuestring);
    }
    g_print("%s", table->str);
    if (found->child == NULL)
        g_printerr("rebalsim: no built-in scenario mentions that; `rebalsim list` shows them all\n");
}

static ExitStatus command_list(const Command *command, char ***arguments, GError **error)
{
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON document", NULL}, G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, flags, NULL, error))
        return EXIT_BAD_INPUT;
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON *found = cJSON_AddArrayToObject(document, "scenarios");
    for (const CatalogueEntry *entry = CATALOGUE; entry->name != NULL; entry++) {
        g_autoptr(cJSON) description = describe(entry);
        if (mentions_all(description, *arguments + 1))
            cJSON_AddItemToArray(found, g_steal_pointer(&description));
    }
    g_autofree char *text = json_format(document);
    if (as_json)
        g_print("%s", text);
    else
        print_table(found);
    return EXIT_DONE;
}

const Command list_command = {
    .name = "list",
    .arguments = "[WORD...]",
    .summary = "List the built-in scenarios, or those that mention every word.",
    .example = "rebalsim list CommitFailedException",
    .run = command_list,
};
