#include "observe/records/blame.h"

#include "observe/records/usual_wait.h"
#include "scenario/work_estimate.h"

#include <math.h>
#include <string.h>

/* From this load on, a queue is put down to whatever has raised the load. */
#define STRAINED_LOAD 0.8

/* Traffic is at a peak when it is this many times its mean over the run. */
#define PEAK_FACTOR 1.1

/* A cause with less of a debt is left out, so that a passing trifle gets none of a long outage's records. */
#define LEAST_DEBT_SHARE 0.05

enum {
    WAIT_PARTS = 4,        /* a debt explains a wait that is at most so many times as long */
    LOOKS_IN_DEADLINE = 4, /* at a consumer that is behind */
    MEANS_OF_RARE_RECORD = 10,
};

typedef struct Debt {
    int group;
    int holder; /* its last */
    bool is_held;
    BudgetCause unheld_for; /* BUDGET_REBALANCE stands for the cause of its group's rebalance */
    BudgetCause strain;     /* of its holder, when last looked at */
    float lost_us[BUDGET_CAUSE_COUNT];
    double total_us;
    Micros accrued_until;
    Micros charged_until; /* when it last lost time */
    Micros behind_until;  /* a record that arrives later finds no queue */
    double usual_us;      /* its latency while it has no debt */
} Debt;

/* What was found when a consumer was last looked at. */
typedef struct Pace {
    Micros looked_at;
    BudgetCause strain;
} Pace;

struct Blame {
    const Books *books;
    const Scenario *scenario;
    Troubles troubles;
    Debt *debts;
    Pace *paces;
};

static void clear_debt(Debt *debt)
{
    if (debt->total_us > 0)
        memset(debt->lost_us, 0, sizeof debt->lost_us);
    debt->total_us = 0;
}

static void charge(Debt *debt, BudgetCause cause, double lost_us, Micros until)
{
    if (lost_us <= 0)
        return;
    debt->lost_us[cause] += (float)lost_us;
    debt->total_us += lost_us;
    debt->charged_until = MAX(debt->charged_until, until);
    debt->behind_until = MAX(debt->behind_until, until);
}

static void open_debt(Blame *blame, int group, int number, const UsualWait *usual)
{
    const int partition = lineup_partition_of(blame->books->lineup, group, number);
    const TopicSpec *topic = scenario_topic_of(blame->scenario, partition);
    const bool comes_later = partition - topic->first_partition >= traffic_partitions_at(&topic->traffic, 0);
    Debt *debt = &blame->debts[number];
    *debt = (Debt){.group = group,
                   .holder = TRACE_NOBODY,
                   .unheld_for = comes_later ? BUDGET_TOPIC : BUDGET_STARTUP,
                   .usual_us = (double)usual->wait};
    charge(debt, BUDGET_STARTUP, (double)blame->books->logs[number]->backlog * usual->record_us, 0);
}

Blame *blame_new(const Books *books, const Scenario *scenario)
{
    Blame *blame = g_new(Blame, 1);
    *blame = (Blame){.books = books,
                     .scenario = scenario,
                     .debts = g_new(Debt, (size_t)scenario->group_partition_count),
                     .paces = g_new0(Pace, (size_t)scenario->consumer_count)};
    troubles_init(&blame->troubles, books, scenario);
    g_autofree UsualWait *usual = usual_waits_new(scenario);
    for (int group = 0; group < scenario->group_count; group++) {
        const int first = scenario->groups[group].first_group_partition;
        for (int number = first; number < first + scenario->groups[group].group_partition_count; number++)
            open_debt(blame, group, number, &usual[number]);
    }
    return blame;
}

void blame_free(Blame *blame)
{
    troubles_clear(&blame->troubles);
    g_free(blame->debts);
    g_free(blame->paces);
    g_free(blame);
}

