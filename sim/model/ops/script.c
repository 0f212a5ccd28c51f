#include "model/ops/script.h"

#include "model/broker/controller.h"
#include "model/broker/group.h"
#include "model/dependency.h"
#include "model/ops/nodes.h"
#include "model/ops/pod.h"
#include "model/ops/reconcile.h"

struct ScheduledEvent {
    Fleet *fleet;
    Workload *workload; /* of the consumers that it names */
    EventSpec event;
    Timer notice;
    Timer time;
    BrokerOutage brokers;
};

static void report_skipped(const ScheduledEvent *scheduled, int consumer, int broker, TraceCause cause)
{
    world_trace(scheduled->fleet->world, &(TraceEvent){.kind = TRACE_EVENT_SKIPPED,
                                                       .group = TRACE_NOBODY,
                                                       .consumer = consumer,
                                                       .broker = broker,
                                                       .event_number = scheduled->event.number,
                                                       .cause = cause});
}

static Micros draw_length(const ScheduledEvent *scheduled, const char *name)
{
    return distribution_draw(&scheduled->event.length,
                             world_key(scheduled->fleet->world, name, "event lengths"),
                             (uint64_t)scheduled->event.at);
}

static void act_on_pod(const ScheduledEvent *scheduled, Pod *pod, const char *replica_name)
{
    Process *process = pod->process;
    const EventSpec *event = &scheduled->event;
    const Micros length = draw_length(scheduled, replica_name);
    if (event->kind == EVENT_START)
        process_start(process, event->has_own_spec ? event->spec : pod->spec);
    else if (event->kind == EVENT_PAUSE)
        process_pause(process, length, CAUSE_NONE);
    else if (event->kind == EVENT_SLOW)
        process_slow(process, event->factor, length);
    else if (event->kind == EVENT_CRASH)
        process_crash(process, CAUSE_NONE);
    else if (event->kind == EVENT_STOP)
        pod_stop_process(pod, NEVER);
    else if (event->kind == EVENT_NETWORK_CUT)
        process_cut_network(process, length);
    else if (event->kind == EVENT_NETWORK_SLOW)
        process_slow_network(process, event->latency, length);
}

/* Returns a new array that says, by replica, whether the event's portion or its zone has it. Only replicas
 * that have a pod count. */
static bool *choose_replicas(const ScheduledEvent *scheduled)
{
    const Workload *workload = scheduled->workload;
    const EventSpec *event = &scheduled->event;
    bool *chosen = g_new(bool, (size_t)workload->entry->replicas);
    const bool takes_all = event->portion.amount == 0 && event->kind != EVENT_ZONE_LOSS;
    int pods = 0;
    for (int replica = 0; replica < workload->entry->replicas; replica++) {
        chosen[replica] =
            takes_all || (workload->is_wanted[replica] && workload_current_pod(workload, replica) != NULL);
        pods += chosen[replica];
    }
    const int wanted = pod_portion_of(event->portion, pods);
    for (int replica = 0, place = 0; replica < workload->entry->replicas; replica++) {
        if (!chosen[replica])
            continue;
        chosen[replica] = event->kind == EVENT_ZONE_LOSS ? place % event->outage.zones == event->outage.zone
                                                         : place < wanted;
        place++;
    }
    return chosen;
}

/* A stall befalls one thread, and any other event befalls the whole process. A consumer's name stands for
 * its replica's present pod, and an entry's name for the pods that the entry has. */
static void act_on_consumers(const ScheduledEvent *scheduled)
{
    const Scenario *scenario = scheduled->fleet->world->scenario;
    const EventSpec *event = &scheduled->event;
    g_autofree bool *chosen = choose_replicas(scheduled);
    bool found_any = false;
    for (int consumer = event->first_consumer; consumer < event->first_consumer + event->consumer_count;
         consumer++) {
        const ConsumerSlot *slot = &scenario->consumers[consumer];
        const ProcessSpec *replica = &scenario->processes[slot->process];
        Pod *pod = workload_current_pod(scheduled->workload, replica->replica);
        const bool runs = pod != NULL && process_is_running(pod->process);
        if (replica->is_spare || !chosen[replica->replica] ||
            (pod == NULL && event->consumer_count > replica->entry->threads) ||
            (event->kind != EVENT_STALL && slot->thread > 0 && consumer > event->first_consumer))
            continue;
        found_any = true;
        if (pod == NULL || runs == (event->kind == EVENT_START))
            report_skipped(scheduled, consumer, NO_BROKER,
                           runs          ? CAUSE_RUNNING
                           : pod == NULL ? CAUSE_NO_POD
                                         : CAUSE_NOT_RUNNING);
        else if (event->kind == EVENT_STALL)
            process_stall(pod->process, slot->thread, draw_length(scheduled, slot->name));
        else
            act_on_pod(scheduled, pod, replica->name);
    }
    if (!found_any)
        report_skipped(scheduled, event->first_consumer, NO_BROKER, CAUSE_NO_POD);
}

