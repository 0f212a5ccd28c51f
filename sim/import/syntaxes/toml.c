#include "import/syntaxes/toml.h"

#include "engine/text.h"
#include "import/syntaxes/nested.h"

#include <string.h>

static bool is_at_quote(const TextScanner *scanner)
{
    return *scanner->at == '"' || *scanner->at == '\'';
}

static bool read_toml_string(TextScanner *scanner, GString *out)
{
    const char *triple = *scanner->at == '"' ? "\"\"\"" : "'''";
    const unsigned escapes = *scanner->at == '"' ? QUOTE_HAS_ESCAPES : 0;
    return strncmp(scanner->at, triple, 3) == 0
               ? scanner_read_quoted(scanner, triple, escapes | QUOTE_SPANS_LINES, out)
               : scanner_read_quoted(scanner, triple + 2, escapes, out);
}

static bool read_toml_key(TextScanner *scanner, GString *out)
{
    for (;; g_string_append_c(out, '.')) {
        scanner->at += strspn(scanner->at, " \t");
        if (!(is_at_quote(scanner) ? read_toml_string(scanner, out)
                                   : scanner_take_span(scanner, TEXT_LETTERS G_CSET_DIGITS "_-", out) ||
                                         scanner_refuse(scanner, "a key must come next")))
            return false;
        scanner->at += strspn(scanner->at, " \t");
        if (!scanner_take(scanner, "."))
            return true;
    }
}

static bool read_toml_text(TextScanner *scanner, GString *out)
{
    if (is_at_quote(scanner))
        return read_toml_string(scanner, out);
    g_autoptr(GString) bare = g_string_new("");
    if (!nested_read_bare(scanner, bare))
        return false;
    /* A space may stand between a date and its time, and underscores between a number's digits. */
    if (strchr(bare->str, '-') != NULL && scanner->at[0] == ' ' && g_ascii_isdigit(scanner->at[1]))
        scanner_take_span(scanner, " " G_CSET_DIGITS ":.+-Z", bare);
    const bool is_number = text_consists_of(bare->str, G_CSET_DIGITS "_");
    for (const char *c = bare->str; *c != '\0'; c++)
        if (!is_number || *c != '_')
            g_string_append_c(out, *c);
    return true;
}

static bool read_table_header(NestedReader *reader)
{
    TextScanner *scanner = &reader->scanner;
    const bool is_list = scanner_take(scanner, "[");
    g_string_truncate(reader->path, 0);
    return read_toml_key(scanner, reader->path) &&
           (scanner_take(scanner, is_list ? "]]" : "]") ||
            scanner_refuse(scanner, "a table's name must end with its bracket"));
}

bool toml_read_properties(Import *import, const InputFile *file, GPtrArray *properties, GError **error)
{
    static const Dialect TOML = {"=", .keeps_spelling = true, .read_key = read_toml_key,
                                 .read_text = read_toml_text};
    g_autoptr(GString) path = g_string_new("");
    NestedReader reader = {scanner_start(import, file, "TOML", COMMENT_HASH, error), &TOML, path, properties};
    TextScanner *scanner = &reader.scanner;
    for (scanner_skip(scanner); *scanner->at != '\0'; scanner_skip(scanner)) {
        if (!(scanner_take(scanner, "[") ? read_table_header(&reader) : nested_read_member(&reader)))
            return false;
        scanner->at += strspn(scanner->at, " \t");
        if (strchr("#\n", *scanner->at) == NULL)
            return scanner_refuse(scanner, "there is more on the line than one value");
    }
    return true;
}
