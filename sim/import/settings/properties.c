#include "import/settings/properties.h"

#include "engine/text.h"

#include <string.h>

#define BLANKS " \t\f"

typedef struct Scanner {
    const char *at;
    int line;
    bool is_malformed;
} Scanner;

/* A backslash at the end of a line joins the next, less its indentation. */
static void skip_joints(Scanner *scanner)
{
    while (scanner->at[0] == '\\' && (scanner->at[1] == '\n' || scanner->at[1] == '\0')) {
        scanner->at += scanner->at[1] == '\n' ? 2 : 1;
        scanner->at += strspn(scanner->at, BLANKS);
        scanner->line++;
    }
}

static void skip_blanks(Scanner *scanner)
{
    scanner->at += strspn(scanner->at, BLANKS);
    skip_joints(scanner);
}

static void take_escape(Scanner *scanner, GString *out)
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
        skip_joints(scanner);
        scanner->is_malformed |= !g_ascii_isxdigit(*scanner->at);
        if (!scanner->is_malformed)
            code = code * 16 + (gunichar)g_ascii_xdigit_value(*scanner->at++);
    }
    g_string_append_unichar(out, code != 0 && g_unichar_validate(code) ? code : '?');
}

static void take_until(Scanner *scanner, const char *ends, GString *out)
{
    g_string_truncate(out, 0);
    for (skip_joints(scanner); strchr(ends, *scanner->at) == NULL; skip_joints(scanner)) {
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

static GPtrArray *last_of(const GPtrArray *sheets)
{
    return sheets->pdata[sheets->len - 1];
}

/* The syntax of java.util.Properties. */
static bool read_java(Import *import, const InputFile *file, GPtrArray *sheets, GError **error)
{
    g_autoptr(GString) key = g_string_new("");
    g_autoptr(GString) value = g_string_new("");
    for (Scanner scanner = {file->text, 1, false}; *scanner.at != '\0'; scanner.line++) {
        if (file->form == FORM_SPRING_PROPERTIES && is_separator(scanner.at) && last_of(sheets)->len > 0)
            g_ptr_array_add(sheets, sheet_new());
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
            if (!sheet_add(import, last_of(sheets), import_keep(import, value->str), origin, error))
                return false;
        }
        scanner.at += strcspn(scanner.at, "\n");
        scanner.at += *scanner.at == '\n';
    }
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

/* One KEY=VALUE a line, with no escapes. */
static bool read_simple(Import *import, const InputFile *file, GPtrArray *sheet, GError **error)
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
        const char *kept = import_keep(import, file->form == FORM_ENVIRONMENT ? unquote(start) : start);
        *value = '\0';
        origin.key = key;
        if (!sheet_add(import, sheet, kept, origin, error))
            return false;
    }
    return true;
}

/* Keys and values that only librdkafka has. */
#define LIBRDKAFKA_SIGNS                                                                                     \
    "(?m)^[ \t]*+(metadata\\.broker\\.list|sasl\\.(username|password|mechanisms)|"                           \
    "ssl\\.(ca|certificate|key)\\.location|enable\\.(partition\\.eof|auto\\.offset\\.store)|"                \
    "queued\\.m|queue\\.buffering\\.|fetch\\.(wait\\.max|error\\.backoff|message\\.max)|"                    \
    "topic\\.metadata\\.|statistics\\.interval|api\\.version\\.|socket\\.(keepalive|nagle|timeout)|"         \
    "coordinator\\.query|"                                                                                   \
    "partition\\.assignment\\.strategy[ \t]*+=[ \t]*+(range|roundrobin|cooperative-sticky)\\b|"              \
    "auto\\.offset\\.reset[ \t]*+=[ \t]*+(smallest|largest|beginning|end|error)\\b)"

static Form settle_form(const Import *import, const InputFile *file)
{
    if (text_matches("(?mi)^[ \t]*+spring\\.", file->text) ||
        (text_matches("(^|/)application(-[^/]+)?\\.properties$", file->own_name) &&
         !text_matches("(?m)^[ \t]*+(group\\.id|bootstrap\\.servers)\\b", file->text)))
        return FORM_SPRING_PROPERTIES;
    if (g_str_has_suffix(file->own_name, ".env") ||
        (text_matches("(?m)^[ \t]*+(export )?[A-Z][A-Z\\d_]*+=", file->text) &&
         !text_matches("(?m)^[ \t]*+[a-z]++\\.", file->text)))
        return FORM_ENVIRONMENT;
    const char *client = import->options->client;
    if (client == NULL && text_matches("org\\.apache\\.kafka\\.|sasl\\.jaas\\.config", file->text))
        return FORM_JAVA_PROPERTIES;
    Release release = 0;
    const bool is_librdkafka = client != NULL
                                   ? release_parse(client, &release, NULL) && release_is_rdkafka(release)
                                   : text_matches("(rdkafka|kcat|kafkacat)[^/]*$", file->own_name) ||
                                         text_matches(LIBRDKAFKA_SIGNS, file->text);
    return is_librdkafka ? FORM_LIBRDKAFKA_PROPERTIES : FORM_JAVA_PROPERTIES;
}

bool properties_read(Import *import, InputFile *file, GPtrArray *sheets, GError **error)
{
    file->form = settle_form(import, file);
    g_ptr_array_add(sheets, sheet_new());
    if (file->form == FORM_ENVIRONMENT || file->form == FORM_LIBRDKAFKA_PROPERTIES)
        return read_simple(import, file, last_of(sheets), error);
    return read_java(import, file, sheets, error);
}
