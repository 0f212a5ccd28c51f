#include "import/syntaxes/json.h"

#include "import/syntaxes/nested.h"

#include <string.h>

enum { JSON_COMMENTS = COMMENT_SLASHES | COMMENT_BLOCK };

static bool read_json_key(TextScanner *scanner, GString *out)
{
    return *scanner->at == '"' ? scanner_read_quoted(scanner, "\"", QUOTE_HAS_ESCAPES, out)
                               : scanner_refuse(scanner, "a key in double quotes must come next");
}

static bool read_json_text(TextScanner *scanner, GString *out)
{
    if (*scanner->at == '"')
        return scanner_read_quoted(scanner, "\"", QUOTE_HAS_ESCAPES, out);
    return scanner_take(scanner, "null") || nested_read_bare(scanner, out);
}

bool json_read_properties(Import *import, const InputFile *file, GPtrArray *properties, GError **error)
{
    static const Dialect JSON = {":", .read_key = read_json_key, .read_text = read_json_text};
    g_autoptr(GString) path = g_string_new("");
    NestedReader reader = {scanner_start(import, file, "JSON", JSON_COMMENTS, error), &JSON, path,
                           properties};
    scanner_skip(&reader.scanner);
    if (!nested_read_value(&reader))
        return false;
    scanner_skip(&reader.scanner);
    return *reader.scanner.at == '\0' || scanner_refuse(&reader.scanner, "there is more after its end");
}

bool json_begins(const char *text)
{
    TextScanner scanner = {.comments = JSON_COMMENTS, .at = text};
    scanner_skip(&scanner);
    if (scanner_take(&scanner, "["))
        scanner_skip(&scanner);
    return *scanner.at == '{';
}
