#include "import/syntaxes/pipeline.h"

#include "engine/text.h"
#include "import/settings/property.h"
#include "import/syntaxes/nested.h"

#include <string.h>

/* It reads a key too, which may be a word or a text in either kind of quotes. */
static bool read_pipeline_text(TextScanner *scanner, GString *out)
{
    if (*scanner->at != '"' && *scanner->at != '\'')
        return nested_read_bare(scanner, out);
    /* A backslash keeps only a quote from closing the text, and is itself nothing special. */
    const Origin opened = scanner_place(scanner);
    const char quote = *scanner->at++;
    for (; *scanner->at != quote; scanner->at++) {
        if (*scanner->at == '\0')
            return refuse_in(scanner->error, &opened, "broken %s: the quote on this line is never closed",
                             scanner->syntax);
        scanner->at += scanner->at[0] == '\\' && scanner->at[1] == quote;
        g_string_append_c(out, *scanner->at);
    }
    scanner->at++;
    return true;
}

/* Passes the block that comes next. Brackets do not count in a text, or in a condition's pattern. */
static bool skip_block(TextScanner *scanner)
{
    const Origin opened = scanner_place(scanner);
    g_autoptr(GString) ignored = g_string_new("");
    for (size_t open = 0;; scanner_skip(scanner)) {
        bool is_read = true;
        if (*scanner->at == '\0')
            return scanner_refuse_unclosed(scanner, &opened);
        if (*scanner->at == '"' || *scanner->at == '\'') {
            is_read = read_pipeline_text(scanner, ignored);
        } else if (scanner_take(scanner, "=~") || scanner_take(scanner, "!~")) {
            scanner_skip(scanner);
            is_read = *scanner->at != '/' || scanner_read_quoted(scanner, "/", QUOTE_HAS_ESCAPES, ignored);
        } else {
            open += *scanner->at == '{';
            open -= *scanner->at++ == '}';
        }
        if (!is_read || open == 0)
            return is_read;
    }
}

/* Reads the name before a block, and stops at the block's bracket. */
static bool read_block_name(TextScanner *scanner, GString *name)
{
    g_string_truncate(name, 0);
    if (!scanner_take_span(scanner, TEXT_NAME, name))
        return scanner_refuse(scanner, "the name of a section or a plugin must come next");
    scanner_skip(scanner);
    return *scanner->at == '{' || scanner_refuse(scanner, "a section or a plugin must begin with {");
}

static bool read_input_section(NestedReader *reader, const char *plugin, guint *number)
{
    TextScanner *scanner = &reader->scanner;
    const Origin opened = scanner_place(scanner);
    g_autoptr(GString) name = g_string_new("");
    scanner->at++;
    for (scanner_skip(scanner); !scanner_take(scanner, "}"); scanner_skip(scanner)) {
        if (*scanner->at == '\0')
            return scanner_refuse_unclosed(scanner, &opened);
        Origin origin = scanner_place(scanner);
        if (!read_block_name(scanner, name))
            return false;
        const bool is_wanted = strcmp(name->str, plugin) == 0;
        if (is_wanted)
            g_string_printf(reader->path, "%s-%u", plugin, ++*number);
        origin.key = reader->path->str;
        if (!(is_wanted ? properties_add(scanner->import, reader->properties, "", origin, scanner->error) &&
                              nested_read_value(reader)
                        : skip_block(scanner)))
            return false;
    }
    return true;
}

bool pipeline_read_inputs(Import *import, const InputFile *file, const char *plugin, guint *number,
                          GPtrArray *properties, GError **error)
{
    static const Dialect PIPELINE = {"=>", .has_blocks = true, .read_key = read_pipeline_text,
                                     .read_text = read_pipeline_text};
    g_autoptr(GString) path = g_string_new("");
    g_autoptr(GString) name = g_string_new("");
    NestedReader reader = {scanner_start(import, file, "pipeline", COMMENT_HASH, error), &PIPELINE, path,
                           properties};
    TextScanner *scanner = &reader.scanner;
    for (scanner_skip(scanner); *scanner->at != '\0'; scanner_skip(scanner)) {
        if (!read_block_name(scanner, name))
            return false;
        if (!g_strv_contains((const char *const[]){"input", "filter", "output", NULL}, name->str))
            return scanner_refuse(scanner, "a section must be input, filter or output");
        if (!(strcmp(name->str, "input") == 0 ? read_input_section(&reader, plugin, number)
                                              : skip_block(scanner)))
            return false;
    }
    return true;
}
