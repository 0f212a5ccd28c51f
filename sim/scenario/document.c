#include "scenario/document.h"

#include "engine/failure.h"
#include "scenario/scenario_limits.h"

#include <string.h>

static bool refuse_at(GError **error, const char *text, const char *place, const char *cause)
{
    int line = 1;
    const char *line_start = text;
    for (const char *c = text; c < place; c++) {
        if (*c == '\n') {
            line++;
            line_start = c + 1;
        }
    }
    return refuse(error, "line %d, column %ld: %s", line, g_utf8_strlen(line_start, place - line_start) + 1,
                  cause);
}

static const char *explain_syntax(const char *text, const char *place, const char *end)
{
    static const struct {
        const char *pattern; /* over the few bytes on either side of where cJSON stopped */
        const char *cause;
    } HINTS[] = {
        {",\\s*[]}]", "broken JSON: a comma before a closing bracket"},
        {"(^|\\s)(//|/\\*|#)", "broken JSON: it cannot hold comments"},
        {"[\\s{:,[]('|\xe2\x80[\x98\x9c])", "broken JSON: text goes in straight double quotes"},
        {"[\"\\d}\\]e]\\s+\"", "broken JSON: a comma or a colon is missing"},
        {"``", "broken JSON: remove the Markdown fence around it"},
        {":\\s*-?(Na|In|No|Tr|Fa)", "broken JSON: its only bare words are true, false and null"},
        {":\\s*[\\d.]+[a-z]", "broken JSON: a duration with a unit goes in double quotes"},
    };

    const char *from = place;
    for (int visible = 0; from > text && visible < 5; from--)
        visible += !g_ascii_isspace(from[-1]);
    for (size_t i = 0; i < G_N_ELEMENTS(HINTS); i++) {
        g_autofree char *near = g_strndup(from, (size_t)(MIN(place + 3, end) - from));
        if (g_regex_match_simple(HINTS[i].pattern, near, G_REGEX_RAW, 0))
            return HINTS[i].cause;
    }
    return place + strspn(place, " \t\r\n") >= end ? "broken JSON: the text ends too early" : "broken JSON";
}

/* cJSON would keep both, and answer with the first. Its parser bounds the depth. */
static bool check_keys_unique(const cJSON *json, GError **error) // NOLINT(misc-no-recursion)
{
    g_autoptr(GHashTable) seen = cJSON_IsObject(json) ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    int index = 0;
    for (const cJSON *child = json->child; child != NULL; child = child->next, index++) {
        if (seen != NULL && !g_hash_table_add(seen, child->string))
            return refuse(error, "%.100s: the key is given twice", child->string);
        if (!check_keys_unique(child, error)) {
            if (seen != NULL)
                g_prefix_error(error, "%.100s/", child->string);
            else
                g_prefix_error(error, "%d/", index);
            return false;
        }
    }
    return true;
}

static bool parse_json(const char *text, size_t length, cJSON **json, GError **error)
{
    const char *stop = NULL;
    if (length > LIMIT_FILE_BYTES)
        return refuse(error, "it is larger than the limit of %d MiB", LIMIT_FILE_BYTES >> 20);
    if (!g_utf8_validate_len(text, length, &stop))
        return refuse_at(error, text, stop, "this is not UTF-8 text; save the file as UTF-8");
    if (strspn(text, " \t\r\n") >= length)
        return refuse(error, "it is empty");
    *json = cJSON_ParseWithLengthOpts(text, length + 1, &stop, true);
    if (*json == NULL)
        return refuse_at(error, text, stop, explain_syntax(text, stop, text + length));
    if (!cJSON_IsObject(*json))
        return refuse(error, "a scenario is a JSON object, in braces");
    return check_keys_unique(*json, error);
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

Document *document_parse(const char *origin, const char *text, size_t length, GError **error)
{
    g_autoptr(Document) document = g_new0(Document, 1);
    document->origin = g_strdup(origin);
    if (!parse_json(text, length, &document->json, error)) {
        g_prefix_error(error, "%s: ", origin);
        return NULL;
    }
    document_sort_consumers(document);
    return g_steal_pointer(&document);
}

Document *document_copy(const Document *document)
{
    Document *copy = g_new(Document, 1);
    *copy = (Document){g_strdup(document->origin), cJSON_Duplicate(document->json, true),
                       cJSON_Duplicate(document->as_loaded, true)};
    return copy;
}

void document_free(Document *document)
{
    g_free(document->origin);
    cJSON_Delete(document->json);
    cJSON_Delete(document->as_loaded);
    g_free(document);
}

void rejection_clear(Rejection *rejection)
{
    g_free(rejection->cause);
    g_free(rejection->place);
    g_free(rejection->remedy);
    g_free(rejection->rival);
}

void json_set(cJSON *object, const char *key, cJSON *value)
{
    if (json_get(object, key) != NULL)
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

cJSON *json_ensure_object(cJSON *object, const char *key)
{
    if (json_get(object, key) == NULL || cJSON_IsNull(json_get(object, key)))
        json_set(object, key, cJSON_CreateObject());
    return json_get(object, key);
}
