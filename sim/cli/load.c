/* From a command's operand to a scenario document. */
#include "cli/load.h"

#include "cli/imports.h"
#include "cli/options.h"
#include "cli/promises.h"
#include "engine/failure.h"
#include "scenario/catalogue.h"
#include "scenario/read/notes.h"
#include "scenario/scenario_limits.h"
#include "scenario/secrets.h"

#include <string.h>

enum { MOST_WARNINGS_SHOWN = 20 };

const char *cli_builtin_text(const char *name, GError **error)
{
    Nearest nearest = {.typed = name};
    for (const CatalogueEntry *entry = CATALOGUE; entry->name != NULL; entry++) {
        if (strcmp(entry->name, name) == 0)
            return entry->text;
        nearest_offer(&nearest, entry->name);
    }
    refuse_unknown(error, "built-in scenario", &nearest);
    return NULL;
}

/* A folder of a scenario's name, such as one made by --out, does not hide the built-in one. */
GString *cli_read_operand(const char *operand, GError **error)
{
    g_autoptr(GError) unknown = NULL;
    const char *builtin = cli_builtin_text(operand, &unknown);
    if (builtin != NULL && !g_file_test(operand, G_FILE_TEST_IS_REGULAR))
        return g_string_new(builtin);
    g_autoptr(GError) problem = NULL;
    GString *text = cli_read_file(operand, &problem);
    const bool may_be_builtin = unknown != NULL && strpbrk(operand, "/.") == NULL &&
                                strcmp(operand, "-") != 0 && !g_file_test(operand, G_FILE_TEST_EXISTS);
    if (text == NULL)
        refuse(error, "%s%s%s", problem->message, may_be_builtin ? ", and " : "",
               may_be_builtin ? unknown->message : "");
    return text;
}

Document *cli_open_text(char *const *operands, const GString *text, const CommonOptions *options,
                        Import **import, GError **error)
{
    if (operands[1] != NULL || import_recognises(operands[0], text->str)) {
        *import = cli_import(operands, text, options, error);
        return *import != NULL ? import_document(*import) : NULL;
    }
    if (!cli_has_import_flags(&options->import))
        return document_parse(cli_name_of(operands[0]), text->str, text->len, error);
    refuse(error,
           "%s: --profile, --env, --group, --workload, --interval and --gc are for files that are imported, "
           "and this is not one",
           cli_name_of(operands[0]));
    return NULL;
}

bool cli_apply_overrides(Document *document, const CommonOptions *options, GError **error)
{
    if (options->overrides != NULL && json_get(document->json, "expect") != NULL) {
        cJSON_DeleteItemFromObjectCaseSensitive(document->json, "expect");
        g_printerr("rebalsim: note: --set switches the scenario's \"expect\" off\n");
    }
    if (!cli_apply_promises(document, options->slos, error))
        return false;
    for (char **assignment = options->overrides; assignment != NULL && *assignment != NULL; assignment++)
        if (!document_override(document, *assignment, error))
            return false;
    secrets_withhold(document->json);
    secrets_withhold(document->as_loaded);
    if (!document_inline_rates(document, error))
        return false;
    cli_note(document->origin, document, NULL);
    guint64 seed = 0;
    if (options->seed != NULL && !g_ascii_string_to_unsigned(options->seed, 10, 0, LIMIT_SEED, &seed, NULL))
        return refuse(error, "--seed %s: give a whole number from 0 to %.0f", options->seed,
                      (double)LIMIT_SEED);
    if (options->seed != NULL)
        json_set(document->json, "seed", cJSON_CreateNumber((double)seed));
    return true;
}

Document *cli_load_all(char *const *operands, const CommonOptions *options, Import **import,
                       char **first_text, GError **error)
{
    g_autoptr(GString) text = cli_read_operand(operands[0], error);
    g_autoptr(Document) document =
        text != NULL ? cli_open_text(operands, text, options, import, error) : NULL;
    if (document != NULL && first_text != NULL)
        *first_text = g_strdup(text->str);
    return document != NULL && (*import == NULL || cli_accept_import(*import, options, error)) &&
                   cli_apply_overrides(document, options, error)
               ? g_steal_pointer(&document)
               : NULL;
}

Document *cli_load(const char *operand, const CommonOptions *options, GError **error)
{
    g_autoptr(Import) import = NULL;
    return cli_load_all((char *const[]){(char *)operand, NULL}, options, &import, NULL, error);
}

void cli_note(const char *origin, const Document *document, const Document *base)
{
    g_autoptr(GPtrArray) notes = document_notes(document);
    g_autoptr(GPtrArray) told = base != NULL ? document_notes(base) : g_ptr_array_new();
    int count = 0;
    for (guint i = 0; i < notes->len; i++)
        if (!g_ptr_array_find_with_equal_func(told, notes->pdata[i], g_str_equal, NULL) &&
            ++count <= MOST_WARNINGS_SHOWN)
            g_printerr("rebalsim: note: %s: %s\n", origin, (const char *)notes->pdata[i]);
    if (count > MOST_WARNINGS_SHOWN)
        g_printerr("rebalsim: note: %s: and %d more\n", origin, count - MOST_WARNINGS_SHOWN);
}

void cli_warn(const char *origin, const GPtrArray *warnings)
{
    for (guint i = 0; i < MIN(warnings->len, MOST_WARNINGS_SHOWN); i++)
        g_printerr("rebalsim: warning: %s: %s\n", origin, (const char *)warnings->pdata[i]);
    if (warnings->len > MOST_WARNINGS_SHOWN)
        g_printerr("rebalsim: warning: %s: and more, which `rebalsim run --json` lists\n", origin);
}
