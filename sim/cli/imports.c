#include "cli/imports.h"

#include "cli/options.h"
#include "engine/failure.h"
#include "engine/input_files.h"
#include "engine/text.h"
#include "kafka/spelling.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void cli_add_import_flags(GOptionContext *context, ImportOptions *options)
{
    const GOptionEntry entries[] = {
        {"profile", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->profiles,
         "Import: Spring's active profiles", "PROFILE,..."},
        {"env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->environment,
         "Import: a variable of the application; may be repeated", "NAME=VALUE"},
        {"group", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->group,
         "Import: the group to take, where a file shows several", "GROUP"},
        {"workload", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->workload,
         "Import: the workload, Compose service or connector to take", "WORKLOAD"},
        {"interval", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->interval,
         "Import: the time between two snapshots of --describe", "DURATION"},
        {"gc", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->gc,
         "Import: a GC log as a distribution (default), or its very pauses", "distribution|replay"},
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

void cli_clear_import_flags(ImportOptions *options)
{
    g_strfreev(options->profiles);
    g_strfreev(options->environment);
    g_free(options->group);
    g_free(options->workload);
    g_free(options->interval);
    g_free(options->gc);
}

bool cli_has_import_flags(const ImportOptions *options)
{
    return options->profiles != NULL || options->environment != NULL || options->group != NULL ||
           options->workload != NULL || options->interval != NULL || options->gc != NULL;
}

const char *cli_name_of(const char *operand)
{
    return strcmp(operand, "-") == 0 ? "standard input" : operand;
}

/* Reading stops past the limit, so that an endless stream is refused too. */
GString *cli_read_file(const char *operand, GError **error)
{
    FILE *file = strcmp(operand, "-") == 0 ? stdin : fopen(operand, "rb");
    g_autoptr(GString) text = g_string_new("");
    char chunk[BUFSIZ];
    if (file != NULL)
        input_files_add_open(fileno(file));
    while (file != NULL && !feof(file) && !ferror(file) && text->len <= LIMIT_IMPORT_BYTES)
        g_string_append_len(text, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    const bool failed = file == NULL || ferror(file);
    if (failed)
        refuse(error, "%s: %s", cli_name_of(operand), g_strerror(errno));
    if (file != NULL && file != stdin)
        fclose(file);
    return failed ? NULL : g_steal_pointer(&text);
}

/* The value of the last --set whose key ends in this one, in any spelling; NULL if there is none. */
static const char *overridden_value(const CommonOptions *options, const char *key)
{
    const char *value = NULL;
    for (char **assignment = options->overrides; assignment != NULL && *assignment != NULL; assignment++) {
        g_autofree char *path = g_strndup(*assignment, strcspn(*assignment, "="));

        if (spelling_means(text_last_part(path, '/'), key) && (*assignment)[strlen(path)] == '=')
            value = *assignment + strlen(path) + 1;
    }
    return value;
}

ImportOptions cli_import_options(const CommonOptions *options)
{
    ImportOptions flags = options->import;
    flags.tree = "/";
    flags.client = overridden_value(options, "client");
    flags.framework = overridden_value(options, "framework");
    flags.offset_reset = overridden_value(options, "auto.offset.reset");
    return flags;
}

Import *cli_import(char *const *operands, const GString *first, const CommonOptions *options, GError **error)
{
    const ImportOptions flags = cli_import_options(options);
    g_autoptr(Import) import = import_new(&flags);
    for (char *const *operand = operands; *operand != NULL; operand++) {
        const bool is_read = operand == operands && first != NULL;
        g_autoptr(GString) own = is_read ? NULL : cli_read_file(*operand, error);
        const GString *text = is_read ? first : own;
        if (text == NULL || !import_add(import, cli_name_of(*operand), text->str, text->len, error))
            return NULL;
    }
    return import_finish(import, error) ? g_steal_pointer(&import) : NULL;
}

bool cli_accept_import(const Import *import, const CommonOptions *options, GError **error)
{
    const GArray *notes = import_notes(import);
    g_autoptr(GString) refusals = g_string_new("");
    for (guint i = 0; i < notes->len; i++) {
        const ImportNote *note = &g_array_index(notes, ImportNote, i);
        g_autofree char *place = origin_place(&note->origin);
        if (note->level == NOTE_REFUSAL && overridden_value(options, note->setting) == NULL)
            g_string_append_printf(refusals, "%s%s: %s [%s]", refusals->len > 0 ? "\nrebalsim: " : "", place,
                                   note->text, note->id);
        else
            g_printerr("rebalsim: %s: %s: %s [%s]\n", note->level == NOTE_REMARK ? "note" : "warning", place,
                       note->text, note->id);
    }
    return refusals->len == 0 || refuse(error, "%s", refusals->str);
}
