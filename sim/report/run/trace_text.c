#include "report/run/trace_text.h"

#include "report/run/summary.h"

enum {
    HAS_CAUSE = 1 << 0,
    HAS_REASON = 1 << 1,
    HAS_API = 1 << 2,
    HAS_ERROR = 1 << 3,
    HAS_GENERATION = 1 << 4,
    HAS_BROKER = 1 << 5,
    HAS_LENGTH = 1 << 6,
    HAS_PARTITIONS = 1 << 7,
    BY_COORDINATOR = 1 << 8,
    HAS_ENTRY = 1 << 9,
};

static const struct {
    int fields;
    const char *count_name;
} KINDS[TRACE_KIND_COUNT] = {
    [TRACE_PAUSED] = {HAS_LENGTH | HAS_CAUSE, NULL},
    [TRACE_STALLED] = {HAS_LENGTH, NULL},
    [TRACE_SLOWED] = {HAS_LENGTH, NULL},
    [TRACE_NETWORK_CUT] = {HAS_LENGTH, NULL},
    [TRACE_NETWORK_SLOW] = {HAS_LENGTH, NULL},
    [TRACE_CRASHED] = {HAS_CAUSE, NULL},
    [TRACE_FATAL] = {HAS_ERROR, NULL},
    [TRACE_BUSY] = {HAS_CAUSE, "records"},
    [TRACE_BUSY_ENDED] = {HAS_LENGTH, NULL},
    [TRACE_JOINING] = {HAS_REASON, NULL},
    [TRACE_ASSIGNED] = {HAS_PARTITIONS, NULL},
    [TRACE_REVOKED] = {HAS_PARTITIONS, NULL},
    [TRACE_LOST] = {HAS_PARTITIONS, NULL},
    [TRACE_CLIENT_ERROR] = {HAS_API | HAS_ERROR, NULL},
    [TRACE_COMMIT_FAILED] = {HAS_ERROR, NULL},
    [TRACE_REBALANCE_BEGAN] = {BY_COORDINATOR | HAS_CAUSE, NULL},
    [TRACE_MEMBER_REMOVED] = {BY_COORDINATOR | HAS_CAUSE, NULL},
    [TRACE_MEMBER_REPLACED] = {BY_COORDINATOR, NULL},
    [TRACE_GENERATION] = {BY_COORDINATOR | HAS_GENERATION, "members"},
    [TRACE_SHARE] = {BY_COORDINATOR | HAS_GENERATION | HAS_PARTITIONS, NULL},
    [TRACE_STABLE] = {BY_COORDINATOR | HAS_GENERATION, NULL},
    [TRACE_COMMITTED] = {BY_COORDINATOR | HAS_CAUSE, NULL},
    [TRACE_GROUP_UNLOADED] = {BY_COORDINATOR | HAS_BROKER, NULL},
    [TRACE_GROUP_LOADED] = {BY_COORDINATOR | HAS_BROKER | HAS_GENERATION, "members"},
    [TRACE_BROKER_CRASHED] = {HAS_BROKER, NULL},
    [TRACE_BROKER_STOPPED] = {HAS_BROKER, NULL},
    [TRACE_BROKER_STARTED] = {HAS_BROKER, NULL},
    [TRACE_PARTITIONS_ADDED] = {0, "partitions"},
    [TRACE_EVENT_SKIPPED] = {HAS_CAUSE, "number"},
    [TRACE_DEPLOY_BEGAN] = {HAS_ENTRY, "pods"},
    [TRACE_DEPLOY_ENDED] = {HAS_ENTRY, NULL},
    [TRACE_SCALED] = {HAS_ENTRY, "pods"},
    [TRACE_POD_CREATED] = {HAS_CAUSE, NULL},
    [TRACE_POD_DELETED] = {HAS_CAUSE, NULL},
    [TRACE_AUTOSCALER_HELD] = {HAS_ENTRY | HAS_CAUSE, "pods"},
    [TRACE_REQUEST] = {HAS_API | HAS_BROKER | HAS_GENERATION, NULL},
    [TRACE_REPLY] = {HAS_API | HAS_BROKER | HAS_ERROR | HAS_GENERATION, NULL},
};

