/* A scenario as JSON: what is loaded, overridden and saved. scenario_read turns it into a Scenario. */
#pragma once

#include "scenario/catalogue.h"
#include "scenario/json/json.h"

enum { SCENARIO_FORMAT = 1 };

typedef struct Document {
    char *origin; /* the file or built-in name, for messages */
    cJSON *json;
    cJSON *as_loaded; /* before any override; NULL while there is none */
    /* What a --slo has set, and no override may change; each is 0 otherwise. */
    Micros promised_deadline;
    Micros promised_window;
} Document;

/* The document takes `json` over. */
Document *document_new(const char *origin, cJSON *json);

/* `text` has a NUL after its `length` bytes. */
Document *document_parse(const char *origin, const char *text, size_t length, GError **error);
Document *document_of_builtin(const CatalogueEntry *entry);
Document *document_copy(const Document *document);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Returns its JSON as a new text of one line. */
char *document_as_text(const Document *document);

/* Sorts the consumer entries by name, so that the order of keys in a file decides no tie. Whatever adds an
 * entry must call it. */
void document_sort_consumers(Document *document);

/* Parses and applies what a user typed after --set. An error names the document and the flag. */
bool document_override(Document *document, const char *text, GError **error);

/* Reads each topic's CSV of rates, from beside the origin, into the document. Call it after the
 * overrides, which may name another file. */
bool document_inline_rates(Document *document, GError **error);

/* Checks the document and returns its scenario. An error's Failure has the path of the first mistake. */
Scenario *scenario_read(const Document *document, GError **error);

/* Returns the document's JSON with its seed, releases and other defaults written out, so that it replays the
 * same run. */
cJSON *document_resolve(const Document *document, const Scenario *scenario);
