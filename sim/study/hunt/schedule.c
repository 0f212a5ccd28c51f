#include "study/hunt/schedule.h"

#include "scenario/override/derive.h"

#include <string.h>

const char *const INJECTION_NAMES[INJECTION_COUNT + 1] = {
    "pause",       "stall",        "crash",          "restart", "join",
    "network_cut", "broker_crash", "broker_restart", "fail",    NULL};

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
    [INJECT_FAIL] = {EVENT_FAIL, EVENT_KIND_COUNT},
};

typedef struct FaultStep {
    Micros at;
    EventKind kind;
    const Fault *fault;
} FaultStep;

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
    g_assert(index >= 0 && index < schedule->count);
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

static int compare_steps(const void *a, const void *b)
{
    const Micros left = ((const FaultStep *)a)->at;
    const Micros right = ((const FaultStep *)b)->at;
    return (left > right) - (left < right);
}

static GArray *list_steps(const Schedule *schedule)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(FaultStep));
    for (const Fault *fault = schedule->faults; fault < schedule->faults + schedule->count; fault++) {
        const FaultStep both[] = {{fault->at, EVENTS[fault->kind].begins, fault},
                                  {fault->at + fault->length, EVENTS[fault->kind].heals, fault}};
        g_array_append_vals(steps, both, both[1].kind != EVENT_KIND_COUNT ? 2 : 1);
    }
    g_array_sort(steps, compare_steps);
    return steps;
}

static void add_event(Document *document, const FaultStep *step)
{
    const Fault *fault = step->fault;
    const Scope event = derive_add_event(document, step->at, step->kind, NULL);
    if (step->kind == EVENT_BROKER_START)
        return;
    if (fault_is_of_broker(fault))
        derive_set(document, event, "broker",
                   fault->broker == BROKER_COORDINATOR ? value_of_text("coordinator")
                                                       : value_of_number(fault->broker));
    if (fault->who != NULL)
        derive_set(document, event, fault_is_of_broker(fault) ? "group" : "who", value_of_text(fault->who));
    if (fault->kind != INJECT_JOIN && EVENTS[fault->kind].heals == EVENT_KIND_COUNT)
        derive_set(document, event, "for", value_of_duration(fault->length));
}

/* Which broker was the coordinator is not known here, so all that are down come back together. */
static void add_events(Document *document, const Schedule *schedule, Micros duration)
{
    g_autoptr(GArray) steps = list_steps(schedule);
    bool broker_down = false;
    derive_set(document, in_scenario(), "events", value_of_empty_list());
    for (guint i = 0; i < steps->len; i++) {
        const FaultStep *step = &g_array_index(steps, FaultStep, i);
        if (step->at < duration && (step->kind != EVENT_BROKER_START || broker_down))
            add_event(document, step);
        if (fault_is_of_broker(step->fault))
            broker_down = step->kind != EVENT_BROKER_START;
    }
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
    g_auto(GStrv) entries = document_names(document, SCOPE_ENTRY);
    for (char **entry = entries; *entry != NULL; entry++)
        if (document_entry_never_starts(document, *entry) && !joins(schedule, *entry))
            derive_remove(document, in_entry(*entry));
    derive_set(document, in_scenario(), "duration", value_of_duration(duration));
    derive_set(document, in_scenario(), "seed", value_of_number((double)schedule->seed));
    add_events(document, schedule, duration);
    return document;
}
