#include "model/ops/pod.h"

static World *world_of(const Pod *pod)
{
    return pod->workload->fleet->world;
}

static bool phase_may_follow(PodPhase next, PodPhase previous)
{
    switch (next) {
    case POD_STARTING:
        return previous == POD_ABSENT;
    case POD_RUNNING: /* a running pod's process may be started again */
        return previous == POD_STARTING || previous == POD_RUNNING;
    case POD_TERMINATING:
        return previous == POD_RUNNING;
    case POD_ABSENT:
        return previous != POD_ABSENT;
    }
    return false;
}

static void set_phase(Pod *pod, PodPhase next)
{
    const Engine *engine = world_of(pod)->engine;
    SIM_ASSERT(engine, phase_may_follow(next, pod->phase));
    SIM_ASSERT(engine, process_is_running(pod->process) == (next == POD_RUNNING || next == POD_TERMINATING));
    pod->phase = next;
}

static void trace_threads(const Pod *pod, TraceKind kind, TraceCause cause)
{
    const ProcessSpec *spec = pod->process->spec;
    for (int consumer = spec->first_consumer; consumer < spec->first_consumer + spec->entry->threads;
         consumer++)
        world_trace(world_of(pod),
                    &(TraceEvent){.kind = kind,
                                  .group = scenario_group_of(world_of(pod)->scenario, pod->spec, consumer),
                                  .consumer = consumer,
                                  .cause = cause});
}

static void tell_workload(const Pod *pod)
{
    Workload *workload = pod->workload;
    if (workload->entry->has_changing_pods)
        timer_set_by(world_of(pod)->engine, &workload->reconcile, world_now(world_of(pod)));
}

/* `passes_from` is when the pod would first be found Ready, but for the delay before the first look. */
static void become_available(Pod *pod, Micros passes_from)
{
    Engine *engine = world_of(pod)->engine;
    const PodTimes *times = pod->times;
    pod->available_from = times != NULL
                              ? MAX(passes_from, pod->created_at + times->earliest_ready) + times->ready
                              : passes_from;
    if (pod->available_from > engine->now)
        timer_set(engine, &pod->availability, pod->available_from);
}

static void report_availability(void *owner)
{
    tell_workload(owner);
}

static void follow_process(void *owner)
{
    Pod *pod = owner;
    timer_cancel(world_of(pod)->engine, &pod->timer);
    if (process_is_running(pod->process)) {
        timer_cancel(world_of(pod)->engine, &pod->eviction);
        if (!pod_is_ready_while_starting(pod))
            become_available(pod, world_now(world_of(pod)));
        set_phase(pod, POD_RUNNING);
    } else if (pod->phase == POD_TERMINATING) {
        set_phase(pod, POD_ABSENT);
    }
    tell_workload(pod);
}

static void time_is_up(void *owner)
{
    Pod *pod = owner;
    if (pod->phase == POD_STARTING)
        process_start(pod->process, pod->spec);
    else
        process_crash(pod->process, CAUSE_KILLED);
}

void pod_evict(Pod *pod, const PodTimes *times, TraceCause cause)
{
    pod->workload->replacements[pod->process->spec->replica] = (Replacement){times, cause};
    pod_delete(pod, times, cause);
    tell_workload(pod);
}

static void evict_now(void *owner)
{
    Pod *pod = owner;
    pod_evict(pod, pod->owed.times, pod->owed.cause);
}

void pod_evict_after(Pod *pod, Micros delay, const PodTimes *times, TraceCause cause)
{
    pod->owed = (Replacement){times, cause};
    timer_set_by(world_of(pod)->engine, &pod->eviction, world_now(world_of(pod)) + delay);
}

void pod_init(Pod *pod, Workload *workload, Process *process)
{
    const bool exists = process->spec->replica < workload->size && !process->spec->is_spare;
    *pod = (Pod){.workload = workload,
                 .process = process,
                 .phase = exists ? POD_RUNNING : POD_ABSENT,
                 .spec = workload->spec};
    timer_init(&pod->timer, time_is_up, pod, NULL);
    timer_init(&pod->availability, report_availability, pod, NULL);
    timer_init(&pod->eviction, evict_now, pod, NULL);
    process->watcher = (ProcessWatcher){follow_process, pod};
}

