/* Steps through a file whose syntax is not bound to lines: its blanks, comments and quoted texts. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

enum { LIMIT_SYNTAX_DEPTH = 100 };

typedef enum CommentStyle { COMMENT_HASH = 1, COMMENT_SLASHES = 2, COMMENT_BLOCK = 4 } CommentStyle;

typedef struct TextScanner {
    Import *import;
    const InputFile *file;
    const char *syntax; /* its name, for messages */
    unsigned comments;  /* CommentStyle values joined with | */
    GError **error;
    const char *at;      /* it only moves forward */
    const char *counted; /* the place that `line` is the line of */
    int line;
} TextScanner;

TextScanner scanner_start(Import *import, const InputFile *file, const char *syntax, unsigned comments,
                          GError **error);

Origin scanner_place(TextScanner *scanner);

/* Sets the error for the present line, and returns false. The cause must quote nothing of the file. */
bool scanner_refuse(TextScanner *scanner, const char *cause);

/* Refuses a bracket that was opened at `opened` and is still open at the end of the file. */
bool scanner_refuse_unclosed(const TextScanner *scanner, const Origin *opened);

/* Refuses a depth past the limit. */
bool scanner_allows_depth(TextScanner *scanner, int depth);

/* Whether a comment that lasts to the end of its line begins here. */
bool scanner_is_at_comment(const TextScanner *scanner);

/* Passes blanks, line ends and comments. */
void scanner_skip(TextScanner *scanner);

/* Passes `mark` if it comes next. */
bool scanner_take(TextScanner *scanner, const char *mark);

/* Appends the characters that come next and are in `characters`. Returns false if there is none. */
bool scanner_take_span(TextScanner *scanner, const char *characters, GString *out);

typedef enum QuoteRule { QUOTE_HAS_ESCAPES = 1, QUOTE_SPANS_LINES = 2 } QuoteRule;

/* Appends the text between `quote`, which must come next, and the following one. The escapes are JSON's.
 * `rules` is QuoteRule values joined with |. */
bool scanner_read_quoted(TextScanner *scanner, const char *quote, unsigned rules, GString *out);