static void charge_overlap(Debt *debt, const Hindrance *hindrance, Micros from, Micros until)
{
    until = MIN(until, hindrance->until);
    charge(debt, hindrance->cause, hindrance->weight * (double)(until - MAX(from, hindrance->from)), until);
}

/* NULL if the consumer calls none. */
static const Hindrance *dependency_hindrance(const Blame *blame, int consumer)
{
    const DependencySpec *dependency = blame->troubles.consumers[consumer].spec->dependency;
    return dependency != NULL ? &blame->troubles.dependencies[dependency->number] : NULL;
}

/* Charges the time up to `until` in which a record has been waiting, of which the oldest came at `arrival`.
 */
static void accrue(Blame *blame, Debt *debt, Micros arrival, Micros until)
{
    const Troubles *troubles = &blame->troubles;
    const Hindrance *rebalance = &troubles->groups[debt->group].rebalance;
    const Micros from = MAX(debt->accrued_until, arrival);
    debt->accrued_until = MAX(debt->accrued_until, until);
    if (from >= until)
        return;
    if (arrival > debt->behind_until)
        clear_debt(debt);
    if (!debt->is_held) {
        charge(debt, debt->unheld_for == BUDGET_REBALANCE ? rebalance->cause : debt->unheld_for,
               (double)(until - from), until);
        return;
    }
    for (HindranceSort sort = 0; sort < HELD_SORT_COUNT; sort++)
        charge_overlap(debt, &troubles->consumers[debt->holder].hindrances[sort], from, until);
    if (dependency_hindrance(blame, debt->holder) != NULL)
        charge_overlap(debt, dependency_hindrance(blame, debt->holder), from, until);
    charge_overlap(debt, &troubles->cluster, from, until);
    charge_overlap(debt, rebalance, from, until);
}

static void accrue_until(Blame *blame, int number, Micros now)
{
    const Books *books = blame->books;
    if (blame->debts[number].accrued_until < now)
        accrue(blame, &blame->debts[number],
               arrivals_time(books->logs[number],
                             MAX(offset_set_end(&books->done[number]), books->committed[number])),
               now);
}

static int number_held(const Blame *blame, const ConsumerHolding *holding, int place)
{
    return lineup_group_partition(blame->books->lineup, holding->group, holding->held->ids[place]);
}

/* A hindrance that is replaced must first be charged. Only the latest is kept of each sort. */
static void accrue_before(Blame *blame, const TraceEvent *event)
{
    const ConsumerHolding *holdings = blame->books->observer->ownership.consumers;
    const TraceKind kind = event->kind;
    if (kind == TRACE_STALLED || kind == TRACE_BUSY || kind == TRACE_SLOWED || kind == TRACE_NETWORK_CUT ||
        kind == TRACE_NETWORK_SLOW || kind == TRACE_FAILING || kind == TRACE_ATTEMPT_FAILED ||
        kind == TRACE_GIVEN_UP)
        for (int i = 0; i < holdings[event->consumer].held->count; i++)
            accrue_until(blame, number_held(blame, &holdings[event->consumer], i), event->at);
    if (kind == TRACE_BROKER_CRASHED || kind == TRACE_BROKER_STOPPED || kind == TRACE_DEPENDENCY_FAILING ||
        kind == TRACE_DEPENDENCY_SLOWED || kind == TRACE_LEADERS_MOVED)
        for (int number = 0; number < blame->scenario->group_partition_count; number++)
            accrue_until(blame, number, event->at);
}

