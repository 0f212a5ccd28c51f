/* From a command's operand to a scenario document. */
#include "cli/cli.h"
#include "engine/failure.h"
#include "scenario/catalogue.h"
#include "scenario/scenario_limits.h"

#include <errno.h>
#include <stdio.h>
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

/* Reads one byte past the limit at most, so that an endless stream is refused too. */
static Document *read_file(const char *origin, FILE *file, GError **error)
{
    g_autofree char *text = g_malloc(LIMIT_FILE_BYTES + 2);
    const size_t length = fread(text, 1, LIMIT_FILE_BYTES + 1, file);
    text[length] = '\0';
    if (!ferror(file))
        return document_parse(origin, text, length, error);
    refuse(error, "%s: %s", origin, g_strerror(errno));
    return NULL;
}

/* A folder of a scenario's name, such as one made by --out, does not hide the built-in one. */
static Document *open_operand(const char *operand, GError **error)
{
    if (strcmp(operand, "-") == 0)
        return read_file("standard input", stdin, error);
    g_autoptr(GError) unknown = NULL;
    const char *builtin = cli_builtin_text(operand, &unknown);
    if (builtin != NULL && !g_file_test(operand, G_FILE_TEST_IS_REGULAR))
        return document_parse(operand, builtin, strlen(builtin), error);
    FILE *file = fopen(operand, "rb");
    if (file == NULL) {
        const int code = errno;
        const bool may_be_builtin =
            unknown != NULL && strchr(operand, '/') == NULL && !g_str_has_suffix(operand, ".json");
        refuse(error, "%s: %s%s%s", operand, g_strerror(code), may_be_builtin ? ", and " : "",
               may_be_builtin ? unknown->message : "");
        return NULL;
    }
    Document *document = read_file(operand, file, error);
    fclose(file);
    return document;
}

Document *cli_load(const char *operand, const CommonOptions *options, GError **error)
{
    g_autoptr(Document) document = open_operand(operand, error);
    if (document == NULL)
        return NULL;
    if (options->overrides != NULL && json_get(document->json, "expect") != NULL) {
        cJSON_DeleteItemFromObjectCaseSensitive(document->json, "expect");
        g_printerr("rebalsim: note: --set switches the scenario's \"expect\" off\n");
    }
    for (char **assignment = options->overrides; assignment != NULL && *assignment != NULL; assignment++)
        if (!document_override(document, *assignment, error))
            return NULL;
    if (!document_inline_rates(document, error))
        return NULL;
    guint64 seed = 0;
    if (options->seed != NULL && !g_ascii_string_to_unsigned(options->seed, 10, 0, LIMIT_SEED, &seed, NULL)) {
        refuse(error, "--seed %s: give a whole number from 0 to %.0f", options->seed, (double)LIMIT_SEED);
        return NULL;
    }
    if (options->seed != NULL)
        json_set(document->json, "seed", cJSON_CreateNumber((double)seed));
    return g_steal_pointer(&document);
}

void cli_warn(const char *origin, const GPtrArray *warnings)
{
    for (guint i = 0; i < MIN(warnings->len, MOST_WARNINGS_SHOWN); i++)
        g_printerr("rebalsim: warning: %s: %s\n", origin, (const char *)warnings->pdata[i]);
    if (warnings->len > MOST_WARNINGS_SHOWN)
        g_printerr("rebalsim: warning: %s: and %u more, which --json lists\n", origin,
                   warnings->len - MOST_WARNINGS_SHOWN);
}
