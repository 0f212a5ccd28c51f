#include "scenario/read/marks.h"

#include "scenario/assumed.h"
#include "scenario/json/node_warning.h"
#include "scenario/scenario_limits.h"

enum { MOST_MARKS_NAMED = 10 };

void read_assumed(const Node *marks)
{
    if (!node_is_object(marks, NULL))
        return;
    if (cJSON_GetArraySize(marks->json) > LIMIT_MARKS)
        node_refuse(marks, "it has more than the limit of %d values", LIMIT_MARKS);
    g_autoptr(GPtrArray) places = document_assumed(marks->reader->document);
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(places->len, MOST_MARKS_NAMED); i++) {
        g_autofree char *assignment = document_assumed_assignment(marks->reader->document, places->pdata[i]);
        g_string_append_printf(list, "%s%.300s", i > 0 ? ", " : "", assignment);
    }
    if (places->len > MOST_MARKS_NAMED)
        g_string_append_printf(list, " and %u more", places->len - MOST_MARKS_NAMED);
    if (places->len > 0)
        node_warn_as(marks, WARNING_ASSUMED, "%s; give your own with --set KEY=VALUE", list->str);
}
