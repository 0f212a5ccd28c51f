#include "import/syntaxes/nested.h"

#include "engine/text.h"
#include "import/settings/property.h"

#include <string.h>

/* The key under which a value is being read. */
typedef struct OpenKey {
    Origin origin;
    size_t start;         /* of its own part in the reader's path */
    const char *spelling; /* that part as the file has it; NULL if the path has it so too */
} OpenKey;

static bool read_any(NestedReader *reader, const OpenKey *key, int depth);

static bool add_text(NestedReader *reader, const OpenKey *key, const char *text)
{
    Import *import = reader->scanner.import;
    Origin origin = key->origin;
    origin.key = reader->path->str;
    origin.leaf = origin.key + key->start;
    if (!properties_add(import, reader->properties, import_keep(import, text), origin, reader->scanner.error))
        return false;
    if (key->spelling != NULL) {
        Origin *added = &((Property *)reader->properties->pdata[reader->properties->len - 1])->origin;
        added->key = import_format(import, "%.*s%s", (int)key->start, origin.key, key->spelling);
        added->leaf = added->key + key->start;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_pair_at(NestedReader *reader, int depth)
{
    TextScanner *scanner = &reader->scanner;
    const size_t outer = reader->path->len;
    const char *begin = scanner->at;
    if (outer > 0)
        g_string_append_c(reader->path, '.');
    OpenKey key = {scanner_place(scanner), reader->path->len, NULL};
    if (!reader->dialect->read_key(scanner, reader->path))
        return false;
    g_autofree char *spelling = g_strchomp(g_strndup(begin, (size_t)(scanner->at - begin)));
    key.spelling = reader->dialect->keeps_spelling ? spelling : NULL;
    scanner_skip(scanner);
    if (!scanner_take(scanner, reader->dialect->binder)) {
        g_autofree char *cause = g_strdup_printf("a key must have %s after it", reader->dialect->binder);
        return scanner_refuse(scanner, cause);
    }
    scanner_skip(scanner);
    const bool is_read = read_any(reader, &key, depth);
    g_string_truncate(reader->path, outer);
    return is_read;
}

/* Passes what follows an item. Every dialect is allowed a comma after the last. */
static bool end_item(TextScanner *scanner, char closer, bool needs_comma)
{
    scanner_skip(scanner);
    if (!scanner_take(scanner, ",") && needs_comma && *scanner->at != closer && *scanner->at != '\0')
        return scanner_refuse(scanner, "a comma or a closing bracket is missing before this");
    scanner_skip(scanner);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_map(NestedReader *reader, int depth)
{
    TextScanner *scanner = &reader->scanner;
    const Origin opened = scanner_place(scanner);
    scanner->at++;
    for (scanner_skip(scanner); !scanner_take(scanner, "}");) {
        if (*scanner->at == '\0')
            return scanner_refuse_unclosed(scanner, &opened);
        if (!read_pair_at(reader, depth + 1) || !end_item(scanner, '}', !reader->dialect->has_blocks))
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_list(NestedReader *reader, const OpenKey *key, int depth)
{
    TextScanner *scanner = &reader->scanner;
    const Origin opened = scanner_place(scanner);
    const size_t outer = reader->path->len;
    g_autoptr(GString) texts = g_string_new("");
    scanner->at++;
    scanner_skip(scanner);
    for (guint i = 0; !scanner_take(scanner, "]"); i++) {
        if (*scanner->at == '\0')
            return scanner_refuse_unclosed(scanner, &opened);
        const bool is_text = *scanner->at != '{' && *scanner->at != '[';
        if (!is_text)
            g_string_append_printf(reader->path, "[%u]", i);
        else if (texts->len > 0)
            g_string_append_c(texts, ',');
        if (!(is_text ? reader->dialect->read_text(scanner, texts) : read_any(reader, key, depth + 1)) ||
            !end_item(scanner, ']', true))
            return false;
        g_string_truncate(reader->path, outer);
    }
    return texts->len == 0 || add_text(reader, key, texts->str);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bool read_any(NestedReader *reader, const OpenKey *key, int depth)
{
    TextScanner *scanner = &reader->scanner;
    if (!scanner_allows_depth(scanner, depth))
        return false;
    if (*scanner->at == '[')
        return read_list(reader, key, depth);
    if (*scanner->at != '{') {
        g_autoptr(GString) text = g_string_new("");
        if (!reader->dialect->read_text(scanner, text) || !add_text(reader, key, text->str))
            return false;
        if (!reader->dialect->has_blocks)
            return true;
        scanner_skip(scanner);
    }
    return *scanner->at != '{' || read_map(reader, depth);
}

bool nested_read_value(NestedReader *reader)
{
    if (*reader->scanner.at != '{' && *reader->scanner.at != '[')
        return scanner_refuse(&reader->scanner, "an opening bracket is missing");
    return read_any(reader, &(OpenKey){scanner_place(&reader->scanner), 0, NULL}, 0);
}

bool nested_read_member(NestedReader *reader)
{
    return read_pair_at(reader, 0);
}

bool nested_read_bare(TextScanner *scanner, GString *out)
{
    const size_t before = out->len;
    for (bool goes_on = true; goes_on;) {
        const size_t inside = strncmp(scanner->at, "${", 2) == 0 ? strcspn(scanner->at, "}\n") : 0;
        const size_t length = inside > 0 && scanner->at[inside] == '}' ? inside + 1
                              : *scanner->at == '$'                    ? 1
                                                                       : strspn(scanner->at, TEXT_NAME "+:");
        g_string_append_len(out, scanner->at, (gssize)length);
        scanner->at += length;
        goes_on = length > 0 && (inside == 0 || length > 1);
    }
    return out->len > before || scanner_refuse(scanner, "a value is missing");
}
