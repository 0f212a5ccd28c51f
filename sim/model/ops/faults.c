#include "model/ops/faults.h"

struct FaultSource {
    Workload *workload;
    int replica;
    FaultKind kind;
    RandomStream gaps;
    RandomStream lengths;
    Timer notice;
    Timer time;
};

static void announce_fault(void *owner)
{
    const FaultSource *source = owner;
    FOR_EACH_POD(pod, source->workload, source->replica, source->replica + 1) {
        process_expect_fault(pod->process, source->time.due);
    }
}

static void schedule(FaultSource *source)
{
    Engine *engine = source->workload->fleet->world->engine;
    const Distribution gap = distribution_exponential(source->workload->entry->faults[source->kind].every);
    const Micros at = engine->now + distribution_next(&gap, &source->gaps);
    timer_set(engine, &source->notice, MAX(at - FAULT_NOTICE, engine->now));
    timer_set(engine, &source->time, at);
}

static void strike(void *owner)
{
    FaultSource *source = owner;
    const Pod *pod = workload_current_pod(source->workload, source->replica);
    const Micros length =
        distribution_next(&source->workload->entry->faults[source->kind].length, &source->lengths);
    schedule(source);
    if (pod == NULL || !process_is_running(pod->process))
        return;
    if (source->kind == FAULT_PAUSE) {
        process_pause(pod->process, length, CAUSE_NONE);
        return;
    }
    process_crash(pod->process, CAUSE_NONE);
    if (pod_is_live(pod))
        process_restart_after(pod->process, length);
}

FaultSource *faults_new(Workload *workload)
{
    static const char *const purposes[FAULT_KIND_COUNT] = {"random crashes", "random pauses"};
    const World *world = workload->fleet->world;
    const EntrySpec *entry = workload->entry;
    size_t kinds = 0;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        kinds += entry->faults[kind].every > 0;
    FaultSource *sources = g_new(FaultSource, kinds * (size_t)entry->replicas);
    FaultSource *source = sources;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT && sources != NULL; kind++) {
        for (int replica = 0; replica < entry->replicas && entry->faults[kind].every > 0;
             replica++, source++) {
            const RandomKey key =
                world_key(world, scenario_replica(world->scenario, entry, replica)->name, purposes[kind]);
            *source = (FaultSource){.workload = workload,
                                    .replica = replica,
                                    .kind = kind,
                                    .gaps = {.key = random_bits(key, 0)},
                                    .lengths = {.key = random_bits(key, 1)}};
            timer_init(&source->notice, announce_fault, source, NULL);
            timer_init(&source->time, strike, source, NULL);
            schedule(source);
        }
    }
    return sources;
}
