#include "study/hunt/schedule.h"

#include <string.h>

const char *const INJECTION_NAMES[INJECTION_COUNT + 1] = {
    "pause", "stall", "crash", "restart", "join", "network_cut", "broker_crash", "broker_restart", NULL};

/* A fault without a second event heals by its "for". */
static const struct {
    EventKind begins;
    EventKind heals;
} EVENTS[INJECTION_COUNT] = {
    [INJECT_PAUSE] = {EVENT_PAUSE, EVENT_KIND_COUNT},
    [INJECT_STALL] = {EVENT_STALL, EVENT_KIND_COUNT},
    [INJECT_CRASH] = {EVENT_CRASH, EVENT_START},
    [INJECT_RESTART] = {EVENT_STOP, EVENT_START},
    [INJECT_JOIN] = {EVENT_START, EVENT_KIND_COUNT},
    [INJECT_NETWORK_CUT] = {EVENT_NETWORK_CUT, EVENT_KIND_COUNT},
    [INJECT_BROKER_CRASH] = {EVENT_BROKER_CRASH, EVENT_BROKER_START},
    [INJECT_BROKER_RESTART] = {EVENT_BROKER_STOP, EVENT_BROKER_START},
};

typedef struct Step {
    Micros at;
    EventKind kind;
    const Fault *fault;
} Step;

void schedule_insert(Schedule *schedule, Fault fault)
{
    g_assert(schedule->count < LIMIT_FAULTS);
    int place = schedule->count++;
    for (; place > 0 && schedule->faults[place - 1].at > fault.at; place--)
        schedule->faults[place] = schedule->faults[place - 1];
    schedule->faults[place] = fault;
}

void schedule_remove(Schedule *schedule, int index)
{
    for (schedule->count--; index < schedule->count; index++)
        schedule->faults[index] = schedule->faults[index + 1];
}

Micros schedule_healed_at(const Schedule *schedule)
{
    Micros healed = 0;
    for (int i = 0; i < schedule->count; i++)
        healed = MAX(healed, schedule->faults[i].at + schedule->faults[i].length);
    return healed;
}

bool entry_json_never_starts(const cJSON *entry)
{
    return g_strcmp0(cJSON_GetStringValue(json_get(entry, "start")), "never") == 0;
}

static int compare_steps(const void *a, const void *b)
{
    const Micros left = ((const Step *)a)->at;
    const Micros right = ((const Step *)b)->at;
    return (left > right) - (left < right);
}

static GArray *list_steps(const Schedule *schedule)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (const Fault *fault = schedule->faults; fault < schedule->faults + schedule->count; fault++) {
        const Step both[] = {{fault->at, EVENTS[fault->kind].begins, fault},
                             {fault->at + fault->length, EVENTS[fault->kind].heals, fault}};
        g_array_append_vals(steps, both, both[1].kind != EVENT_KIND_COUNT ? 2 : 1);
    }
    g_array_sort(steps, compare_steps);
    return steps;
}

static void add_event(cJSON *events, const Step *step)
{
    const Fault *fault = step->fault;
    cJSON *event = json_add_event(events, step->at, step->kind, NULL);
    if (step->kind == EVENT_BROKER_START)
        return;
    if (fault_is_of_broker(fault))
        json_set(event, "broker",
                 fault->broker == BROKER_COORDINATOR ? cJSON_CreateString("coordinator")
                                                     : cJSON_CreateNumber(fault->broker));
    if (fault->who != NULL)
        cJSON_AddStringToObject(event, fault_is_of_broker(fault) ? "group" : "who", fault->who);
    if (fault->kind != INJECT_JOIN && EVENTS[fault->kind].heals == EVENT_KIND_COUNT)
        cJSON_AddStringToObject(event, "for", units_exact(fault->length).text);
}

/* Which broker was the coordinator is not known here, so all that are down come back together. */
static cJSON *events_json(const Schedule *schedule, Micros duration)
{
    g_autoptr(GArray) steps = list_steps(schedule);
    cJSON *events = cJSON_CreateArray();
    bool broker_down = false;
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (step->at < duration && (step->kind != EVENT_BROKER_START || broker_down))
            add_event(events, step);
        if (fault_is_of_broker(step->fault))
            broker_down = step->kind != EVENT_BROKER_START;
    }
    return events;
}

static bool joins(const Schedule *schedule, const char *entry)
{
    for (int i = 0; i < schedule->count; i++)
        if (schedule->faults[i].kind == INJECT_JOIN && strcmp(schedule->faults[i].who, entry) == 0)
            return true;
    return false;
}

Document *schedule_document(const Schedule *schedule, Micros duration)
{
    Document *document = document_copy(schedule->group);
    cJSON *entries = json_get(document->json, "consumers");
    for (cJSON *entry = entries->child, *next = NULL; entry != NULL; entry = next) {
        next = entry->next;
        if (entry_json_never_starts(entry) && !joins(schedule, entry->string))
            cJSON_Delete(cJSON_DetachItemViaPointer(entries, entry));
    }
    json_set(document->json, "duration", json_duration(duration));
    json_set(document->json, "seed", cJSON_CreateNumber((double)schedule->seed));
    json_set(document->json, "events", events_json(schedule, duration));
    return document;
}
