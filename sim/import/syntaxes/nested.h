/* Turns nested maps and lists into properties. JSON, TOML and Logstash write those alike but for their
 * punctuation, so each is a dialect of this one reader.
 *
 * A property's key is the path to its value, with dots. The texts of a list are joined with commas into one
 * value, as Kafka writes a list, and a map in a list gets its number, as in "consumers[0].topic". */
#pragma once

#include "import/syntaxes/scanner.h"

typedef struct Dialect {
    const char *binder;  /* it stands between a key and its value */
    bool has_blocks;     /* a map needs no commas, and may follow a word without the binder */
    bool keeps_spelling; /* a fix must repeat a key with its quotes, since they decide where it splits */

    /* Each appends what comes next, or sets the error. */
    bool (*read_key)(TextScanner *scanner, GString *out);
    bool (*read_text)(TextScanner *scanner, GString *out);
} Dialect;

typedef struct NestedReader {
    TextScanner scanner;
    const Dialect *dialect;
    GString *path; /* of the map that is being read; it may be empty */
    GPtrArray *properties;
} NestedReader;

/* Reads the map or the list that comes next. */
bool nested_read_value(NestedReader *reader);

/* Reads one key and its value. */
bool nested_read_member(NestedReader *reader);

/* Appends a value that has no quotes: a number, a word, or placeholders that stand for one. */
bool nested_read_bare(TextScanner *scanner, GString *out);
