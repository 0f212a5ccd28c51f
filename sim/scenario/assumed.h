/* A scenario's "assumed": the values that are guesses, as {"topics/orders/rate": 50}. A mark holds while its
 * place has that very value, so editing the file ends it as --set does. Null stands for a default. */
#pragma once

#include "scenario/document.h"

/* The places that are still assumed, in the file's order. The document owns the strings. */
GPtrArray *document_assumed(const Document *document);

/* Whether a key, written as for --set, reaches a value that is still assumed. */
bool document_is_assumed(const Document *document, const char *key);

/* Takes the mark off every value that the key reaches. */
void document_forget_assumed(Document *document, const char *key);

/* Marks as assumed what is written at the places that the key reaches. */
void document_assume(Document *document, const char *key);

/* Returns a new text such as "rate=50": the shortest KEY=VALUE that reaches just this assumed place, with its
 * present value. */
char *document_assumed_assignment(const Document *document, const char *place);

/* Returns the shortest KEY=VALUE of every place that is still assumed. The array owns the texts. */
GPtrArray *document_assumed_assignments(const Document *document);