void blame_event(Blame *blame, const TraceEvent *event)
{
    const Ownership *ownership = &blame->books->observer->ownership;
    accrue_before(blame, event);
    troubles_event(&blame->troubles, event);
    for (guint i = 0; i < ownership->changes->len && event->consumer != TRACE_NOBODY; i++) {
        const HolderChange *change = &g_array_index(ownership->changes, HolderChange, i);
        Debt *debt = &blame->debts[change->group_partition];
        accrue_until(blame, change->group_partition, event->at);
        debt->is_held = change->has_holder;
        if (change->has_holder)
            debt->holder = event->consumer;
        else
            debt->unheld_for = troubles_cause_of_release(&blame->troubles, event);
    }
    /* A partition may get a new holder while an expelled one still has it. */
    for (int i = 0; event->kind == TRACE_ASSIGNED && i < partition_list_count(event->partitions); i++) {
        const int number =
            lineup_group_partition(blame->books->lineup, event->group, event->partitions->ids[i]);
        accrue_until(blame, number, event->at);
        blame->debts[number].holder = event->consumer;
    }
}

/* The work that a consumer is expected to get in some time, and would get at the run's mean rates. */
typedef struct Inflow {
    double work_us;
    double at_mean_us;
} Inflow;

/* A record also costs its part of a full batch, and any commit that the consumer waits for after it. */
static double record_cost_us(const Scenario *scenario, const ConsumerSpec *spec, int topic)
{
    const double round_trip_us = 2 * (double)scenario->cluster.latency;
    const double per_batch_us = spec->batch_cost.mean_us + (spec->commit == COMMIT_SYNC ? round_trip_us : 0);
    return estimate_record_time_us(spec) * estimate_topic_factor(spec, topic) +
           (spec->workers > 0 ? 0 : per_batch_us / (double)spec->settings.max_poll_records) +
           (spec->commit == COMMIT_RECORD ? round_trip_us : 0);
}

static Inflow inflow_of(const Blame *blame, int consumer, Micros from, Micros until)
{
    const Scenario *scenario = blame->scenario;
    const ConsumerSpec *spec = blame->troubles.consumers[consumer].spec;
    const PartitionList *held = blame->books->observer->ownership.consumers[consumer].held;
    Inflow all = {0};
    Inflow busiest = {0};
    for (int i = 0; i < held->count; i++) {
        const TopicSpec *topic = scenario_topic_of(scenario, held->ids[i]);
        const Traffic *traffic = &topic->traffic;
        const int partition = held->ids[i] - topic->first_partition;
        const double each_us =
            traffic_share(traffic, partition, MAX(traffic_partitions_at(traffic, until), partition + 1)) *
            record_cost_us(scenario, spec, (int)(topic - scenario->topics));
        const Inflow own = {each_us * (traffic_mass(traffic, until) - traffic_mass(traffic, from)),
                            each_us * traffic_mass(traffic, scenario->duration) * (double)(until - from) /
                                (double)MAX(scenario->duration - traffic->created_at, 1)};
        all = (Inflow){all.work_us + own.work_us, all.at_mean_us + own.at_mean_us};
        busiest = own.work_us > busiest.work_us ? own : busiest;
    }
    return (Inflow){estimate_handler_rate(spec, all.work_us, busiest.work_us),
                    estimate_handler_rate(spec, all.at_mean_us, busiest.at_mean_us)};
}

static bool is_slowed(const Blame *blame, int consumer, Micros now, BudgetCause *cause)
{
    const Hindrance *own = blame->troubles.consumers[consumer].hindrances;
    const Hindrance *const all[] = {&own[HELD_SLOWED], &own[HELD_FAILING],
                                    dependency_hindrance(blame, consumer), &own[HELD_BY_NETWORK]};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (all[i] != NULL && all[i]->weight > 0 && all[i]->from <= now && now < all[i]->until) {
            *cause = all[i]->cause;
            return true;
        }
    }
    return false;
}

