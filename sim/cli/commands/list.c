/* `rebalsim list`: the built-in scenarios, those whose name, description or symptoms mention every word,
 * or the meaning of a line from a log with those that show it. */
#include "cli/command.h"
#include "cli/options.h"
#include "kafka/spelling.h"
#include "report/page/prose.h"
#include "scenario/catalogue.h"
#include "scenario/json/json.h"
#include "study/lookup/examples.h"

#include <string.h>

enum { NAME_WIDTH = 34, MOST_EXAMPLES = 5, SHORTEST_QUOTED_SYMPTOM = 20 };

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

static void print_table(const cJSON *document)
{
    const cJSON *found = json_get(document, "scenarios");
    const cJSON *meaning = json_given(document, "meaning");
    const char *speaker = cJSON_GetStringValue(json_get(document, "logged_by"));
    g_autoptr(GString) table = g_string_new("");
    if (speaker != NULL)
        prose_wrap(table, "Logged by: ", speaker);
    if (meaning != NULL) {
        prose_wrap(table, "Meaning:   ", meaning->valuestring);
        g_string_append(table, found->child != NULL ? "\nBuilt-in scenarios with it:\n"
                                                    : "\nNo built-in scenario shows it.\n");
    }
    for (const cJSON *item = found->child; item != NULL; item = item->next) {
        g_autofree char *lead = g_strdup_printf("%-*s ", NAME_WIDTH, json_get(item, "name")->valuestring);
        prose_wrap(table, lead, json_get(item, "description")->valuestring);
    }
    g_print("%s", table->str);
    if (found->child == NULL && meaning == NULL)
        g_printerr("rebalsim: no built-in scenario mentions that, and it is no line that rebalsim knows; "
                   "`rebalsim list` shows them all\n");
}

static bool has_scenario(const cJSON *found, const char *name)
{
    for (const cJSON *item = found->child; item != NULL; item = item->next)
        if (g_str_equal(json_get(item, "name")->valuestring, name))
            return true;
    return false;
}

/* A symptom of several words that stands in the text names it as surely as the other way round. */
static bool quotes_symptom(const cJSON *description, const char *text)
{
    g_autoptr(GString) line = g_string_new("");
    append_folded(line, text);
    for (const cJSON *symptom = json_get(description, "symptoms")->child; symptom != NULL;
         symptom = symptom->next) {
        g_autoptr(GString) wanted = g_string_new("");
        append_folded(wanted, symptom->valuestring);
        if (wanted->len >= SHORTEST_QUOTED_SYMPTOM && strchr(symptom->valuestring, ' ') != NULL &&
            strstr(line->str, wanted->str) != NULL)
            return true;
    }
    return false;
}

/* Those that list the line among their symptoms are about it, and so come first. */
static void add_examples(cJSON *found, const PastedLine *line, const char *text)
{
    g_autoptr(GPtrArray) examples = examples_of_line(line);
    for (guint i = 0; i < 2 * examples->len && cJSON_GetArraySize(found) < MOST_EXAMPLES; i++) {
        const CatalogueEntry *entry = examples->pdata[i % examples->len];
        g_autoptr(cJSON) description = describe(entry);
        if (!has_scenario(found, entry->name) && (i >= examples->len || quotes_symptom(description, text)))
            cJSON_AddItemToArray(found, g_steal_pointer(&description));
    }
}

/* Adds the scenarios that mention every word or, given a line, those that have a symptom in it. */
static void add_mentions(cJSON *found, char **words, const char *line)
{
    for (const CatalogueEntry *entry = CATALOGUE; entry->name != NULL; entry++) {
        g_autoptr(cJSON) description = describe(entry);
        if (line != NULL ? quotes_symptom(description, line) : mentions_all(description, words))
            cJSON_AddItemToArray(found, g_steal_pointer(&description));
    }
}

static void explain_line(cJSON *document, cJSON *found, const char *text)
{
    PastedLine line;
    if (!pasted_line_read(text, &line)) {
        cJSON_AddNullToObject(document, "meaning");
        return;
    }
    g_autofree char *meaning =
        spelling_translate(line.family != NULL ? line.family : family_default(), line.known.meaning);
    cJSON_AddStringToObject(document, "meaning", meaning);
    if (line.is_brokers || line.family != NULL)
        cJSON_AddStringToObject(document, "logged_by", line.is_brokers ? "the broker" : line.family->name);
    if (cJSON_GetArraySize(found) < MOST_EXAMPLES)
        add_examples(found, &line, text);
}

static ExitStatus command_list(const Command *command, char ***arguments, GError **error)
{
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON document", NULL}, G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, flags, NULL, error))
        return EXIT_BAD_INPUT;
    g_autofree char *typed = g_strjoinv(" ", *arguments + 1);
    g_autofree char *line = g_utf8_make_valid(typed, -1);
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON *found = cJSON_AddArrayToObject(document, "scenarios");
    add_mentions(found, *arguments + 1, NULL);
    explain_line(document, found, line);
    if (found->child == NULL)
        add_mentions(found, *arguments + 1, line);
    g_autofree char *text = json_format(document);
    if (as_json)
        g_print("%s", text);
    else
        print_table(document);
    return EXIT_DONE;
}

const Command list_command = {
    .name = "list",
    .arguments = "[WORD...]",
    .summary = "List the built-in scenarios, or explain a word or a line from a log.",
    .example = "rebalsim list 'Application maximum poll interval (300000ms) exceeded by 12ms'",
    .run = command_list,
};