/* A Deployment's pods have random names, so static members that are named after them sort at random too. */
static void name_pod(const Pod *pod, RandomKey key)
{
    World *world = world_of(pod);
    const EntrySpec *entry = pod->workload->entry;
    g_autofree char *name =
        g_strdup_printf("%s-%012" G_GINT64_MODIFIER "x", entry->name, (guint64)random_bits(key, 1) >> 16);
    if (!entry->is_statefulset)
        world->pod_names[pod->process->spec - world->scenario->processes] =
            g_string_chunk_insert(world->names, name);
}

static void create_pod(Pod *pod, const PodTimes *times, TraceCause cause)
{
    Workload *workload = pod->workload;
    const World *world = world_of(pod);
    const int replica = pod->process->spec->replica;
    const RandomKey key = random_bits(
        world_key(world, scenario_replica(world->scenario, workload->entry, replica)->name, "pods"),
        (uint64_t)workload->created[replica]++);
    set_phase(pod, POD_STARTING);
    pod->revision = workload->revision;
    pod->spec = workload->spec;
    pod->times = times;
    pod->created_at = world_now(world);
    if (times->lacks_probe)
        become_available(pod, pod->created_at);
    name_pod(pod, key);
    trace_threads(pod, TRACE_POD_CREATED, cause);
    timer_set(world->engine, &pod->timer, world_now(world) + distribution_draw(&times->startup, key, 0));
}

/* An event may have given the process another framework than its entry has. */
static Micros shutdown_timeout_of(const Pod *pod)
{
    const EntrySpec *entry = pod->workload->entry;
    const FrameworkSpec *framework = &pod->process->consumer_spec->framework;
    if (framework->has_usual_shutdown)
        return framework_facts(framework->kind)->shutdown_timeout;
    return entry->spec->framework.has_usual_shutdown ? NEVER : entry->shutdown_timeout;
}

void pod_stop_process(Pod *pod, Micros grace)
{
    Engine *engine = world_of(pod)->engine;
    SIM_ASSERT(engine, process_is_running(pod->process));
    const Micros patience = MIN(grace, shutdown_timeout_of(pod));
    if (patience != NEVER)
        timer_set_by(engine, &pod->timer, engine->now + patience);
    if (patience > 0)
        process_stop(pod->process);
}

void pod_delete(Pod *pod, const PodTimes *times, TraceCause cause)
{
    Engine *engine = world_of(pod)->engine;
    SIM_ASSERT(engine, pod_is_live(pod));
    timer_cancel(engine, &pod->availability);
    timer_cancel(engine, &pod->eviction);
    timer_cancel(engine, &pod->process->restart);
    trace_threads(pod, TRACE_POD_DELETED, cause);
    set_phase(pod, process_is_running(pod->process) ? POD_TERMINATING : POD_ABSENT);
    if (pod->phase == POD_TERMINATING)
        pod_stop_process(pod, times->grace);
    else
        timer_cancel(engine, &pod->timer);
}

bool pod_fill_replica(Workload *workload, int replica, const PodTimes *times, TraceCause cause)
{
    Pod *place = NULL;
    Replacement *replacement = &workload->replacements[replica];
    if (!workload->is_wanted[replica]) {
        *replacement = (Replacement){0};
        return false;
    }
    FOR_EACH_POD(pod, workload, replica, replica + 1) {
        if ((pod_is_live(pod) && !pod_is_outdated(pod)) ||
            (pod->phase != POD_ABSENT && !workload_allows_overlap(workload)))
            return false;
        if (pod->phase == POD_ABSENT && place == NULL)
            place = pod;
    }
    if (place == NULL)
        return false;
    const bool replaces = replacement->times != NULL && cause != CAUSE_DEPLOY;
    create_pod(place, replaces ? replacement->times : times, replaces ? replacement->cause : cause);
    *replacement = (Replacement){0};
    return true;
}

void pod_forget(Pod *pod)
{
    SIM_ASSERT(world_of(pod)->engine, pod->process->lives == 0);
    set_phase(pod, POD_ABSENT);
}