/* An autoscaler answers for a shortage of pods for as long as it could have more. */
static BudgetCause cause_of_strain(const Blame *blame, int consumer, double load, bool is_peak)
{
    const Observer *observer = blame->books->observer;
    const int number = blame->books->lineup->consumers[consumer].entry;
    const EntrySpec *entry = &blame->scenario->entries[number];
    const ConsumerHolding *holding = &observer->ownership.consumers[consumer];
    const BudgetCause shortage = troubles_cause_of_shortage(&blame->troubles, holding->group);
    if (load < STRAINED_LOAD)
        return BUDGET_QUEUEING;
    const ConsumerTroubles *own = &blame->troubles.consumers[consumer];
    if (own->is_deployed && estimate_record_time_us(own->spec) > estimate_record_time_us(entry->spec))
        return BUDGET_DEPLOY;
    /* More members would take nothing from a consumer that has a single partition. */
    if (holding->held->count > 1 && shortage != BUDGET_QUEUEING)
        return shortage;
    if (holding->held->count > 1 && entry->autoscale != NULL &&
        blame->troubles.entries[number].running < entry->replicas * entry->threads)
        return BUDGET_AUTOSCALER;
    if (is_peak)
        return BUDGET_TRAFFIC;
    return load >= 1 ? BUDGET_OVERLOAD : BUDGET_QUEUEING;
}

/* Sets the consumer's strain, and returns by how much the work that arrived in that time was too much. */
static double weigh_load(Blame *blame, int consumer, Micros from, Micros until)
{
    Pace *pace = &blame->paces[consumer];
    if (is_slowed(blame, consumer, until, &pace->strain))
        return 0;
    const Inflow inflow = inflow_of(blame, consumer, from, until);
    const double span_us = (double)MAX(until - from, 1);
    const bool is_peak = inflow.work_us > PEAK_FACTOR * inflow.at_mean_us;
    const ConsumerHistory *history = &blame->books->observer->causes.consumers[consumer];
    pace->strain = cause_of_strain(blame, consumer, inflow.work_us / span_us, is_peak);
    /* More time goes to the queue of a dependency than to anything else. */
    if (pace->strain == BUDGET_QUEUEING && history->last_delay_share > 0.5 &&
        history->last_delay_at > from - MINUTE)
        pace->strain = is_peak ? BUDGET_TRAFFIC : BUDGET_DEPENDENCY;
    return inflow.work_us - span_us;
}

static void pass_debt_on(const Debt *debt, Debt *other, Micros now)
{
    other->total_us = 0;
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++) {
        other->lost_us[cause] = MAX(other->lost_us[cause], debt->lost_us[cause]);
        other->total_us += (double)other->lost_us[cause];
    }
    other->behind_until = MAX(other->behind_until, now);
}

/* The consumer is behind with a record of the partition that has this debt. */
static void look_at_consumer(Blame *blame, int consumer, const Debt *debt, Micros arrival, Micros now)
{
    const Micros deadline = blame->scenario->deadline;
    const ConsumerHolding *holding = &blame->books->observer->ownership.consumers[consumer];
    Pace *pace = &blame->paces[consumer];
    if (now - pace->looked_at < deadline / LOOKS_IN_DEADLINE)
        return;
    const Micros from = MAX(pace->looked_at, arrival);
    const double excess_us = weigh_load(blame, consumer, from, now);
    pace->looked_at = now;
    for (int i = 0; i < holding->held->count; i++) {
        Debt *other = &blame->debts[number_held(blame, holding, i)];
        if (other->behind_until < from - deadline)
            clear_debt(other);
        if (other != debt && debt->total_us > 0)
            pass_debt_on(debt, other, now);
    }
    for (int i = 0; i < holding->held->count; i++)
        charge(&blame->debts[number_held(blame, holding, i)], pace->strain, excess_us, now);
}

