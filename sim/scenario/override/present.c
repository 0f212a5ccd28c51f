/* Only an override knows which places a key stands for. So one copy of the scenario gets a mark in each of
 * them, and another is scaled by 1, which writes the defaults out. */
#include "scenario/override/present.h"

#include "scenario/override/override.h"

#define MARK 987654321

/* The same node in both copies. The copy without marks may lack it. */
typedef struct Twins {
    const cJSON *marked;
    const cJSON *plain;
} Twins;

static void find_marks(Twins roots, ValueVisitor visit, void *context)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Twins));
    g_array_append_val(nodes, roots);
    for (guint i = 0; i < nodes->len; i++) {
        const Twins node = g_array_index(nodes, Twins, i);
        if (cJSON_GetNumberValue(node.marked) == MARK)
            visit(context, value_from_json(node.plain));
        const cJSON *item = cJSON_GetArrayItem(node.plain, 0);
        for (const cJSON *child = node.marked->child; child != NULL; child = child->next) {
            const Twins twins = {child,
                                 cJSON_IsObject(node.marked) ? json_get(node.plain, child->string) : item};
            g_array_append_val(nodes, twins);
            item = item != NULL ? item->next : NULL;
        }
    }
}

/* Returns NULL if the override cannot be applied. */
static Document *copy_with(const Document *document, const char *key, Value value)
{
    g_autoptr(Document) copy = document_copy(document);
    g_autoptr(Override) override = override_new(key, value);
    return override_apply(override, copy, NULL) ? g_steal_pointer(&copy) : NULL;
}

bool document_visit_key(const Document *document, const char *key, ValueVisitor visit, void *context)
{
    g_autoptr(Document) marked = copy_with(document, key, value_of_number(MARK));
    if (marked == NULL)
        return false;
    /* A percentage cannot be scaled, and is read as it is written. */
    g_autoptr(Document) scaled = copy_with(document, key, value_of_factor(1));
    find_marks((Twins){marked->json, scaled != NULL ? scaled->json : document->json}, visit, context);
    return !cJSON_Compare(json_get(marked->json, "topics"), json_get(document->json, "topics"), true);
}
