#include "import/kubernetes/command_line.h"

#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/property.h"

#include <string.h>

typedef struct CommandLine {
    Import *import;
    Sources *sources;
    const char *flag; /* "-D" or "--" */
    bool is_past_jar; /* what follows -jar goes to the application, and is no option of the JVM */
    GError **error;
} CommandLine;

static bool read_words(CommandLine *line, const char *text, Origin origin)
{
    if (text == NULL || strnlen(text, LIMIT_VALUE_LENGTH + 1) > LIMIT_VALUE_LENGTH)
        return true;
    g_autoptr(GString) unquoted = g_string_new(text);
    g_string_replace(unquoted, "\"", "", 0);
    g_string_replace(unquoted, "'", "", 0);
    g_auto(GStrv) words = g_strsplit_set(unquoted->str, " \t\n", -1);
    for (char **word = words; *word != NULL; word++) {
        const bool is_too_late = line->is_past_jar && strcmp(line->flag, "-D") == 0;
        char *equals = strchr(*word, '=');
        /* The JVM's own options may still stand between -jar and the jar. */
        line->is_past_jar |= g_str_has_suffix(*word, ".jar") && word > words && strcmp(word[-1], "-jar") == 0;
        if (!g_str_has_prefix(*word, line->flag) || equals == NULL)
            continue;
        *equals = '\0';
        const Origin place = {FORM_MANIFEST_ARGUMENT, origin.file, origin.line, *word + strlen(line->flag),
                              NULL};
        if (is_too_late && g_str_has_prefix(place.key, "spring."))
            note_add(line->import, WARNING("ignored-key", origin_without_key(&place), NULL),
                     "a -D after the jar is ignored: the JVM takes its options only before it");
        if (!is_too_late && !properties_add(line->import, line->sources->environment,
                                            import_keep(line->import, equals + 1), place, line->error))
            return false;
    }
    return true;
}

static bool read_options_in_variable(CommandLine *line, const char *name)
{
    const Property *variable = sources_variable(line->sources, name);
    if (variable != NULL && variable->value == NULL)
        note_add(line->import, WARNING("unread-import", origin_without_key(&variable->origin), NULL),
                 "no file gives the value of %s, so its system properties are missing", name);
    return variable == NULL || read_words(line, variable->value, variable->origin);
}

bool command_line_add(Import *import, Sources *sources, const char *text, Origin origin, GError **error)
{
    return text == NULL ||
           properties_add(import, sources->command, text,
                          (Origin){FORM_MANIFEST_ARGUMENT, origin.file, origin.line, "", NULL}, error);
}

static bool read_command(CommandLine *line)
{
    const char *previous = "";
    for (guint i = 0; i < line->sources->command->len; i++) {
        const Property *item = line->sources->command->pdata[i];
        if (!read_words(line, item->value, item->origin))
            return false;
        line->is_past_jar |= strcmp(previous, "-jar") == 0 && g_str_has_suffix(item->value, ".jar");
        previous = item->value;
    }
    return true;
}

/* The places are read from the lowest precedence to the highest. JAVA_OPTS is what start scripts hand on. */
bool command_line_read(Import *import, Sources *sources, GError **error)
{
    CommandLine options = {import, sources, "-D", false, error};
    CommandLine last_options = options;
    CommandLine arguments = {import, sources, "--", false, error};
    return read_options_in_variable(&options, "JAVA_TOOL_OPTIONS") &&
           read_options_in_variable(&options, "JDK_JAVA_OPTIONS") &&
           read_options_in_variable(&options, "JAVA_OPTS") && read_command(&options) &&
           read_options_in_variable(&last_options, "_JAVA_OPTIONS") && read_command(&arguments);
}