/* What makes records fail lies outside the process, so it also befalls a pod that starts in that time. */
static void fail_replicas(const ScheduledEvent *scheduled)
{
    const Scenario *scenario = scheduled->fleet->world->scenario;
    const EventSpec *event = &scheduled->event;
    const int first = scenario_process_of(scenario, event->first_consumer)->replica;
    const int last =
        scenario_process_of(scenario, event->first_consumer + event->consumer_count - 1)->replica;
    g_autofree bool *chosen = choose_replicas(scheduled);
    for (int replica = first; replica <= last; replica++) {
        if (!chosen[replica])
            continue;
        const char *name = scenario_replica(scenario, scheduled->workload->entry, replica)->name;
        FOR_EACH_POD(pod, scheduled->workload, replica, replica + 1) {
            process_fail(pod->process, draw_length(scheduled, name));
        }
    }
}

/* A pod whose process has never been started is on no node yet. */
static void take_nodes(const ScheduledEvent *scheduled)
{
    const Scenario *scenario = scheduled->fleet->world->scenario;
    const EventSpec *event = &scheduled->event;
    const int last =
        scenario_process_of(scenario, event->first_consumer + event->consumer_count - 1)->replica;
    g_autofree bool *chosen = choose_replicas(scheduled);
    g_autoptr(GPtrArray) pods = g_ptr_array_new();
    for (int replica = scenario_process_of(scenario, event->first_consumer)->replica; replica <= last;
         replica++) {
        Pod *pod = workload_current_pod(scheduled->workload, replica);
        if (chosen[replica] && pod != NULL && pod->process->lives > 0)
            g_ptr_array_add(pods, pod);
    }
    if (pods->len > 0)
        nodes_announce(scheduled->workload, event, (int)pods->len);
    else if (event->kind != EVENT_ZONE_LOSS)
        report_skipped(scheduled, event->first_consumer, NO_BROKER, CAUSE_NO_POD);
    for (guint i = 0; i < pods->len; i++)
        nodes_take_pod(pods->pdata[i], event);
}

/* An entry that has a time to start does not exist before it. */
static void act_on_workload(const ScheduledEvent *scheduled)
{
    const EventSpec *event = &scheduled->event;
    const Micros start = scheduled->workload->entry->start;
    if (start != NEVER && event->at < start)
        report_skipped(scheduled, event->first_consumer, NO_BROKER, CAUSE_NO_POD);
    else if (event->kind == EVENT_DEPLOY)
        workload_deploy(scheduled->workload, event);
    else
        workload_scale(scheduled->workload, event->count, event->times, -1);
}

static void start_brokers_that_are_down(const ScheduledEvent *scheduled)
{
    Cluster *cluster = scheduled->fleet->cluster;
    int started = 0;
    for (int broker = 0; broker < cluster->spec->brokers; broker++) {
        if (!cluster->brokers[broker].up) {
            cluster_start_broker(cluster, broker);
            started++;
        }
    }
    if (started == 0)
        report_skipped(scheduled, TRACE_NOBODY, NO_BROKER, CAUSE_RUNNING);
}

/* To start "the coordinator" is to start the broker that the group was first on. */
static int chosen_broker(const ScheduledEvent *scheduled)
{
    const Cluster *cluster = scheduled->fleet->cluster;
    const Group *group = &cluster->groups[scheduled->event.group];
    if (scheduled->event.broker != BROKER_COORDINATOR)
        return scheduled->event.broker;
    return scheduled->event.kind == EVENT_BROKER_START
               ? (int)(group->offsets_partition % cluster->spec->brokers)
               : group_coordinator(group);
}

static void act_on_broker(const ScheduledEvent *scheduled)
{
    Cluster *cluster = scheduled->fleet->cluster;
    const EventKind kind = scheduled->event.kind;
    const int broker = chosen_broker(scheduled);
    const bool up = broker >= 0 && cluster->brokers[broker].up;
    if (broker == BROKER_ALL_DOWN)
        start_brokers_that_are_down(scheduled);
    else if (up == (kind == EVENT_BROKER_START))
        report_skipped(scheduled, TRACE_NOBODY, broker, up ? CAUSE_RUNNING : CAUSE_NOT_RUNNING);
    else if (kind == EVENT_BROKER_START)
        cluster_start_broker(cluster, broker);
    else if (kind == EVENT_BROKER_STOP)
        cluster_stop_broker(cluster, broker);
    else
        cluster_crash_broker(cluster, broker);
}

static void report_creation(const World *world, int topic)
{
    const int size = traffic_partitions_at(&world->scenario->topics[topic].traffic, world_now(world));
    world_trace_cluster(world,
                        &(TraceEvent){.kind = TRACE_TOPIC_CREATED, .topic = topic, .topic_size = size});
}

