#include "scenario/document.h"

#include "engine/failure.h"
#include "scenario/json/parse.h"
#include "scenario/scenario_limits.h"

#include <string.h>

static bool parse_json(const char *text, size_t length, cJSON **json, GError **error)
{
    if (length > LIMIT_FILE_BYTES)
        return refuse(error, "it is larger than the limit of %d MiB", LIMIT_FILE_BYTES >> 20);
    *json = json_parse(text, length, LIMIT_JSON_VALUES, error);
    return *json != NULL &&
           (cJSON_IsObject(*json) || refuse(error, "a scenario is a JSON object, in braces"));
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(cJSON *const *)a)->string, (*(cJSON *const *)b)->string);
}

void document_sort_consumers(Document *document)
{
    cJSON *consumers = json_get(document->json, "consumers");
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    while (cJSON_IsObject(consumers) && consumers->child != NULL)
        g_ptr_array_add(entries, cJSON_DetachItemViaPointer(consumers, consumers->child));
    g_ptr_array_sort(entries, compare_keys);
    for (guint i = 0; i < entries->len; i++)
        cJSON_AddItemToArray(consumers, entries->pdata[i]); /* it keeps its key */
}

Document *document_new(const char *origin, cJSON *json)
{
    Document *document = g_new(Document, 1);
    *document = (Document){.origin = g_strdup(origin), .json = json};
    return document;
}

Document *document_parse(const char *origin, const char *text, size_t length, GError **error)
{
    g_autoptr(Document) document = document_new(origin, NULL);
    if (!parse_json(text, length, &document->json, error)) {
        g_prefix_error(error, "%s: ", origin);
        return NULL;
    }
    json_strip_texts(document->json);
    document_sort_consumers(document);
    return g_steal_pointer(&document);
}

Document *document_copy(const Document *document)
{
    Document *copy = document_new(document->origin, cJSON_Duplicate(document->json, true));
    copy->as_loaded = cJSON_Duplicate(document->as_loaded, true);
    copy->promised_deadline = document->promised_deadline;
    copy->promised_window = document->promised_window;
    return copy;
}

void document_free(Document *document)
{
    g_free(document->origin);
    cJSON_Delete(document->json);
    cJSON_Delete(document->as_loaded);
    g_free(document);
}

Document *document_of_builtin(const CatalogueEntry *entry)
{
    Document *document = document_parse(entry->name, entry->text, strlen(entry->text), NULL);
    g_assert(document != NULL);
    return document;
}

char *document_as_text(const Document *document)
{
    return cJSON_PrintUnformatted(document->json);
}
