#include "study/drills/setup.h"

#include <string.h>

#define FORMING MINUTE
#define LEAD_IN (10 * SECOND)

/* Pods that all took the same time would join in the same instant, and share one rebalance. */
#define QUICKEST_START (15 * SECOND)
#define SLOWEST_START (25 * SECOND)

const char *drill_name(DrillKind kind)
{
    static const char *const names[DRILL_KIND_COUNT] = {
        "deploy",          "crash",       "scale-down", "pause",  "backlog",    "coordinator",
        "slow-dependency", "restart",     "rest",       "growth", "busy-crash", "restart-and-failover",
        "pauses",          "slow-record", "slow-batch", "flood"};
    return names[kind];
}

void drill_clear(Drill *drill)
{
    g_clear_pointer(&drill->document, document_free);
    g_free(drill->description);
}

const EventSpec *drill_first_deploy(const Scenario *scenario, const EntrySpec *entry)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_DEPLOY && event->first_consumer == entry->first_consumer)
            return event;
    return NULL;
}

PodTimes drill_pod_times(const Scenario *scenario, const EntrySpec *entry)
{
    const EventSpec *deploy = drill_first_deploy(scenario, entry);
    return deploy != NULL ? *deploy->times
                          : (PodTimes){.startup = distribution_uniform(QUICKEST_START, SLOWEST_START),
                                       .grace = 30 * SECOND};
}

cJSON *drill_add_event(Setup *setup, EventKind kind, const char *who, Micros after)
{
    return json_add_event(setup->events, setup->at + after, kind, who);
}

static void copy_fields(cJSON *event, const Setup *setup, const EventSpec *from, const char *const *keys)
{
    const cJSON *written = cJSON_GetArrayItem(json_get(setup->original->json, "events"), from->number);
    for (; *keys != NULL; keys++)
        if (json_get(written, *keys) != NULL)
            json_set(event, *keys, cJSON_Duplicate(json_get(written, *keys), true));
}

/* How many times over a deploy waits for pods to start. Percentages round down, so it is never too few. */
static int deploy_waves(const Rollout *rollout, int pods)
{
    if (rollout->strategy != STRATEGY_ROLLING)
        return rollout->strategy == STRATEGY_RECREATE ? 1 : pods;
    const PodShare shares[] = {rollout->surge, rollout->unavailable};
    int at_once = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        at_once += shares[i].is_percent ? shares[i].amount * pods / 100 : shares[i].amount;
    return MIN(pods / MAX(at_once, 1) + 1, pods);
}

static void add_deploy(Setup *setup, const EntrySpec *entry)
{
    const EventSpec *own = drill_first_deploy(setup->scenario, entry);
    const PodTimes times = drill_pod_times(setup->scenario, entry);
    Rollout rollout = own != NULL ? own->rollout : (Rollout){STRATEGY_ROLLING, {25, true}, {25, true}};
    cJSON *event = drill_add_event(setup, EVENT_DEPLOY, entry->name, 0);
    if (own != NULL) {
        copy_fields(event, setup, own,
                    (const char *const[]){"strategy", "surge", "unavailable", "startup", "ready", "grace",
                                          "shutdown", "readiness_probe", "earliest_ready", "pod_management",
                                          NULL});
    } else {
        cJSON *startup = cJSON_AddObjectToObject(event, "startup");
        cJSON_AddStringToObject(startup, "distribution", "uniform");
        cJSON_AddStringToObject(startup, "min", units_exact(QUICKEST_START).text);
        cJSON_AddStringToObject(startup, "max", units_exact(SLOWEST_START).text);
        /* Two pods with one static id cannot run side by side. */
        const char *id = entry->spec->settings.instance_id;
        if (id != NULL && strstr(id, "{pod}") == NULL) {
            cJSON_AddStringToObject(event, "strategy", "statefulset");
            rollout.strategy = STRATEGY_STATEFULSET;
        }
    }
    const int waves = setup->options->may_go_one_by_one ? entry->count : deploy_waves(&rollout, entry->count);
    const Micros each = MAX(distribution_quantile(&times.startup, 0.9), times.earliest_ready) + times.ready +
                        MIN(times.grace, 10 * SECOND);
    setup->length = MAX(setup->length, MIN(each, DAY) * waves + times.grace);
}

