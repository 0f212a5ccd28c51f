#include "observe/records/troubles.h"

#include "scenario/work_estimate.h"

/* Clients have found the new leaders and the new coordinator this long after a change. */
#define CLUSTER_SETTLES (5 * SECOND)

/* A record is a slow one once it has taken this many times the mean. */
enum { MEANS_OF_SLOW_RECORD = 5 };

void troubles_init(Troubles *troubles, const Books *books, const Scenario *scenario)
{
    *troubles = (Troubles){.books = books,
                           .scenario = scenario,
                           .consumers = g_new(ConsumerTroubles, (size_t)scenario->consumer_count),
                           .groups = g_new(GroupTroubles, (size_t)scenario->group_count),
                           .entries = g_new0(EntryTroubles, (size_t)scenario->entry_count),
                           .dependencies = g_new0(Hindrance, (size_t)scenario->dependency_count),
                           .fewest_replicas = scenario->cluster.brokers,
                           .zone_lost_at = NEVER};
    for (int i = 0; i < scenario->consumer_count; i++)
        troubles->consumers[i] = (ConsumerTroubles){.motive = BUDGET_STARTUP,
                                                    .spec = scenario_process_of(scenario, i)->entry->spec};
    for (int i = 0; i < scenario->entry_count; i++)
        troubles->entries[i].spec = troubles->entries[i].stable_spec = scenario->entries[i].spec;
    for (int i = 0; i < scenario->group_count; i++)
        troubles->groups[i] = (GroupTroubles){.rebalance.cause = BUDGET_STARTUP, .last_gone = TRACE_NOBODY};
    for (int i = 0; i < scenario->topic_count; i++)
        if (scenario->topics[i].replicas > 0)
            troubles->fewest_replicas = MIN(troubles->fewest_replicas, scenario->topics[i].replicas);
}

void troubles_clear(Troubles *troubles)
{
    g_free(troubles->consumers);
    g_free(troubles->groups);
    g_free(troubles->entries);
    g_free(troubles->dependencies);
}

static Hindrance lasting(BudgetCause cause, const TraceEvent *event, double weight)
{
    return (Hindrance){cause, event->at, event->length != NEVER ? event->at + event->length : NEVER, weight};
}

static double share_lost_by(double factor)
{
    return factor > 1 ? 1 - 1 / factor : 0;
}

static EntryTroubles *entry_troubles_of(const Troubles *troubles, int consumer)
{
    return &troubles->entries[troubles->books->lineup->consumers[consumer].entry];
}

/* `otherwise` is for a cause that does not move pods. */
static BudgetCause motive_of(const Troubles *troubles, const TraceEvent *event, BudgetCause otherwise)
{
    switch (event->cause) {
    case CAUSE_DEPLOY:
        return BUDGET_DEPLOY;
    case CAUSE_SCALING:
        return entry_troubles_of(troubles, event->consumer)->scaling;
    case CAUSE_NODE_LOST:
        return BUDGET_NODE;
    case CAUSE_ZONE_LOST:
        return BUDGET_ZONE;
    case CAUSE_SPOT_NOTICE:
        return BUDGET_SPOT;
    default:
        return otherwise;
    }
}

/* The scenario's event of that kind that befalls the consumer at this moment, or NULL. */
static const EventSpec *find_event(Troubles *troubles, EventKind kind, Micros now, int consumer)
{
    const Scenario *scenario = troubles->scenario;
    const EventSpec *end = scenario->events + scenario->event_count;
    while (troubles->next_event < scenario->event_count && scenario->events[troubles->next_event].at < now)
        troubles->next_event++;
    for (const EventSpec *event = scenario->events + troubles->next_event; event < end && event->at == now;
         event++)
        if (event->kind == kind && consumer >= event->first_consumer &&
            consumer < event->first_consumer + event->consumer_count)
            return event;
    return NULL;
}

static void note_start(Troubles *troubles, const TraceEvent *event)
{
    ConsumerTroubles *own = &troubles->consumers[event->consumer];
    const EventSpec *start =
        find_event(troubles, EVENT_START, event->at,
                   scenario_consumer_in_first_process(troubles->scenario, event->consumer));
    entry_troubles_of(troubles, event->consumer)->running++;
    if (start == NULL)
        return;
    own->spec = start->spec;
    own->is_deployed &= !start->has_own_spec;
    if (own->motive == BUDGET_STARTUP && event->at > 0)
        own->motive = BUDGET_STOP;
}