/* The trace tells of a slow record only if it outlasts a heartbeat interval. One is always reported alone. */
static void note_if_slow(Blame *blame, const TraceRecords *records)
{
    ConsumerTroubles *own = &blame->troubles.consumers[records->consumer];
    const ConsumerSpec *spec = own->spec;
    if (records->range.end - records->range.first > 1 ||
        records->work_us < (double)blame->scenario->deadline / WAIT_PARTS)
        return;
    const double usual_us = scenario_work_of(blame->scenario, spec, records->partition)->ordinary.mean_us +
                            spec->batch_cost.mean_us;
    const bool may_be_slow =
        spec->work.slow_share > 0 || scenario_topic_of(blame->scenario, records->partition)->poison_count > 0;
    const Micros began = records->last_end - micros_round(records->work_us);
    if (may_be_slow && records->work_us > MEANS_OF_RARE_RECORD * usual_us &&
        own->hindrances[HELD_IN_WORK].until <= began && own->hindrances[HELD_FAILING].until <= began)
        own->hindrances[HELD_IN_WORK] = (Hindrance){BUDGET_SLOW, began, records->last_end, 1};
}

void blame_note_records(Blame *blame, const TraceRecords *records, int number, OffsetRange range)
{
    enum { LATENCIES_REMEMBERED = 32 };
    Debt *debt = &blame->debts[number];
    if (records->kind == RECORDS_SKIPPED) {
        clear_debt(debt);
        debt->accrued_until = MAX(debt->accrued_until, records->last_end);
        return;
    }
    note_if_slow(blame, records);
    const Micros arrival = arrivals_time(blame->books->logs[number], range.first);
    const Micros end = trace_records_end(records, range.end - 1);
    const double latency_us = (double)(trace_records_end(records, range.first) - arrival);
    const double half_deadline_us = (double)blame->scenario->deadline / 2;
    if (arrival > debt->behind_until ||
        (arrival > debt->charged_until && latency_us <= fmax(debt->usual_us, half_deadline_us)))
        clear_debt(debt);
    if ((double)(end - arrival) > half_deadline_us) {
        accrue(blame, debt, arrival, end);
        debt->behind_until = MAX(debt->behind_until, end);
        look_at_consumer(blame, records->consumer, debt, arrival, end);
        debt->strain = blame->paces[records->consumer].strain;
    }
    if (debt->total_us == 0)
        debt->usual_us += (latency_us - debt->usual_us) / LATENCIES_REMEMBERED;
}

CauseShares blame_record(const Blame *blame, int number, Micros latency)
{
    const Debt *debt = &blame->debts[number];
    if (debt->total_us < fmin((double)latency / WAIT_PARTS, (double)blame->scenario->deadline / 2))
        return cause_alone(debt->strain);
    /* Once an overload that goes on has put the partition a deadline behind, nothing else was needed. */
    if (debt->strain != BUDGET_QUEUEING &&
        (double)debt->lost_us[debt->strain] >= (double)blame->scenario->deadline &&
        (debt->strain == BUDGET_OVERLOAD || debt->strain == BUDGET_TRAFFIC))
        return cause_alone(debt->strain);
    CauseShares shares = {0};
    float total = 0;
    float most = 0;
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++)
        most = MAX(most, debt->lost_us[cause]);
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++) {
        shares.of[cause] = debt->lost_us[cause] >= (float)LEAST_DEBT_SHARE * most ? debt->lost_us[cause] : 0;
        total += shares.of[cause];
    }
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++)
        shares.of[cause] /= total;
    return shares;
}

BudgetCause blame_skipped(Blame *blame, const TraceRecords *records)
{
    Pace *pace = &blame->paces[records->consumer];
    if (records->follows_pause)
        return BUDGET_PAUSE;
    if (pace->looked_at < records->last_end)
        weigh_load(blame, records->consumer, MAX(records->last_end - SECOND, 0), records->last_end);
    pace->looked_at = records->last_end;
    return pace->strain;
}

CauseShares blame_waiting(Blame *blame, int number, Micros arrival)
{
    const Micros end = blame->scenario->duration;
    Debt *debt = &blame->debts[number];
    accrue(blame, debt, arrival, end);
    if (debt->is_held)
        debt->strain = blame->paces[debt->holder].strain;
    return blame_record(blame, number, end - arrival);
}
