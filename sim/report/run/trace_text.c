#include "report/run/trace_text.h"

#include "observe/saved/event_line.h"
#include "report/page/prose.h"

/* Most names speak for themselves, and are shown without their key. */
static void append_field(GString *line, const cJSON *field)
{
    if (cJSON_IsString(field) &&
        !g_strv_contains((const char *const[]){"leader", "topic", NULL}, field->string))
        g_string_append_printf(line, " %s", field->valuestring);
    else if (cJSON_IsString(field))
        g_string_append_printf(line, " %s=%s", field->string, field->valuestring);
    else if (cJSON_IsNumber(field))
        g_string_append_printf(line, " %s=%.15g", field->string, field->valuedouble);
    for (const cJSON *item = field->child; item != NULL; item = item->next) {
        if (cJSON_IsString(item))
            g_string_append_printf(line, " %s", item->valuestring);
        else
            g_string_append_printf(line, " %s@%.15g", item->string, item->valuedouble);
    }
}

char *trace_as_text(const Lineup *lineup, const TraceEvent *event)
{
    const bool by_coordinator = saved_event_is_coordinators(event);
    const char *consumer = event->consumer != TRACE_NOBODY ? lineup->consumers[event->consumer].name : NULL;
    GString *line = g_string_new("");
    g_string_printf(line, "%s %s", prose_instant(lineup, event->at).text,
                    by_coordinator     ? "coordinator"
                    : consumer != NULL ? consumer
                                       : "cluster");
    if (by_coordinator && lineup->group_count > 1)
        g_string_append_printf(line, " of %s", lineup->groups[event->group].name);
    g_string_append_printf(line, ": %s", trace_kind_name(event->kind));
    if (by_coordinator && consumer != NULL && event->kind != TRACE_GENERATION)
        g_string_append_printf(line, " %s", consumer);
    cJSON *fields = saved_event_gist(lineup, event);
    for (const cJSON *field = fields->child; field != NULL; field = field->next)
        append_field(line, field);
    cJSON_Delete(fields);
    return g_string_free(line, FALSE);
}
