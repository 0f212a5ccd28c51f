/* One pod, from its creation until its process has ended. */
#include "model/ops/workload.h"

static World *world_of(const Pod *pod)
{
    return pod->workload->fleet->world;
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

static void follow_process(void *owner)
{
    Pod *pod = owner;
    Engine *engine = world_of(pod)->engine;
    timer_cancel(engine, &pod->timer);
    if (process_is_running(pod->process)) {
        pod->available_from = engine->now + pod->ready_after;
        if (pod->ready_after > 0)
            timer_set(engine, &pod->timer, pod->available_from);
    } else if (pod->phase == POD_TERMINATING) {
        pod->phase = POD_ABSENT;
    }
    tell_workload(pod);
}

static void time_is_up(void *owner)
{
    Pod *pod = owner;
    if (pod->phase == POD_STARTING) {
        pod->phase = POD_RUNNING;
        process_start(pod->process, pod->spec);
    } else if (pod->phase == POD_TERMINATING) {
        process_crash(pod->process, CAUSE_KILLED);
    } else {
        tell_workload(pod);
    }
}

void pod_init(Pod *pod, Workload *workload, Process *process)
{
    const bool exists = process->spec->replica < workload->size && !process->spec->is_spare;
    *pod = (Pod){.workload = workload,
                 .process = process,
                 .phase = exists ? POD_RUNNING : POD_ABSENT,
                 .spec = workload->spec};
    timer_init(&pod->timer, time_is_up, pod, NULL);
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

void pod_create(Pod *pod, const PodTimes *times, TraceCause cause)
{
    Workload *workload = pod->workload;
    const World *world = world_of(pod);
    const int replica = pod->process->spec->replica;
    const RandomKey key = random_bits(
        world_key(world, scenario_replica(world->scenario, workload->entry, replica)->name, "pods"),
        (uint64_t)workload->created[replica]++);
    SIM_ASSERT(world->engine, pod->phase == POD_ABSENT);
    pod->phase = POD_STARTING;
    pod->revision = workload->revision;
    pod->spec = workload->spec;
    pod->ready_after = times->ready;
    name_pod(pod, key);
    trace_threads(pod, TRACE_POD_CREATED, cause);
    timer_set(world->engine, &pod->timer, world_now(world) + distribution_draw(&times->startup, key, 0));
}

void pod_delete(Pod *pod, const PodTimes *times, TraceCause cause)
{
    Engine *engine = world_of(pod)->engine;
    SIM_ASSERT(engine, pod_is_live(pod));
    timer_cancel(engine, &pod->timer);
    timer_cancel(engine, &pod->process->restart);
    trace_threads(pod, TRACE_POD_DELETED, cause);
    pod->phase = process_is_running(pod->process) ? POD_TERMINATING : POD_ABSENT;
    if (pod->phase == POD_ABSENT)
        return;
    timer_set(engine, &pod->timer, engine->now + times->grace);
    if (times->grace > 0)
        process_stop(pod->process);
}

bool pod_is_available(const Pod *pod)
{
    return pod->phase == POD_RUNNING && process_is_running(pod->process) &&
           world_now(world_of(pod)) >= pod->available_from;
}
