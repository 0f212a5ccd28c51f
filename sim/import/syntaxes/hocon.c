#include "import/syntaxes/hocon.h"

#include "engine/text.h"
#include "import/core/notes.h"
#include "import/syntaxes/scanner.h"

#include <string.h>

enum { LIMIT_HOCON_PIECES = 100000, LIMIT_HOCON_INCLUDES = 100 };

typedef struct HoconParser {
    TextScanner scanner;
    HoconDocument *document;
    GString *path;
    const char *root;
} HoconParser;

/* The value of one key, while it is being read. */
typedef struct OpenValue {
    Origin origin;
    GArray *pieces;
    int depth;
} OpenValue;

static bool read_fields(HoconParser *parser, int depth);
static bool read_concatenation(HoconParser *parser, OpenValue *value, int item);
static bool parse_under(HoconDocument *document, const InputFile *file, GString *path, int depth,
                        GError **error);

static void clear_assignment(void *assignment)
{
    g_array_unref(((HoconAssignment *)assignment)->pieces);
}

GArray *hocon_assignments_new(void)
{
    GArray *assignments = g_array_new(FALSE, FALSE, sizeof(HoconAssignment));
    g_array_set_clear_func(assignments, clear_assignment);
    return assignments;
}

static bool is_at_triple_quote(const TextScanner *scanner)
{
    return strncmp(scanner->at, "\"\"\"", 3) == 0;
}

static bool read_hocon_string(TextScanner *scanner, GString *out)
{
    return is_at_triple_quote(scanner) ? scanner_read_quoted(scanner, "\"\"\"", QUOTE_SPANS_LINES, out)
                                       : scanner_read_quoted(scanner, "\"", QUOTE_HAS_ESCAPES, out);
}

/* The dots of a quoted step count like the others, since Alpakka hands both to the client alike. */
static bool read_path(TextScanner *scanner, GString *out)
{
    const size_t before = out->len;
    while (strchr("{}[]:=+,$\n", *scanner->at) == NULL && !scanner_is_at_comment(scanner)) {
        if (*scanner->at != '"')
            g_string_append_c(out, *scanner->at++);
        else if (!read_hocon_string(scanner, out))
            return false;
    }
    while (out->len > before && g_ascii_isspace(out->str[out->len - 1]))
        g_string_truncate(out, out->len - 1);
    if (out->len > LIMIT_KEY_LENGTH) {
        const Origin origin = scanner_place(scanner);
        return refuse_in(scanner->error, &origin, "a key is longer than the limit of %d bytes",
                         LIMIT_KEY_LENGTH);
    }
    return out->len > before || scanner_refuse(scanner, "a key must come next");
}

static bool add_piece(HoconParser *parser, OpenValue *value, HoconPieceKind kind, const char *text)
{
    if (++parser->document->piece_count > LIMIT_HOCON_PIECES)
        return refuse_in(parser->scanner.error, &value->origin,
                         "the values have more parts than the limit of %d", LIMIT_HOCON_PIECES);
    const HoconPiece piece = {kind, import_keep(parser->scanner.import, text)};
    g_array_append_val(value->pieces, piece);
    return true;
}

/* Makes an assignment of the pieces that have been read, and leaves the value without any. */
static bool assign(HoconParser *parser, OpenValue *value)
{
    if (parser->document->assignments->len == LIMIT_IMPORT_KEYS)
        return refuse_in(parser->scanner.error, &value->origin,
                         "the files have more than the limit of %d keys", LIMIT_IMPORT_KEYS);
    const HoconAssignment assignment = {import_keep(parser->scanner.import, parser->path->str), parser->root,
                                        value->origin, g_array_copy(value->pieces)};
    g_array_append_val(parser->document->assignments, assignment);
    g_array_set_size(value->pieces, 0);
    return true;
}

static bool is_at_value_end(const TextScanner *scanner)
{
    return strchr(",}]\n", *scanner->at) != NULL || scanner_is_at_comment(scanner);
}

