#include "study/caveats/missed_faults.h"

#include "engine/text_list.h"
#include "engine/units.h"
#include "scenario/in_force.h"
#include "study/caveats/missed_peaks.h"
#include "study/caveats/rare_work.h"

#include <string.h>

/* What one consumer holds. */
typedef struct HeldPartitions {
    int partitions;
    bool has_work; /* by its latest assignment, so that the gap of an eager rebalance does not count */
} HeldPartitions;

struct FaultWatch {
    const Scenario *scenario;
    HeldPartitions *held;             /* by consumer */
    bool (*struck)[FAULT_KIND_COUNT]; /* by entry: whether a random fault came after the warm-up */
    RareWork *rare;                   /* may be NULL */
    GPtrArray *texts;
};

static void add_copies(const GPtrArray *more, GPtrArray *texts)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(texts, g_strdup(more->pdata[i]));
}

/* How the trace reports a fault of one process; TRACE_KIND_COUNT for any other event. */
static TraceKind trace_of_fault(EventKind kind)
{
    switch (kind) {
    case EVENT_PAUSE:
        return TRACE_PAUSED;
    case EVENT_STALL:
        return TRACE_STALLED;
    case EVENT_SLOW:
        return TRACE_SLOWED;
    case EVENT_FAIL:
        return TRACE_FAILING;
    case EVENT_CRASH:
    case EVENT_NODE_LOSS:
        return TRACE_CRASHED;
    case EVENT_NETWORK_CUT:
        return TRACE_NETWORK_CUT;
    case EVENT_NETWORK_SLOW:
        return TRACE_NETWORK_SLOW;
    default:
        return TRACE_KIND_COUNT;
    }
}

/* A fault that lasts into the measured time is a way to write a standing condition. */
static bool is_over_in_warmup(const Scenario *scenario, const EventSpec *event)
{
    const bool is_fault = trace_of_fault(event->kind) != TRACE_KIND_COUNT ||
                          event->kind == EVENT_BROKER_CRASH || event_takes_nodes(event->kind);
    return is_fault && (double)event->at + event->length.mean_us < (double)scenario->warmup;
}

static bool is_started_again(const Scenario *scenario, const EventSpec *crash)
{
    for (const EventSpec *event = crash + 1; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_START && event->first_consumer <= crash->first_consumer &&
            crash->first_consumer < event->first_consumer + event->consumer_count)
            return true;
    return false;
}

/* The group notices a crash only when the session ends. */
static bool outlasts_run(const Scenario *scenario, const EventSpec *event)
{
    if (event->consumer_count == 0 ||
        (event->kind != EVENT_CRASH && event->kind != EVENT_NODE_LOSS && event->kind != EVENT_ZONE_LOSS))
        return false;
    const ConsumerSpec *spec = scenario_process_of(scenario, event->first_consumer)->entry->spec;
    return event->at + spec_session(scenario, spec) >= scenario->duration &&
           !is_started_again(scenario, event);
}

static bool adds_pods_too_late(const Scenario *scenario, const EventSpec *event)
{
    return event->kind == EVENT_SCALE &&
           event->count > scenario_process_of(scenario, event->first_consumer)->entry->count &&
           event->at + distribution_quantile(&event->times->startup, 0.5) >= scenario->duration;
}

/* A client that matches its own pattern sees a new topic only at its next refresh. */
static bool creates_topic_too_late(const Scenario *scenario, const EventSpec *event)
{
    for (int i = 0; i < scenario->entry_count && event->kind == EVENT_CREATE_TOPIC; i++) {
        const ConsumerSpec *spec = scenario->entries[i].spec;
        if (spec->pattern != NULL && !spec->pattern->is_matched_by_broker &&
            topic_set_has(&spec->topics, event->topic) &&
            event->at + spec_topic_refresh(spec) >= scenario->duration)
            return true;
    }
    return false;
}

void missed_faults_of_scenario(const Document *document, const Scenario *scenario, GPtrArray *texts)
{
    missed_peaks_tell(document, scenario, texts);
    g_autoptr(GPtrArray) skips = scenario_warnings_of(scenario, WARNING_SKIPPED);
    add_copies(skips, texts);
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (entry->start != NEVER && entry->start >= scenario->duration)
            g_ptr_array_add(texts,
                            g_strdup_printf("consumers/%s: the run ends before it starts", entry->name));
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (is_over_in_warmup(scenario, event))
            g_ptr_array_add(
                texts, g_strdup_printf("events/%d: the %s falls in the warm-up, which the metrics leave out",
                                       event->number, event_kind_name(event->kind)));
        else if (outlasts_run(scenario, event))
            g_ptr_array_add(texts,
                            g_strdup_printf("events/%d: the run ends before the session of the crashed "
                                            "process does, so not all of the harm is seen",
                                            event->number));
        else if (creates_topic_too_late(scenario, event))
            g_ptr_array_add(texts,
                            g_strdup_printf("events/%d: the run may end before the next refresh of the "
                                            "metadata finds the new topic",
                                            event->number));
        else if (adds_pods_too_late(scenario, event))
            g_ptr_array_add(
                texts,
                g_strdup_printf("events/%d: the run ends before the added pods have started", event->number));
    }
}