static bool set_up_deploy(Setup *setup)
{
    const Scenario *scenario = setup->scenario;
    int assumed = 0;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++) {
        if (entry->start < scenario->duration) {
            add_deploy(setup, entry);
            assumed += drill_first_deploy(scenario, entry) == NULL;
        }
    }
    if (assumed > 0 && assumed < cJSON_GetArraySize(setup->events))
        g_string_printf(setup->description,
                        "Every pod is replaced, as in its entry's first deploy, or else by Kubernetes' "
                        "defaults and with a start-up of %s to %s (assumed).",
                        units_readable(QUICKEST_START).text, units_readable(SLOWEST_START).text);
    else if (assumed > 0)
        g_string_printf(
            setup->description,
            "Every pod is replaced, by Kubernetes' defaults and with a start-up of %s to %s (assumed; a "
            "deploy event in the scenario replaces that).",
            units_readable(QUICKEST_START).text, units_readable(SLOWEST_START).text);
    else
        g_string_assign(setup->description, "Every pod is replaced, as in the scenario's first deploy.");
    return cJSON_GetArraySize(setup->events) > 0;
}

/* The first of those with the most processes; NULL if none starts by itself. */
static const EntrySpec *largest_entry(const Scenario *scenario, int *processes)
{
    const EntrySpec *largest = NULL;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++) {
        if (entry->start >= scenario->duration)
            continue;
        *processes += entry->count;
        if (largest == NULL || entry->count > largest->count)
            largest = entry;
    }
    return largest;
}

const char *drill_victim(const Setup *setup)
{
    const EntrySpec *entry = largest_entry(setup->scenario, &(int){0});
    if (setup->options->victim != NULL)
        return setup->options->victim;
    g_assert(entry != NULL);
    return entry->count > 1 ? scenario_replica(setup->scenario, entry, 0)->name : entry->name;
}

static bool set_up_crash(Setup *setup)
{
    int processes = 0;
    const EntrySpec *entry = largest_entry(setup->scenario, &processes);
    if (entry == NULL)
        return false;
    const char *name = drill_victim(setup);
    setup->length = 2 * MINUTE;
    drill_add_event(setup, EVENT_CRASH, name, 0);
    drill_add_event(setup, EVENT_START, name, setup->length);
    g_string_printf(setup->description, "%s is killed, as when its machine fails, and is back %s later.",
                    name, units_readable(setup->length).text);
    if (processes > setup->scenario->group_partition_count)
        g_string_append(setup->description,
                        " There are more processes than partitions, so it may hold none.");
    return true;
}

static bool set_up_scale_down(Setup *setup)
{
    int processes = 0;
    const EntrySpec *entry = largest_entry(setup->scenario, &processes);
    if (processes < 2)
        return false;
    const int left = entry->count - MAX(entry->count / 4, 1);
    cJSON *event = drill_add_event(setup, EVENT_SCALE, entry->name, 0);
    cJSON_AddNumberToObject(event, "count", left);
    if (drill_first_deploy(setup->scenario, entry) != NULL)
        copy_fields(event, setup, drill_first_deploy(setup->scenario, entry),
                    (const char *const[]){"grace", "shutdown", NULL});
    g_string_printf(setup->description, "%s goes from %d to %d pods.", entry->name, entry->count, left);
    return true;
}

static Micros time_to_form(const Scenario *scenario)
{
    Micros formed = scenario->warmup;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (entry->start < scenario->duration)
            formed = MAX(formed, entry->start + FORMING);
    return formed;
}

static void calm_entries(cJSON *consumers, const Scenario *scenario)
{
    const EntrySpec *entry = scenario->entries;
    for (cJSON *json = consumers->child; json != NULL; json = json->next, entry++) {
        cJSON_DeleteItemFromObjectCaseSensitive(json, "autoscale");
        cJSON_DeleteItemFromObjectCaseSensitive(json, "faults");
        if (entry->start >= scenario->duration)
            json_set(json, "start", cJSON_CreateString("never"));
    }
}

Drill drill_make(const Document *document, const Scenario *scenario, DrillKind kind,
                 const DrillOptions *options)
{
    static bool (*const set_up[DRILL_PROTOCOLS_COUNT])(Setup *) = {set_up_deploy, set_up_crash,
                                                                   set_up_scale_down};
    Document *copy = document_copy(document);
    cJSON *json = copy->json;
    const Micros warmup = time_to_form(scenario);
    Setup setup = {
        document, scenario,           options,         json, cJSON_CreateArray(), warmup, warmup + LEAD_IN,
        0,        options->aftermath, g_string_new("")};
    const bool fits =
        kind < DRILL_PROTOCOLS_COUNT ? set_up[kind](&setup) : largest_entry(scenario, &(int){0}) != NULL;
    if (fits && kind >= DRILL_PROTOCOLS_COUNT)
        drill_set_up_strain(&setup, kind);
    json_set(json, "events", setup.events);
    json_set(json, "warmup", json_duration(setup.warmup));
    json_set(json, "duration", json_duration(setup.at + setup.length + setup.aftermath));
    cJSON_DeleteItemFromObjectCaseSensitive(json, "expect");
    calm_entries(json_get(json, "consumers"), scenario);
    if (!fits)
        g_clear_pointer(&copy, document_free);
    return (Drill){copy, g_string_free(setup.description, FALSE), setup.at};
}