static void note_end_of_process(Troubles *troubles, const TraceEvent *event)
{
    ConsumerTroubles *own = &troubles->consumers[event->consumer];
    Hindrance *work = &own->hindrances[HELD_IN_WORK];
    work->until = MIN(work->until, event->at);
    entry_troubles_of(troubles, event->consumer)->running--;
    troubles->groups[event->group].last_gone = event->consumer;
    troubles->groups[event->group].gone_for = own->motive;
}

static void note_life(Troubles *troubles, const TraceEvent *event)
{
    ConsumerTroubles *own = &troubles->consumers[event->consumer];
    switch (event->kind) {
    case TRACE_POD_CREATED:
    case TRACE_POD_DELETED:
        own->motive = motive_of(troubles, event, own->motive);
        own->is_deleted = event->kind == TRACE_POD_DELETED;
        if (own->is_deleted)
            break;
        own->spec = entry_troubles_of(troubles, event->consumer)->spec;
        own->is_deployed = own->spec != scenario_process_of(troubles->scenario, event->consumer)->entry->spec;
        break;
    case TRACE_STARTED:
        note_start(troubles, event);
        break;
    case TRACE_STOPPING:
        own->motive = own->is_deleted ? own->motive : BUDGET_STOP;
        break;
    case TRACE_FATAL:
        own->motive = event->error == ERROR_RECORD_FAILED ? BUDGET_FAILURE : BUDGET_CRASH;
        break;
    case TRACE_CRASHED:
        own->motive = event->cause == CAUSE_KILLED ? own->motive : motive_of(troubles, event, BUDGET_CRASH);
        note_end_of_process(troubles, event);
        break;
    case TRACE_CLOSED:
        /* A thread closes without a word of its own when another of its process has failed. */
        if (troubles->books->observer->causes.consumers[event->consumer].gone.kind == TRACE_STOPPING &&
            own->motive == BUDGET_STARTUP)
            own->motive = BUDGET_CRASH;
        note_end_of_process(troubles, event);
        break;
    default:
        break;
    }
}

static bool is_in_force(const Hindrance *hindrance, Micros time)
{
    return hindrance->weight > 0 && hindrance->from <= time && time < hindrance->until;
}

static void note_absence_from_poll(Troubles *troubles, const TraceEvent *event)
{
    Hindrance *work = &troubles->consumers[event->consumer].hindrances[HELD_IN_WORK];
    const ConsumerSpec *spec = troubles->consumers[event->consumer].spec;
    const bool is_explained =
        is_in_force(&troubles->consumers[event->consumer].hindrances[HELD_SLOWED], event->at) ||
        spec->dependency != NULL;
    if (event->cause == CAUSE_SLOW_RECORD && !is_explained && !is_in_force(work, event->at))
        *work = (Hindrance){BUDGET_SLOW,
                            event->at + micros_round(MEANS_OF_SLOW_RECORD * estimate_attempt_us(spec) *
                                                     estimate_slowest_factor(spec)),
                            NEVER, 1};
    else if (event->cause == CAUSE_CALLBACK)
        *work = (Hindrance){troubles->groups[event->group].rebalance.cause, event->since, NEVER, 1};
}

static void note_hindrance(Troubles *troubles, const TraceEvent *event)
{
    Hindrance *own = troubles->consumers[event->consumer].hindrances;
    switch (event->kind) {
    case TRACE_STALLED:
        own[HELD_IN_WORK] = lasting(BUDGET_SLOW, event, 1);
        break;
    case TRACE_BUSY:
        note_absence_from_poll(troubles, event);
        break;
    case TRACE_BUSY_ENDED:
        own[HELD_IN_WORK].until = own[HELD_IN_WORK].until == NEVER ? event->at : own[HELD_IN_WORK].until;
        break;
    case TRACE_SLOWED:
        own[HELD_SLOWED] = lasting(BUDGET_SLOW, event, share_lost_by(event->factor));
        break;
    case TRACE_NETWORK_CUT:
    case TRACE_NETWORK_SLOW:
        own[HELD_BY_NETWORK] = lasting(BUDGET_NETWORK, event, event->kind == TRACE_NETWORK_CUT ? 1 : 0.5);
        break;
    case TRACE_FAILING:
        own[HELD_FAILING] = lasting(BUDGET_FAILURE, event, 1);
        break;
    case TRACE_ATTEMPT_FAILED: {
        const ConsumerSpec *spec = troubles->consumers[event->consumer].spec;
        const Hindrance before = own[HELD_FAILING];
        own[HELD_FAILING] = lasting(troubles_cause_of_failure(event), event, 1);
        /* The attempt that is made again takes its time too. */
        own[HELD_FAILING].until =
            MAX(before.until,
                own[HELD_FAILING].until + micros_round(estimate_attempt_us(spec) * (double)event->records));
        break;
    }
    default:
        break;
    }
}

