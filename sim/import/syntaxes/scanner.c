#include "import/syntaxes/scanner.h"

#include <string.h>

TextScanner scanner_start(Import *import, const InputFile *file, const char *syntax, unsigned comments,
                          GError **error)
{
    return (TextScanner){import, file, syntax, comments, error, file->text, file->text, 1};
}

Origin scanner_place(TextScanner *scanner)
{
    for (; scanner->counted < scanner->at; scanner->counted++)
        scanner->line += *scanner->counted == '\n';
    return origin_at(scanner->file, scanner->line);
}

static const char *advice_on_place(const TextScanner *scanner)
{
    const char *start = scanner->at;
    while (start > scanner->file->text && start[-1] != '\n')
        start--;
    g_autofree char *line = g_strndup(start, MIN(strcspn(start, "\n"), LIMIT_KEY_LENGTH));
    if (strstr(line, "{{") != NULL || strstr(line, "{%") != NULL || strstr(line, "<%") != NULL)
        return "; render a template first";
    if (strstr(line, "\xe2\x80\x9c") != NULL || strstr(line, "\xe2\x80\x9d") != NULL)
        return "; replace the curly quotes with straight ones";
    if (g_str_has_prefix(line, "curl "))
        return "; keep only the JSON that curl sends";
    return g_str_has_prefix(line, "```") ? "; remove the Markdown fence around it" : "";
}

bool scanner_refuse(TextScanner *scanner, const char *cause)
{
    const Origin origin = scanner_place(scanner);
    return refuse_in(scanner->error, &origin, "broken %s: %s%s", scanner->syntax, cause,
                     advice_on_place(scanner));
}

bool scanner_refuse_unclosed(const TextScanner *scanner, const Origin *opened)
{
    return refuse_in(scanner->error, opened, "broken %s: the bracket on this line is never closed",
                     scanner->syntax);
}

bool scanner_allows_depth(TextScanner *scanner, int depth)
{
    const Origin origin = scanner_place(scanner);
    return depth <= LIMIT_SYNTAX_DEPTH ||
           refuse_in(scanner->error, &origin, "it nests past the limit of %d levels", LIMIT_SYNTAX_DEPTH);
}

bool scanner_is_at_comment(const TextScanner *scanner)
{
    return ((scanner->comments & COMMENT_HASH) != 0 && scanner->at[0] == '#') ||
           ((scanner->comments & COMMENT_SLASHES) != 0 && scanner->at[0] == '/' && scanner->at[1] == '/');
}

bool scanner_take(TextScanner *scanner, const char *mark)
{
    const bool is_next = strncmp(scanner->at, mark, strlen(mark)) == 0;
    scanner->at += is_next ? strlen(mark) : 0;
    return is_next;
}

void scanner_skip(TextScanner *scanner)
{
    while (*scanner->at != '\0') {
        if (g_ascii_isspace(*scanner->at)) {
            scanner->at++;
        } else if (scanner_is_at_comment(scanner)) {
            scanner->at += strcspn(scanner->at, "\n");
        } else if ((scanner->comments & COMMENT_BLOCK) != 0 && scanner_take(scanner, "/*")) {
            while (*scanner->at != '\0' && !scanner_take(scanner, "*/"))
                scanner->at++;
        } else {
            return;
        }
    }
}

bool scanner_take_span(TextScanner *scanner, const char *characters, GString *out)
{
    const size_t length = strspn(scanner->at, characters);
    g_string_append_len(out, scanner->at, (gssize)length);
    scanner->at += length;
    return length > 0;
}

/* The scanner is past the backslash. Half of a surrogate pair becomes a question mark, as no name that is
 * imported may hold such a character. */
static void read_escape(TextScanner *scanner, GString *out)
{
    static const char LETTERS[] = "bfnrt";
    const char letter = *scanner->at++;
    const char *known = strchr(LETTERS, letter);
    if (letter != 'u') {
        g_string_append_c(out, known != NULL ? "\b\f\n\r\t"[known - LETTERS] : letter);
        return;
    }
    gunichar code = 0;
    for (int i = 0; i < 4 && g_ascii_isxdigit(*scanner->at); i++)
        code = code * 16 + (gunichar)g_ascii_xdigit_value(*scanner->at++);
    g_string_append_unichar(out, code != 0 && g_unichar_validate(code) ? code : '?');
}

bool scanner_read_quoted(TextScanner *scanner, const char *quote, unsigned rules, GString *out)
{
    const Origin opened = scanner_place(scanner);
    const bool is_next = scanner_take(scanner, quote);
    g_assert(is_next);
    while (!scanner_take(scanner, quote)) {
        if (*scanner->at == '\0' || (*scanner->at == '\n' && (rules & QUOTE_SPANS_LINES) == 0))
            return refuse_in(scanner->error, &opened, "broken %s: the quote on this line is never closed",
                             scanner->syntax);
        if ((rules & QUOTE_HAS_ESCAPES) != 0 && scanner->at[0] == '\\' && scanner->at[1] != '\0') {
            scanner->at++;
            read_escape(scanner, out);
        } else {
            g_string_append_c(out, *scanner->at++);
        }
    }
    /* Of a longer run of quotes, the last three close a text that three opened. */
    while (quote[1] != '\0' && *scanner->at == quote[0])
        g_string_append_c(out, *scanner->at++);
    return true;
}