static bool read_piece(HoconParser *parser, OpenValue *value)
{
    TextScanner *scanner = &parser->scanner;
    g_autoptr(GString) text = g_string_new("");
    if (scanner_take(scanner, "${")) {
        const bool is_optional = scanner_take(scanner, "?");
        scanner->at += strspn(scanner->at, " \t");
        return read_path(scanner, text) &&
               (scanner_take(scanner, "}") ||
                scanner_refuse(scanner, "a substitution holds only a path, and ends with }")) &&
               add_piece(parser, value, is_optional ? HOCON_OPTIONAL : HOCON_REQUIRED, text->str);
    }
    if (*scanner->at == '"') {
        if (!read_hocon_string(scanner, text))
            return false;
        if (strstr(text->str, "${") != NULL && strstr(parser->path->str, "kafka-clients.group.") != NULL)
            note_add(scanner->import,
                     WARNING("unresolved-placeholder", origin_without_key(&value->origin), NULL),
                     "HOCON fills in no placeholder inside quotes; it is read here as if it stood outside");
        return add_piece(parser, value, HOCON_TEXT, text->str);
    }
    do
        g_string_append_c(text, *scanner->at++);
    while (!is_at_value_end(scanner) && strchr(" \t\"${[", *scanner->at) == NULL);
    return add_piece(parser, value, HOCON_TEXT, text->str);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_hocon_list(HoconParser *parser, OpenValue *value, bool is_outermost)
{
    TextScanner *scanner = &parser->scanner;
    const Origin opened = scanner_place(scanner);
    scanner->at++;
    scanner_skip(scanner);
    if (!scanner_allows_depth(scanner, ++value->depth))
        return false;
    /* A list without texts gives no value of its own, and must still replace an earlier one. */
    if (is_outermost && value->pieces->len == 0 && strchr("{]", *scanner->at) != NULL &&
        !assign(parser, value))
        return false;
    for (int item = 0; !scanner_take(scanner, "]"); item++) {
        if (*scanner->at == '\0')
            return scanner_refuse_unclosed(scanner, &opened);
        if ((value->pieces->len > 0 && !add_piece(parser, value, HOCON_TEXT, ",")) ||
            !read_concatenation(parser, value, item))
            return false;
        scanner_skip(scanner);
        scanner_take(scanner, ",");
        scanner_skip(scanner);
    }
    value->depth--;
    return true;
}

/* `item` is its number in a list, or -1. What stands before an object is what the object inherits from. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_hocon_object(HoconParser *parser, OpenValue *value, int item)
{
    const size_t outer = parser->path->len;
    if (item >= 0)
        g_string_append_printf(parser->path, ".%d", item);
    const bool is_read = (item >= 0 || value->pieces->len == 0 || assign(parser, value)) &&
                         read_fields(parser, value->depth + 1);
    g_string_truncate(parser->path, outer);
    return is_read;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_concatenation(HoconParser *parser, OpenValue *value, int item)
{
    TextScanner *scanner = &parser->scanner;
    if (is_at_value_end(scanner))
        return scanner_refuse(scanner, "a value is missing");
    g_autoptr(GString) gap = g_string_new("");
    while (!is_at_value_end(scanner)) {
        const bool is_read = *scanner->at == '{' ? read_hocon_object(parser, value, item)
                             : *scanner->at == '['
                                 ? read_hocon_list(parser, value, item < 0)
                                 : (gap->len == 0 || add_piece(parser, value, HOCON_GAP, gap->str)) &&
                                       read_piece(parser, value);
        if (!is_read)
            return false;
        scanner_take_span(scanner, " \t", g_string_truncate(gap, 0));
    }
    return true;
}

static bool take_null(TextScanner *scanner)
{
    TextScanner ahead = *scanner;
    if (!scanner_take(&ahead, "null"))
        return false;
    ahead.at += strspn(ahead.at, " \t");
    if (is_at_value_end(&ahead))
        *scanner = ahead;
    return scanner->at == ahead.at;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_field(HoconParser *parser, int depth)
{
    TextScanner *scanner = &parser->scanner;
    const char *begin = scanner->at;
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(HoconPiece));
    OpenValue value = {scanner_place(scanner), pieces, depth};
    if (parser->path->len > 0)
        g_string_append_c(parser->path, '.');
    const int start = (int)parser->path->len;
    if (!read_path(scanner, parser->path))
        return false;
    g_autofree char *leaf = g_strchomp(g_strndup(begin, (size_t)(scanner->at - begin)));
    g_autofree char *key = g_strdup_printf("%.*s%s", start, parser->path->str, leaf);
    value.origin.key = g_string_chunk_insert_const(scanner->import->strings, key);
    value.origin.leaf = value.origin.key + start;
    scanner_skip(scanner);
    const bool appends = scanner_take(scanner, "+=");
    if (!appends && *scanner->at != '{' && !scanner_take(scanner, "=") && !scanner_take(scanner, ":"))
        return scanner_refuse(scanner, "a key must have =, : or { after it");
    scanner_skip(scanner);
    if (take_null(scanner))
        return assign(parser, &value);
    if (appends && (!add_piece(parser, &value, HOCON_OPTIONAL, parser->path->str) ||
                    !add_piece(parser, &value, HOCON_TEXT, ",")))
        return false;
    return read_concatenation(parser, &value, -1) && (pieces->len == 0 || assign(parser, &value));
}

static bool take_include_word(TextScanner *scanner)
{
    static const char *const STARTS[] = {"\"", "required(", "file(", "classpath(", "url(", NULL};
    TextScanner ahead = *scanner;
    if (!scanner_take(&ahead, "include"))
        return false;
    scanner_skip(&ahead);
    for (const char *const *start = STARTS; *start != NULL; start++) {
        if (strncmp(ahead.at, *start, strlen(*start)) == 0) {
            *scanner = ahead;
            return true;
        }
    }
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_include(HoconParser *parser, int depth)
{
    TextScanner *scanner = &parser->scanner;
    HoconDocument *document = parser->document;
    const Origin origin = scanner_place(scanner);
    g_autoptr(GString) name = g_string_new("");
    const InputFile *found = NULL;
    scanner->at += strspn(scanner->at, G_CSET_a_2_z "( \t");
    if (*scanner->at != '"')
        return scanner_refuse(scanner, "an include must name its file in double quotes");
    if (!read_hocon_string(scanner, name))
        return false;
    scanner->at += strspn(scanner->at, ") \t");
    if (++document->include_count > LIMIT_HOCON_INCLUDES)
        return refuse_in(scanner->error, &origin, "the includes form a circle, or are past the limit of %d",
                         LIMIT_HOCON_INCLUDES);
    if (!document->find_include(document->context, scanner->file, name->str, &found, scanner->error))
        return false;
    if (found != NULL)
        return parse_under(document, found, parser->path, depth, scanner->error);
    note_add(
        scanner->import, WARNING("unread-import", origin, NULL),
        "the file that this line includes is not at hand, so any settings in it are missed; give it too");
    return true;
}

/* Reads an object. Only a file's outermost one may lack its brackets. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_fields(HoconParser *parser, int depth)
{
    TextScanner *scanner = &parser->scanner;
    const Origin opened = scanner_place(scanner);
    const size_t outer = parser->path->len;
    const bool has_brackets = scanner_take(scanner, "{");
    if (!scanner_allows_depth(scanner, depth))
        return false;
    for (scanner_skip(scanner); !has_brackets || !scanner_take(scanner, "}"); scanner_skip(scanner)) {
        if (*scanner->at == '\0')
            return !has_brackets || scanner_refuse_unclosed(scanner, &opened);
        if (*scanner->at == '}')
            return scanner_refuse(scanner, "this bracket closes nothing");
        if (!(take_include_word(scanner) ? read_include(parser, depth) : read_field(parser, depth)))
            return false;
        g_string_truncate(parser->path, outer);
        scanner_skip(scanner);
        scanner_take(scanner, ",");
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the number of includes is bounded
static bool parse_under(HoconDocument *document, const InputFile *file, GString *path, int depth,
                        GError **error)
{
    HoconParser parser = {
        scanner_start(document->import, file, "HOCON", COMMENT_HASH | COMMENT_SLASHES, error), document, path,
        import_keep(document->import, path->str)};
    scanner_skip(&parser.scanner);
    if (!read_fields(&parser, depth))
        return false;
    scanner_skip(&parser.scanner);
    return *parser.scanner.at == '\0' || scanner_refuse(&parser.scanner, "there is more after its end");
}

bool hocon_parse(HoconDocument *document, const InputFile *file, GError **error)
{
    g_autoptr(GString) path = g_string_new("");
    return parse_under(document, file, path, 0, error);
}