/* Why the consumer was expelled or left. */
static BudgetCause cause_of_departure(const Troubles *troubles, int consumer, Micros now)
{
    const Departure *departure = &troubles->books->observer->causes.consumers[consumer].departure;
    const ConsumerTroubles *own = &troubles->consumers[consumer];
    const Incident *root = &departure->root;
    if (incident_ends_process(root))
        return own->motive;
    if (root->known && root->kind == TRACE_PAUSED)
        return BUDGET_PAUSE;
    if (root->known && root->kind != TRACE_BUSY)
        return BUDGET_NETWORK;
    const Micros midway = root->known ? root->at + (MIN(departure->at, now) - root->at) / 2 : now;
    for (HindranceSort sort = HELD_SORT_COUNT; root->known && sort-- > 0;)
        if (is_in_force(&own->hindrances[sort], midway))
            return own->hindrances[sort].cause;
    if (root->known && root->delayed_share > 0.5)
        return BUDGET_DEPENDENCY;
    /* A session runs out some time after the coordinator was out of reach. */
    const bool follows_cluster = troubles->cluster.weight > 0 && troubles->cluster.until > now - MINUTE;
    return !root->known && follows_cluster ? troubles->cluster.cause : BUDGET_REBALANCE;
}

static BudgetCause cause_of_rebalance(const Troubles *troubles, const TraceEvent *event)
{
    const bool is_join = event->cause == CAUSE_JOINED || event->cause == CAUSE_REJOINED;
    if (event->cause == CAUSE_TOPIC_GREW || event->cause == CAUSE_PATTERN_MATCHED ||
        (is_join && event->reason == JOIN_METADATA_CHANGED))
        return BUDGET_TOPIC;
    if (event->cause == CAUSE_WRITE_FAILED || (is_join && event->reason == JOIN_LEADER_MOVED))
        return troubles->cluster.weight > 0 ? troubles->cluster.cause : BUDGET_BROKER;
    if (event->consumer == TRACE_NOBODY)
        return BUDGET_REBALANCE;
    if (event->cause == CAUSE_REPLACED || (event->cause == CAUSE_JOINED && event->reason == JOIN_SUBSCRIBED))
        return troubles->consumers[event->consumer].motive;
    const bool has_departed =
        troubles->books->observer->causes.consumers[event->consumer].departure.cause != CAUSE_NONE;
    const bool is_sequel = is_join && !has_departed && event->reason != JOIN_COORDINATOR_LOST &&
                           event->reason != JOIN_SESSION_LAPSED;
    return is_sequel ? troubles->groups[event->group].rebalance.cause
                     : cause_of_departure(troubles, event->consumer, event->at);
}

/* A partition that keeps its holder is only partly held up by a rebalance. */
static void note_rebalance(Troubles *troubles, const TraceEvent *event)
{
    GroupTroubles *group = &troubles->groups[event->group];
    if (event->kind == TRACE_REBALANCE_BEGAN) {
        group->rebalance = (Hindrance){cause_of_rebalance(troubles, event), event->at, NEVER, 0.5};
    } else if (event->kind == TRACE_STABLE || (event->kind == TRACE_GENERATION && event->members == 0)) {
        group->rebalance.until = MIN(group->rebalance.until, event->at);
    } else if (event->consumer != TRACE_NOBODY &&
               (event->kind == TRACE_POLL_TIMEOUT ||
                (event->kind == TRACE_MEMBER_REMOVED && event->cause != CAUSE_LEFT))) {
        /* A rebalance that is under way has been waiting for this member. */
        group->rebalance.cause = group->gone_for = cause_of_departure(troubles, event->consumer, event->at);
        group->last_gone = event->consumer;
    }
}

