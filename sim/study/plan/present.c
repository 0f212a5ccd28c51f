/* Only an override knows which places a key stands for. So one copy of the scenario gets a mark in each of
 * them, and another is scaled by 1, which writes the defaults out. */
#include "study/plan/present.h"

#include <math.h>

#define MARK 987654321

typedef struct Search {
    const char *key;
    const Range *range;
    PresentValue found;
} Search;

static void note_place(Search *search, const cJSON *value)
{
    PresentValue *found = &search->found;
    g_autofree char *text = cJSON_IsNumber(value) ? g_strdup_printf("%.15g", cJSON_GetNumberValue(value))
                                                  : g_strdup(cJSON_GetStringValue(value));
    Quantity quantity;
    const bool is_plain =
        text != NULL && quantity_parse(search->key, text, &quantity) &&
        (quantity.kind == QUANTITY_PERCENT) == (search->range->from.kind == QUANTITY_PERCENT);
    found->value =
        is_plain && (found->places == 0 || found->value == quantity.number) ? quantity.number : (double)NAN;
    found->is_made_plain |= cJSON_IsObject(value) || cJSON_IsArray(value);
    found->places++;
}

/* One node of both copies. The copy without marks may lack it. */
typedef struct Twins {
    const cJSON *marked;
    const cJSON *plain;
} Twins;

static void find_marks(Search *search, Twins roots)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Twins));
    g_array_append_val(nodes, roots);
    for (guint i = 0; i < nodes->len; i++) {
        const Twins node = g_array_index(nodes, Twins, i);
        if (cJSON_GetNumberValue(node.marked) == MARK)
            note_place(search, node.plain);
        const cJSON *item = cJSON_GetArrayItem(node.plain, 0);
        for (const cJSON *child = node.marked->child; child != NULL; child = child->next) {
            const Twins twins = {child,
                                 cJSON_IsObject(node.marked) ? json_get(node.plain, child->string) : item};
            g_array_append_val(nodes, twins);
            item = item != NULL ? item->next : NULL;
        }
    }
}

PresentValue present_value_of(const Document *document, const char *key, const Range *range)
{
    g_autoptr(Document) marked = document_copy(document);
    g_autoptr(Document) scaled = document_copy(document);
    g_autofree char *marking = g_strconcat(key, "=" G_STRINGIFY(MARK), NULL);
    g_autofree char *scaling = g_strconcat(key, "=*1", NULL);
    Search search = {key, range, {.value = (double)NAN}};
    if (!document_override(marked, marking, NULL))
        return search.found;
    /* A percentage cannot be scaled, and is read as it is written. */
    const cJSON *plain = document_override(scaled, scaling, NULL) ? scaled->json : document->json;
    find_marks(&search, (Twins){marked->json, plain});
    search.found.is_of_topics =
        !cJSON_Compare(json_get(marked->json, "topics"), json_get(document->json, "topics"), true);
    if (range->from.kind == QUANTITY_FACTOR)
        return (PresentValue){.value = 1, .places = 1};
    return search.found;
}