static bool is_fault_of_one_pod(const Scenario *scenario, const EventSpec *event)
{
    return trace_of_fault(event->kind) != TRACE_KIND_COUNT && event->consumer_count > 0 &&
           event->consumer_count <= scenario_process_of(scenario, event->first_consumer)->entry->threads;
}

FaultWatch *fault_watch_new(const Scenario *scenario)
{
    bool has_faults = false;
    for (int i = 0; i < scenario->event_count; i++)
        has_faults |= is_fault_of_one_pod(scenario, &scenario->events[i]);
    for (int i = 0; i < scenario->entry_count; i++)
        for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
            has_faults |= scenario->entries[i].faults[kind].every > 0;
    RareWork *rare = rare_work_new(scenario);
    if (!has_faults && rare == NULL)
        return NULL;
    FaultWatch *watch = g_new(FaultWatch, 1);
    *watch = (FaultWatch){scenario, g_new0(HeldPartitions, (size_t)scenario->consumer_count),
                          g_malloc0_n((size_t)scenario->entry_count, sizeof *watch->struck), rare,
                          g_ptr_array_new_with_free_func(g_free)};
    return watch;
}

void fault_watch_free(FaultWatch *watch)
{
    g_free(watch->held);
    g_free(watch->struck);
    g_clear_pointer(&watch->rare, rare_work_free);
    g_ptr_array_unref(watch->texts);
    g_free(watch);
}

void fault_watch_forget(void *context)
{
    FaultWatch *watch = context;
    memset(watch->held, 0, (size_t)watch->scenario->consumer_count * sizeof *watch->held);
    memset(watch->struck, 0, (size_t)watch->scenario->entry_count * sizeof *watch->struck);
    g_ptr_array_set_size(watch->texts, 0);
    g_clear_pointer(&watch->rare, rare_work_free);
    watch->rare = rare_work_new(watch->scenario);
}

/* The event that brought this fault about; NULL if it came by chance. */
static const EventSpec *find_event_behind(const Scenario *scenario, const TraceEvent *fault)
{
    const int consumer = scenario_consumer_in_first_process(scenario, fault->consumer);
    const int process = scenario->consumers[consumer].process;
    for (const EventSpec *event = scenario->events;
         event < scenario->events + scenario->event_count && event->at <= fault->at; event++)
        if (event->at == fault->at && trace_of_fault(event->kind) == fault->kind &&
            event->consumer_count > 0 && scenario->consumers[event->first_consumer].process <= process &&
            process <= scenario->consumers[event->first_consumer + event->consumer_count - 1].process)
            return event;
    return NULL;
}

/* A stall is one thread's, and every other fault befalls the whole process. */
static bool hits_work(const FaultWatch *watch, const TraceEvent *fault)
{
    const ProcessSpec *process = scenario_process_of(watch->scenario, fault->consumer);
    for (int i = process->first_consumer; i < process->first_consumer + process->entry->threads; i++)
        if (watch->held[i].has_work && (fault->kind != TRACE_STALLED || i == fault->consumer))
            return true;
    return false;
}

static void note_fault(FaultWatch *watch, const TraceEvent *fault)
{
    const Scenario *scenario = watch->scenario;
    const EventSpec *event = find_event_behind(scenario, fault);
    const EntrySpec *entry = scenario_process_of(scenario, fault->consumer)->entry;
    if (fault->at < scenario->warmup)
        return;
    if (event == NULL) {
        watch->struck[entry - scenario->entries][FAULT_CRASH] |= fault->kind == TRACE_CRASHED;
        watch->struck[entry - scenario->entries][FAULT_PAUSE] |= fault->kind == TRACE_PAUSED;
    } else if (is_fault_of_one_pod(scenario, event) && !hits_work(watch, fault)) {
        g_autofree char *text = g_strdup_printf("events/%d: the %s hit a consumer that had no partition",
                                                event->number, event_kind_name(event->kind));
        text_list_add_once(watch->texts, text);
    }
}

