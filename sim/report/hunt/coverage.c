#include "report/hunt/coverage.h"

#include "report/page/prose.h"

static const struct {
    const char *key;
    const char *label;
} PHASES[PHASE_COUNT] = {
    {"steady", "at rest"}, {"join", "in a join"}, {"sync", "before sync"}, {"failover", "in a failover"}};

static cJSON *counts_json(const int64_t *counts, int size, const char *(*name)(int))
{
    cJSON *json = cJSON_CreateObject();
    for (int i = 0; i < size; i++)
        if (counts[i] > 0)
            cJSON_AddNumberToObject(json, name(i), (double)counts[i]);
    return json;
}

static const char *cause_name(int cause)
{
    return trace_cause_name((TraceCause)cause);
}

static const char *exception_name(int error)
{
    return error_exception_name((KafkaError)error);
}

static const char *error_name(int error)
{
    return error_code_name((KafkaError)error);
}

cJSON *hunt_coverage_json(const Hunt *hunt)
{
    const Coverage *coverage = &hunt->coverage;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "most_faults", hunt->options.limits.most);
    cJSON_AddNumberToObject(json, "longest_fault_s", micros_to_seconds(hunt->options.limits.longest));
    cJSON_AddNumberToObject(json, "simulated_s", round(coverage->simulated_s));
    cJSON_AddNumberToObject(json, "discarded", (double)coverage->misfired);
    cJSON *faults = cJSON_AddObjectToObject(json, "faults");
    for (Injection kind = 0; kind < INJECTION_COUNT; kind++) {
        if (!hunt->options.limits.kinds[kind])
            continue;
        cJSON *row = cJSON_AddObjectToObject(faults, INJECTION_NAMES[kind]);
        for (Phase phase = 0; phase < PHASE_COUNT; phase++)
            cJSON_AddNumberToObject(row, PHASES[phase].key, (double)coverage->faults[kind][phase]);
        cJSON_AddNumberToObject(row, "near_timeout", (double)coverage->near_timeout[kind]);
    }
    cJSON_AddNumberToObject(json, "poll_timeouts", (double)coverage->poll_timeouts);
    cJSON_AddItemToObject(json, "removals", counts_json(coverage->causes, CAUSE_COUNT, cause_name));
    cJSON_AddItemToObject(json, "errors", counts_json(coverage->errors, ERROR_COUNT, error_name));
    cJSON_AddItemToObject(json, "fatal_errors", counts_json(coverage->fatal, ERROR_COUNT, exception_name));
    return json;
}

static void tell_counts(Page *page, const char *lead, cJSON *counts)
{
    g_autoptr(cJSON) owned = counts;
    g_autoptr(GString) list = g_string_new("");
    for (const cJSON *item = counts->child; item != NULL; item = item->next)
        g_string_append_printf(list, "%s%s %s", list->len > 0 ? ", " : "", item->string,
                               units_count(item->valuedouble).text);
    if (list->len > 0)
        page_say(page, "%s: %s.", lead, list->str);
}

static void tell_faults(Page *page, const Hunt *hunt)
{
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "fault");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        table_cell(table, "%s", PHASES[phase].label);
    table_cell(table, "of these, about a timeout long");
    for (Injection kind = 0; kind < INJECTION_COUNT; kind++) {
        if (!hunt->options.limits.kinds[kind])
            continue;
        table_row(table);
        table_cell(table, "%s", INJECTION_NAMES[kind]);
        for (Phase phase = 0; phase < PHASE_COUNT; phase++)
            table_cell(table, "%s", units_count((double)hunt->coverage.faults[kind][phase]).text);
        table_cell(table, "%s",
                   kind == INJECT_JOIN ? "-" : units_count((double)hunt->coverage.near_timeout[kind]).text);
    }
    page_table(page, table);
}

void hunt_tell_coverage(Page *page, const Hunt *hunt)
{
    const Coverage *coverage = &hunt->coverage;
    page_heading(page, "What was covered");
    page_say(page, "%s of up to %s, each up to %s long; %s of the group's time in all.",
             prose_count((double)coverage->schedules, "schedule").text,
             prose_count(hunt->options.limits.most, "fault").text,
             units_readable(hunt->options.limits.longest).text, prose_seconds(coverage->simulated_s).text);
    if (coverage->misfired > 0)
        page_say(page, "Not counted: %s in which an event found nothing to act on.",
                 prose_count((double)coverage->misfired, "schedule").text);
    tell_faults(page, hunt);
    cJSON *removals = counts_json(coverage->causes, CAUSE_COUNT, cause_name);
    if (coverage->poll_timeouts > 0)
        cJSON_AddNumberToObject(removals, "poll_timeout", (double)coverage->poll_timeouts);
    tell_counts(page, "Schedules in which a member lost its place", removals);
    tell_counts(page, "Schedules in which a client met an error",
                counts_json(coverage->errors, ERROR_COUNT, error_name));
}
