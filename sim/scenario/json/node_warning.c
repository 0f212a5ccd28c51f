#include "scenario/json/node_warning.h"

void node_warn_as(const Node *node, WarningKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    node_warn(node, "%s", text);
    const Scenario *scenario = node->reader->scenario;
    g_hash_table_insert(scenario->warning_kinds, scenario->warnings->pdata[scenario->warnings->len - 1],
                        GUINT_TO_POINTER(kind));
}