static void elect_on_request(const Fleet *fleet)
{
    world_trace_cluster(fleet->world, &(TraceEvent){.kind = TRACE_DISRUPTION,
                                                    .cause = CAUSE_ELECTION,
                                                    .entry = TRACE_NOBODY,
                                                    .length = NEVER,
                                                    .timeout = NEVER});
    cluster_elect_preferred_leaders(fleet->cluster);
}

static void act(void *owner)
{
    ScheduledEvent *scheduled = owner;
    const EventSpec *event = &scheduled->event;
    if (event->dependency != NULL)
        dependency_announce(scheduled->fleet->world, event);
    else if (event->kind == EVENT_DEPLOY || event->kind == EVENT_SCALE)
        act_on_workload(scheduled);
    else if (event->kind == EVENT_FAIL)
        fail_replicas(scheduled);
    else if (event_takes_nodes(event->kind) && event->consumer_count > 0)
        take_nodes(scheduled);
    else if (event->kind == EVENT_ZONE_LOSS || event->kind == EVENT_BROKER_ROLL)
        broker_outage_begin(&scheduled->brokers, scheduled->fleet->cluster, event);
    else if (event->consumer_count > 0)
        act_on_consumers(scheduled);
    else if (event->kind == EVENT_ADD_PARTITIONS)
        world_trace_cluster(scheduled->fleet->world, &(TraceEvent){.kind = TRACE_PARTITIONS_ADDED,
                                                                   .topic = event->topic,
                                                                   .topic_size = event->partitions});
    else if (event->kind == EVENT_CREATE_TOPIC)
        report_creation(scheduled->fleet->world, event->topic);
    else if (event->kind == EVENT_ELECT_LEADERS)
        elect_on_request(scheduled->fleet);
    else
        act_on_broker(scheduled);
}

/* Processes hear of an event FAULT_NOTICE ahead, so that a skip can end in time. */
static void give_notice(void *owner)
{
    const ScheduledEvent *scheduled = owner;
    const Scenario *scenario = scheduled->fleet->world->scenario;
    for (int i = 0; i < scheduled->event.consumer_count; i++) {
        const int replica = scenario_process_of(scenario, scheduled->event.first_consumer + i)->replica;
        FOR_EACH_POD(pod, scheduled->workload, replica, replica + 1) {
            process_expect_fault(pod->process, scheduled->event.at);
        }
    }
}

static void schedule_event(ScheduledEvent *scheduled, const Script *script, EventSpec event)
{
    Fleet *fleet = script->fleet;
    const Scenario *scenario = fleet->world->scenario;
    const EntrySpec *entry = scenario_process_of(scenario, event.first_consumer)->entry;
    *scheduled = (ScheduledEvent){
        .fleet = fleet, .workload = &script->services[entry - scenario->entries].workload, .event = event};
    timer_init(&scheduled->notice, give_notice, scheduled, NULL);
    timer_init(&scheduled->time, act, scheduled, NULL);
    if (event.kind != EVENT_START)
        timer_set(fleet->world->engine, &scheduled->notice, MAX(event.at - FAULT_NOTICE, 0));
    timer_set(fleet->world->engine, &scheduled->time, event.at);
}

void script_init(Script *script, Fleet *fleet)
{
    const Scenario *scenario = fleet->world->scenario;
    *script = (Script){fleet, g_new(Service, (size_t)scenario->entry_count),
                       g_new(ScheduledEvent, (size_t)(scenario->entry_count + scenario->event_count))};
    for (int entry = 0; entry < scenario->entry_count; entry++) {
        Service *service = &script->services[entry];
        workload_init(&service->workload, fleet, &scenario->entries[entry]);
        autoscaler_init(&service->autoscaler, &service->workload);
        service->faults = faults_new(&service->workload);
    }
    ScheduledEvent *scheduled = script->events;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        schedule_event(scheduled++, script,
                       (EventSpec){.number = -1,
                                   .kind = EVENT_START,
                                   .at = entry->start,
                                   .first_consumer = entry->first_consumer,
                                   .consumer_count = entry->consumer_count});
    for (int i = 0; i < scenario->event_count; i++)
        schedule_event(scheduled++, script, scenario->events[i]);
}

void script_clear(Script *script)
{
    for (int entry = 0; entry < script->fleet->world->scenario->entry_count; entry++) {
        g_free(script->services[entry].faults);
        autoscaler_clear(&script->services[entry].autoscaler);
        workload_clear(&script->services[entry].workload);
    }
    const Scenario *scenario = script->fleet->world->scenario;
    for (int i = 0; i < scenario->entry_count + scenario->event_count; i++)
        g_free(script->events[i].brokers.taken);
    g_free(script->services);
    g_free(script->events);
}