static void note_cluster_change(Troubles *troubles, const TraceEvent *event)
{
    Hindrance *cluster = &troubles->cluster;
    const bool goes_down = event->kind == TRACE_BROKER_CRASHED || event->kind == TRACE_BROKER_STOPPED;
    troubles->brokers_down += (int)goes_down - (int)(event->kind == TRACE_BROKER_STARTED);
    const BudgetCause cause = event->at == troubles->zone_lost_at ? BUDGET_ZONE
                              : goes_down                         ? BUDGET_BROKER
                                                                  : cluster->cause;
    /* The leaders of a broker that crashed move only when the controller has noticed. */
    const Micros noticed =
        event->kind == TRACE_BROKER_CRASHED ? troubles->scenario->cluster.settings.broker_session_timeout : 0;
    const Micros from = is_in_force(cluster, event->at) ? cluster->from : event->at;
    *cluster = (Hindrance){
        cause, from,
        troubles->brokers_down >= troubles->fewest_replicas ? NEVER : event->at + noticed + CLUSTER_SETTLES,
        1};
}

static void note_cluster_event(Troubles *troubles, const TraceEvent *event)
{
    switch (event->kind) {
    case TRACE_BROKER_CRASHED:
    case TRACE_BROKER_STOPPED:
    case TRACE_BROKER_STARTED:
    case TRACE_LEADERS_MOVED:
        note_cluster_change(troubles, event);
        break;
    case TRACE_DEPENDENCY_FAILING:
    case TRACE_DEPENDENCY_SLOWED:
        troubles->dependencies[event->dependency] =
            lasting(BUDGET_DEPENDENCY, event,
                    event->kind == TRACE_DEPENDENCY_FAILING ? 1 : share_lost_by(event->factor));
        break;
    case TRACE_SCALED:
        troubles->entries[event->entry].scaling = event->lag >= 0 ? BUDGET_AUTOSCALER : BUDGET_SCALING;
        break;
    case TRACE_DEPLOY_BEGAN: {
        EntryTroubles *entry = &troubles->entries[event->entry];
        const EventSpec *deploy = find_event(troubles, EVENT_DEPLOY, event->at,
                                             troubles->scenario->entries[event->entry].first_consumer);
        entry->spec = deploy != NULL ? deploy->spec : entry->spec;
        if (deploy != NULL && !deploy->rollout.rolls_back)
            entry->stable_spec = deploy->spec;
        break;
    }
    case TRACE_DISRUPTION:
        troubles->zone_lost_at = event->cause == CAUSE_ZONE_LOST ? event->at : troubles->zone_lost_at;
        if (event->cause == CAUSE_ROLLBACK)
            troubles->entries[event->entry].spec = troubles->entries[event->entry].stable_spec;
        break;
    default:
        break;
    }
}

void troubles_event(Troubles *troubles, const TraceEvent *event)
{
    if (event->group == TRACE_NOBODY) {
        note_cluster_event(troubles, event);
        return;
    }
    note_rebalance(troubles, event);
    if (event->consumer == TRACE_NOBODY)
        return;
    note_life(troubles, event);
    note_hindrance(troubles, event);
}

BudgetCause troubles_cause_of_release(const Troubles *troubles, const TraceEvent *event)
{
    const ConsumerHistory *history = &troubles->books->observer->causes.consumers[event->consumer];
    if (event->kind == TRACE_PAUSED)
        return BUDGET_PAUSE;
    if (event->kind == TRACE_CRASHED || event->kind == TRACE_CLOSED || history->ending.known)
        return troubles->consumers[event->consumer].motive;
    if (event->kind != TRACE_LOST)
        return BUDGET_REBALANCE;
    /* A client that is cut off gives its partitions up before the coordinator has done anything. */
    const Hindrance *network = &troubles->consumers[event->consumer].hindrances[HELD_BY_NETWORK];
    return is_in_force(network, event->at) ? BUDGET_NETWORK
                                           : cause_of_departure(troubles, event->consumer, event->at);
}

BudgetCause troubles_cause_of_shortage(const Troubles *troubles, int group)
{
    const Observer *observer = troubles->books->observer;
    const GroupTroubles *own = &troubles->groups[group];
    if (own->last_gone == TRACE_NOBODY)
        return BUDGET_QUEUEING;
    const int number = troubles->books->lineup->consumers[own->last_gone].entry;
    const EntrySpec *entry = &troubles->scenario->entries[number];
    const int pods = observer->operations.entries[number].pods;
    const bool is_expelled = observer->ownership.consumers[own->last_gone].running &&
                             observer->causes.consumers[own->last_gone].departure.cause != CAUSE_NONE;
    if (is_expelled || troubles->entries[number].running < pods * entry->threads)
        return own->gone_for;
    return pods < entry->count && troubles->entries[number].scaling == BUDGET_SCALING ? BUDGET_SCALING
                                                                                      : BUDGET_QUEUEING;
}
