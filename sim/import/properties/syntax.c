#include "import/properties/syntax.h"

#include "engine/text.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/property.h"
#include "import/settings/sources.h"

#include <string.h>

#define BLANKS " \t\f"

typedef struct PropertiesScanner {
    const char *at;
    int line;
    bool is_malformed;
} PropertiesScanner;

/* A backslash at the end of a line joins the next, less its indentation. */
static void skip_continuations(PropertiesScanner *scanner)
{
    while (scanner->at[0] == '\\' && (scanner->at[1] == '\n' || scanner->at[1] == '\0')) {
        scanner->at += scanner->at[1] == '\n' ? 2 : 1;
        scanner->at += strspn(scanner->at, BLANKS);
        scanner->line++;
    }
}

static void skip_blanks(PropertiesScanner *scanner)
{
    scanner->at += strspn(scanner->at, BLANKS);
    skip_continuations(scanner);
}

static void take_escape(PropertiesScanner *scanner, GString *out)
{
    static const char LETTERS[] = "tnrf";
    const char letter = scanner->at[1];
    scanner->at += 2;
    if (letter != 'u') {
        const char *known = strchr(LETTERS, letter);
        g_string_append_c(out, known != NULL ? "\t\n\r\f"[known - LETTERS] : letter);
        return;
    }
    gunichar code = 0;
    for (int i = 0; i < 4; i++) {
        skip_continuations(scanner);
        scanner->is_malformed |= !g_ascii_isxdigit(*scanner->at);
        if (!scanner->is_malformed)
            code = code * 16 + (gunichar)g_ascii_xdigit_value(*scanner->at++);
    }
    g_string_append_unichar(out, code != 0 && g_unichar_validate(code) ? code : '?');
}

static void take_until(PropertiesScanner *scanner, const char *ends, GString *out)
{
    g_string_truncate(out, 0);
    for (skip_continuations(scanner); strchr(ends, *scanner->at) == NULL; skip_continuations(scanner)) {
        if (*scanner->at == '\\')
            take_escape(scanner, out);
        else
            g_string_append_c(out, *scanner->at++);
    }
}

/* Spring begins a new document at "#---" or "!---". */
static bool is_separator(const char *line)
{
    return (line[0] == '#' || line[0] == '!') && strncmp(line + 1, "---", 3) == 0 &&
           strchr("\n", line[4 + strspn(line + 4, BLANKS)]) != NULL;
}

bool properties_read_java(Import *import, const InputFile *file, bool splits_documents, GPtrArray *documents,
                          GError **error)
{
    g_autoptr(GPtrArray) properties = properties_new();
    g_autoptr(GString) key = g_string_new("");
    g_autoptr(GString) value = g_string_new("");
    for (PropertiesScanner scanner = {file->text, 1, false}; *scanner.at != '\0'; scanner.line++) {
        if (splits_documents && is_separator(scanner.at)) {
            sources_add_document(documents, properties);
            g_ptr_array_unref(properties);
            properties = properties_new();
        }
        skip_blanks(&scanner);
        Origin origin = origin_at(file, scanner.line);
        if (strchr("#!\n", *scanner.at) == NULL) {
            take_until(&scanner, "=:\n" BLANKS, key);
            skip_blanks(&scanner);
            scanner.at += *scanner.at == '=' || *scanner.at == ':';
            skip_blanks(&scanner);
            take_until(&scanner, "\n", value);
            origin.key = key->str;
            if (scanner.is_malformed)
                return refuse_in(error, &origin,
                                 "Java refuses this file: \\u must have four hex digits after it");
            if (!properties_add(import, properties, import_keep(import, value->str), origin, error))
                return false;
        }
        scanner.at += strcspn(scanner.at, "\n");
        scanner.at += *scanner.at == '\n';
    }
    sources_add_document(documents, properties);
    return true;
}

static char *unquote(char *value)
{
    char *close = value[0] == '"' || value[0] == '\'' ? strchr(value + 1, value[0]) : NULL;
    char *end = close != NULL ? close : strstr(value, " #");
    if (end != NULL)
        *end = '\0';
    return value + (close != NULL);
}

bool properties_read_lines(Import *import, const InputFile *file, GPtrArray *properties, GError **error)
{
    for (Lines lines = {.rest = file->text}; lines_next(&lines);) {
        char *key = g_strstrip(lines.line);
        Origin origin = origin_at(file, lines.number);
        char *value = key + strcspn(key, "=: \t");
        if (key[0] == '#' || *value == '\0')
            continue;
        if (g_str_has_prefix(key, "export ")) {
            key = g_strchug(value);
            value = key + strcspn(key, "=");
        }
        const size_t gap = strspn(value, BLANKS);
        char *start = g_strchug(value + gap + (value[gap] == '=' || value[gap] == ':'));
        const char *kept = import_keep(import, form_traits(file->form)->is_variable ? unquote(start) : start);
        *value = '\0';
        origin.key = key;
        if (!properties_add(import, properties, kept, origin, error))
            return false;
        ((Property *)properties->pdata[properties->len - 1])->is_single_quoted = start[0] == '\'';
    }
    return true;
}
