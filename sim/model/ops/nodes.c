#include "model/ops/nodes.h"

#include "model/broker/controller.h"
#include "model/ops/pod.h"

static TraceCause cause_of_event(const EventSpec *event)
{
    return event->kind == EVENT_SPOT_NOTICE ? CAUSE_SPOT_NOTICE
           : event->kind == EVENT_ZONE_LOSS ? CAUSE_ZONE_LOST
                                            : CAUSE_NODE_LOST;
}

static bool returns_before_eviction(const EventSpec *event)
{
    return event->outage.down < event->outage.evicted_after;
}

void nodes_announce(const Workload *workload, const EventSpec *event, int pods)
{
    const MachineOutage *outage = &event->outage;
    workload_trace(workload,
                   (TraceEvent){.kind = TRACE_DISRUPTION,
                                .cause = cause_of_event(event),
                                .pods = pods,
                                .length = event->kind == EVENT_SPOT_NOTICE ? outage->notice : outage->down,
                                .timeout = event->kind == EVENT_SPOT_NOTICE || returns_before_eviction(event)
                                               ? NEVER
                                               : outage->evicted_after});
}

static void drain(Pod *pod, const EventSpec *event)
{
    Engine *engine = process_engine(pod->process);
    if (pod_is_live(pod))
        pod_evict(pod, event->times, CAUSE_SPOT_NOTICE);
    if (pod->phase == POD_TERMINATING)
        timer_set_by(engine, &pod->timer, engine->now + event->outage.notice);
}

void nodes_take_pod(Pod *pod, const EventSpec *event)
{
    Process *process = pod->process;
    const World *world = process->fleet->world;
    if (event->kind == EVENT_SPOT_NOTICE) {
        drain(pod, event);
        return;
    }
    if (process_is_running(process))
        process_crash(process, cause_of_event(event));
    timer_cancel(world->engine, &process->restart);
    if (!pod_is_live(pod))
        return;
    if (returns_before_eviction(event))
        process_restart_after(process,
                              event->outage.down +
                                  distribution_draw(&event->times->startup,
                                                    world_key(world, process->spec->name, "node returns"),
                                                    (uint64_t)event->at));
    else if (event->outage.evicted_after != NEVER)
        pod_evict_after(pod, event->outage.evicted_after, event->times, cause_of_event(event));
}

static void start_taken_brokers(BrokerOutage *outage)
{
    for (int broker = 0; broker < outage->cluster->spec->brokers; broker++) {
        if (outage->taken[broker] && !outage->cluster->brokers[broker].up)
            cluster_start_broker(outage->cluster, broker);
        outage->taken[broker] = false;
    }
}

static void end_zone_loss(void *outage)
{
    start_taken_brokers(outage);
}

/* Each broker is stopped by a controlled shutdown. One that something else has taken down is passed over. */
static void roll_on(void *owner)
{
    BrokerOutage *outage = owner;
    Cluster *cluster = outage->cluster;
    Engine *engine = cluster->world->engine;
    if (outage->next > 0 && outage->taken[outage->next - 1]) {
        start_taken_brokers(outage);
        timer_set(engine, &outage->step, engine->now + outage->event->outage.gap);
        return;
    }
    while (outage->next < cluster->spec->brokers && !cluster->brokers[outage->next].up)
        outage->next++;
    if (outage->next == cluster->spec->brokers)
        return;
    outage->taken[outage->next] = true;
    cluster_stop_broker(cluster, outage->next++);
    timer_set(engine, &outage->step, engine->now + outage->event->outage.down);
}

void broker_outage_begin(BrokerOutage *outage, Cluster *cluster, const EventSpec *event)
{
    const int brokers = cluster->spec->brokers;
    const MachineOutage *terms = &event->outage;
    const bool is_roll = event->kind == EVENT_BROKER_ROLL;
    *outage = (BrokerOutage){.cluster = cluster, .event = event, .taken = g_new0(bool, (size_t)brokers)};
    timer_init(&outage->step, is_roll ? roll_on : end_zone_loss, outage, NULL);
    int count = is_roll ? brokers : 0;
    /* Fewer brokers than zones stand for a cluster whose layout the scenario does not give. */
    for (int broker = terms->zone; !is_roll && brokers >= terms->zones && broker < brokers;
         broker += terms->zones) {
        outage->taken[broker] = cluster->brokers[broker].up;
        count += outage->taken[broker];
    }
    world_trace_cluster(cluster->world, &(TraceEvent){.kind = TRACE_DISRUPTION,
                                                      .cause = is_roll ? CAUSE_BROKER_ROLL : CAUSE_ZONE_LOST,
                                                      .entry = TRACE_NOBODY,
                                                      .brokers = count,
                                                      .length = terms->down,
                                                      .timeout = NEVER});
    if (is_roll) {
        roll_on(outage);
        return;
    }
    for (int broker = 0; broker < brokers; broker++)
        if (outage->taken[broker])
            cluster_crash_broker(cluster, broker);
    if (terms->down != NEVER)
        timer_set(cluster->world->engine, &outage->step, world_now(cluster->world) + terms->down);
}