static void add_particulars(cJSON *json, const Scenario *scenario, const TraceEvent *event)
{
    if (event->kind == TRACE_GENERATION && event->count > 0) {
        if (event->leader != TRACE_NOBODY)
            cJSON_AddStringToObject(json, "leader", scenario->consumers[event->leader].name);
        cJSON_AddStringToObject(json, "assignor", assignor_class_name(event->assignor));
    } else if (event->kind == TRACE_STARTED) {
        cJSON_AddStringToObject(json, "client", release_name(event->release).text);
    } else if ((event->kind == TRACE_SCALED || event->kind == TRACE_AUTOSCALER_HELD) && event->lag >= 0) {
        cJSON_AddNumberToObject(json, "lag", (double)event->lag);
    } else if (event->kind == TRACE_NETWORK_SLOW) {
        cJSON_AddNumberToObject(json, "latency_s", micros_to_seconds(event->count));
    } else if (event->kind == TRACE_SLOWED) {
        cJSON_AddNumberToObject(json, "factor", event->factor);
    } else if (event->kind == TRACE_PARTITIONS_ADDED) {
        cJSON_AddStringToObject(json, "topic", scenario->topics[event->topic].name);
    } else if (event->kind == TRACE_REPLY && event->api == API_FETCH) {
        cJSON_AddNumberToObject(json, "records", (double)event->count);
    }
    cJSON *offsets = event->offset_count > 0 ? cJSON_AddObjectToObject(json, "offsets") : NULL;
    for (int i = 0; i < event->offset_count; i++) {
        g_autofree char *name = scenario_partition_name(scenario, event->offsets[i].partition);
        cJSON_AddNumberToObject(offsets, name, (double)event->offsets[i].offset);
    }
}

static void add_fields(cJSON *json, const Scenario *scenario, const TraceEvent *event)
{
    const int fields = KINDS[event->kind].fields;
    const bool is_thrown = event->kind == TRACE_FATAL || event->kind == TRACE_COMMIT_FAILED;
    if (fields & HAS_ENTRY)
        cJSON_AddStringToObject(json, "entry", scenario->entries[event->entry].name);
    if ((fields & HAS_API) && event->api != API_NONE)
        cJSON_AddStringToObject(json, "api", api_name(event->api));
    if (fields & HAS_ERROR)
        cJSON_AddStringToObject(json, "error",
                                is_thrown ? error_name_for(event->error, event->release)
                                          : error_code_name(event->error));
    if ((fields & HAS_CAUSE) && event->cause != CAUSE_NONE)
        cJSON_AddStringToObject(json, "cause", trace_cause_name(event->cause));
    if (fields & HAS_REASON)
        cJSON_AddStringToObject(json, "reason", join_reason_name(event->reason));
    if ((fields & HAS_GENERATION) && event->generation != NO_GENERATION)
        cJSON_AddNumberToObject(json, "generation", event->generation);
    if (fields & HAS_BROKER)
        cJSON_AddNumberToObject(json, "broker", event->broker);
    if (fields & HAS_LENGTH)
        cJSON_AddNumberToObject(json, "length_s", micros_to_seconds(event->length));
    if (KINDS[event->kind].count_name != NULL)
        cJSON_AddNumberToObject(json, KINDS[event->kind].count_name, (double)event->count);
    if (fields & HAS_PARTITIONS)
        cJSON_AddItemToObject(json, "partitions", json_partition_names(scenario, event->partitions));
    add_particulars(json, scenario, event);
}

char *trace_as_json(const Scenario *scenario, const TraceEvent *event)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "at_s", micros_to_seconds(event->at));
    cJSON_AddStringToObject(json, "event", trace_kind_name(event->kind));
    if (event->group != TRACE_NOBODY)
        cJSON_AddStringToObject(json, "group", scenario->groups[event->group].name);
    if (event->consumer != TRACE_NOBODY)
        cJSON_AddStringToObject(json, "consumer", scenario->consumers[event->consumer].name);
    add_fields(json, scenario, event);
    /* cJSON allocates with malloc, as GLib does. */
    return cJSON_PrintUnformatted(json);
}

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

char *trace_as_text(const Scenario *scenario, const TraceEvent *event)
{
    const bool by_coordinator = (KINDS[event->kind].fields & BY_COORDINATOR) != 0;
    const char *consumer = event->consumer != TRACE_NOBODY ? scenario->consumers[event->consumer].name : NULL;
    GString *line = g_string_new("");
    g_string_printf(line, "%.3f %s", micros_to_seconds(event->at),
                    by_coordinator     ? "coordinator"
                    : consumer != NULL ? consumer
                                       : "cluster");
    if (by_coordinator && scenario->group_count > 1)
        g_string_append_printf(line, " of %s", scenario->groups[event->group].name);
    g_string_append_printf(line, ": %s", trace_kind_name(event->kind));
    if (by_coordinator && consumer != NULL && event->kind != TRACE_GENERATION)
        g_string_append_printf(line, " %s", consumer);
    g_autoptr(cJSON) fields = cJSON_CreateObject();
    add_fields(fields, scenario, event);
    for (const cJSON *field = fields->child; field != NULL; field = field->next)
        append_field(line, field);
    return g_string_free(line, FALSE);
}