void fault_watch_event(void *context, const TraceEvent *event)
{
    FaultWatch *watch = context;
    if (watch->rare != NULL)
        rare_work_event(watch->rare, event, event->kind == TRACE_PAUSED && hits_work(watch, event));
    switch (event->kind) {
    case TRACE_STARTED:
        watch->held[event->consumer] = (HeldPartitions){0};
        break;
    case TRACE_ASSIGNED:
        watch->held[event->consumer].partitions += partition_list_count(event->partitions);
        watch->held[event->consumer].has_work = watch->held[event->consumer].partitions > 0;
        break;
    case TRACE_REVOKED:
    case TRACE_LOST:
        watch->held[event->consumer].partitions -=
            MIN(partition_list_count(event->partitions), watch->held[event->consumer].partitions);
        break;
    case TRACE_PAUSED:
    case TRACE_STALLED:
    case TRACE_SLOWED:
    case TRACE_FAILING:
    case TRACE_CRASHED:
    case TRACE_NETWORK_CUT:
    case TRACE_NETWORK_SLOW:
        if (event->cause == CAUSE_NONE)
            note_fault(watch, event);
        break;
    default:
        break;
    }
}

/* A deploy that the next one of its entry takes over from is played as written. */
static void add_deploys(const Scenario *scenario, const GArray *operations, GPtrArray *texts)
{
    g_autofree const Operation **last = g_new0(const Operation *, (size_t)scenario->entry_count);
    for (guint i = 0; i < operations->len; i++) {
        const Operation *operation = &g_array_index(operations, Operation, i);
        if (operation->is_deploy)
            last[operation->entry] = operation;
    }
    for (int i = 0; i < scenario->entry_count; i++) {
        if (last[i] == NULL || (last[i]->rolled_out != NEVER && operation_end(last[i]) >= scenario->warmup))
            continue;
        g_ptr_array_add(
            texts,
            g_strdup_printf(
                last[i]->rolled_out == NEVER
                    ? "consumers/%s: the run ends before the deploy at %s has replaced every pod; lengthen "
                      "\"duration\""
                    : "consumers/%s: the deploy at %s falls in the warm-up, which the metrics leave out",
                scenario->entries[i].name, units_readable(last[i]->began).text));
    }
}

static bool has_failed_for(const RunResult *result, TraceCause cause)
{
    for (guint i = 0; i < result->failures->len; i++)
        if (g_array_index(result->failures, FailureTotal, i).cause == cause)
            return true;
    return false;
}

static void add_missed_failures(const Scenario *scenario, const RunResult *result, GPtrArray *texts)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_FAIL && !is_over_in_warmup(scenario, event) &&
            !has_failed_for(result, event->dependency != NULL ? CAUSE_DEPENDENCY_FAILED : CAUSE_FAIL_EVENT))
            g_ptr_array_add(
                texts,
                g_strdup_printf("events/%d: no record was attempted while they were to fail", event->number));
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (entry->spec->failure_share > 0 && !has_failed_for(result, CAUSE_CHANCE))
            g_ptr_array_add(texts,
                            g_strdup_printf("consumers/%s/failure_share: no record failed in the measured "
                                            "time; a longer run would meet one",
                                            entry->name));
}

void missed_faults_of_run(const Scenario *scenario, const RunResult *result, const FaultWatch *watch,
                          GPtrArray *texts)
{
    for (guint i = 0; i < result->skipped_events->len; i++)
        g_ptr_array_add(texts, g_strdup(g_array_index(result->skipped_events, SkippedEvent, i).warning));
    add_deploys(scenario, result->operations, texts);
    add_missed_failures(scenario, result, texts);
    if (verdict_has(&result->verdict, VERDICT_UNFINISHED))
        g_ptr_array_add(texts, g_strdup("the run ends while partitions have no running owner, so not all of "
                                        "the harm is seen; lengthen \"duration\""));
    if (watch == NULL)
        return;
    if (watch->rare != NULL)
        rare_work_tell_missed(watch->rare, result, texts);
    add_copies(watch->texts, texts);
    for (int i = 0; i < watch->scenario->entry_count; i++) {
        const EntrySpec *entry = &watch->scenario->entries[i];
        for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
            if (entry->faults[kind].every > 0 && !watch->struck[i][kind])
                g_ptr_array_add(texts,
                                g_strdup_printf("consumers/%s/faults: no random %s came in the measured "
                                                "time; a longer run would meet one",
                                                entry->name, kind == FAULT_CRASH ? "crash" : "pause"));
    }
}
