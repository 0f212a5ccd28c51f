/* What polls and fetches cost. Whether they can be skipped or summed is asked of the model's own rules, in
 * model/fast_forward/duty.h, so that the estimate sees every way of running that has to be played. */
#include "model/client/client.h"
#include "model/fast_forward/tails.h"
#include "run/cost.h"
#include "scenario/in_force.h"

#include <math.h>

#define PLAYED_AT_A_TURN (100 * MILLISECOND)
#define HEAVY_TAIL_PLAYED 1e-4 /* the top share of its draws, as a rule */
#define PLAYED_RECORDS "records, which cannot be fast-forwarded here"
#define EXACT_RECORDS "records, which --exact plays one by one"
#define QUEUED_RECORDS "polls that fill the workers' queue"

enum {
    STEPS_A_RETRY = 5,
    STEPS_AN_INTERRUPTION = 20,
    WAITS_AROUND_AN_INTERRUPTION = 6, /* usual waits, for which polls are played before and after it */
    RECORDS_SEARCHED_A_STEP = 10000,  /* for the rare draws of a long tail */
    BISECTIONS = 20,
};

/* Consumers that have alike shares of the traffic. */
typedef struct Peers {
    const Readers *readers;
    double count;
    double share; /* that each has of every topic's records */
    Duty duty;    /* at the run's mean rate */
} Peers;

static double run_seconds(const Scenario *scenario)
{
    return micros_to_seconds(scenario->duration);
}

static const TopicSpec *topic_of(const Readers *readers, int index)
{
    return &readers->scenario->topics[readers->spec->topics.topics[index]];
}

static Peers peers_of(const Readers *readers, double count, double share)
{
    const Scenario *scenario = readers->scenario;
    const ClientSettings *settings = &readers->spec->settings;
    Duty duty = {.scenario = scenario,
                 .spec = readers->spec,
                 .shape = readers->shape,
                 .slow_factor = 1,
                 .latency = scenario->cluster.latency,
                 .commit_write = scenario_commit_write(scenario)};
    for (int i = 0; i < readers->spec->topics.count; i++) {
        const TopicSpec *topic = topic_of(readers, i);
        const double rate = share * traffic_mass(&topic->traffic, scenario->duration) / run_seconds(scenario);
        const double partitions = fmax(1, share * traffic_most_partitions(&topic->traffic));
        const double fetch_bytes =
            fmin((double)settings->fetch_max_bytes, partitions * (double)settings->partition_fetch_bytes);
        duty.rate += rate;
        duty.partitions += partitions;
        /* Only a consumer with so large a share of the records can be the owner of the hottest partition. */
        const double hottest =
            traffic_is_weighted(&topic->traffic) ? traffic_greatest_share(&topic->traffic) : 0;
        duty.busiest_rate =
            fmax(duty.busiest_rate,
                 rate * fmax(1 / partitions, share >= hottest && share > 0 ? hottest / share : 0));
        duty.fetches += rate / fmax(1, fetch_bytes / (double)topic->record_bytes);
        duty.record_bytes = MAX(duty.record_bytes, topic->record_bytes);
    }
    return (Peers){readers, count, share, duty};
}

static Duty scaled(Duty duty, double factor)
{
    duty.rate *= factor;
    duty.busiest_rate *= factor;
    duty.fetches *= factor;
    return duty;
}

static bool may_skip(Duty duty)
{
    return duty_may_skip(&duty, &(Queueing){0});
}

/* The multiple of the mean rate up to which polls are skipped, looking no higher than `peak`. */
static double highest_skipped(const Duty *duty, double peak)
{
    double low = 0;
    if (may_skip(scaled(*duty, peak)))
        return INFINITY;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + peak) / 2;
        *(may_skip(scaled(*duty, middle)) ? &low : &peak) = middle;
    }
    return low;
}

/* Adds the part of a topic's traffic that comes too fast to be skipped, and the turns of its curve, each of
 * which may end a skip. */
static void add_topic(Cost *cost, const Peers *peers, const Traffic *traffic)
{
    const Scenario *scenario = peers->readers->scenario;
    const double seconds = run_seconds(scenario);
    const double mean = traffic_mass(traffic, scenario->duration) / seconds;
    if (peers->share * mean <= 0 || peers->duty.rate <= 0)
        return;
    const double consumers = peers->count * (peers->share * mean / peers->duty.rate);
    if (!traffic_varies(traffic)) {
        if (!may_skip(peers->duty))
            cost_add(cost, consumers * cost_of_playing(&peers->duty, seconds), PLAYED_RECORDS);
        return;
    }
    const RateCurve *curve = &traffic->curve;
    const CurvePiece *last = &curve->pieces[curve->count - 1];
    const double level = mean * highest_skipped(&peers->duty, curve_peak(curve) / mean);
    CurveExcess fast = curve_above(curve, fmin(level, curve_peak(curve)));
    if (last->rate > level && last->from < scenario->duration) {
        fast.length += scenario->duration - last->from;
        fast.mass += last->rate * micros_to_seconds(scenario->duration - last->from);
    }
    if (fast.length > 0) {
        const Duty duty = scaled(peers->duty, fast.mass / micros_to_seconds(fast.length) / mean);
        const double until_caught_up =
            fmax(micros_to_seconds(fast.length),
                 duty.rate * micros_to_seconds(fast.length) / cost_capacity(&duty));
        cost_add(cost, consumers * cost_of_playing(&duty, fmin(until_caught_up, seconds)), PLAYED_RECORDS);
    }
    const double turning = fmin(seconds, curve->count * micros_to_seconds(PLAYED_AT_A_TURN));
    cost_add(cost,
             STEPS_AN_INTERRUPTION * peers->count * curve->count +
                 consumers * cost_of_playing(&peers->duty, turning),
             "the turns of a traffic curve");
}

/* Something that holds a consumer up so often and so long ends its skip until it has caught up again. */
static void add_interruptions(Cost *cost, const Peers *peers, double times, double length_us,
                              const char *kind)
{
    const double seconds = run_seconds(peers->readers->scenario);
    Queueing queueing = {0};
    cost_add(cost, STEPS_AN_INTERRUPTION * peers->count * times, kind);
    if (peers->readers->plays_all || !duty_may_skip(&peers->duty, &queueing))
        return;
    const double each_us = (double)(WAITS_AROUND_AN_INTERRUPTION * queueing.usual_wait);
    const double backlog =
        peers->duty.rate * fmin(seconds, times * length_us / (double)SECOND / (1 - queueing.load));
    cost_add(cost,
             peers->count * (cost_of_playing(&peers->duty, fmin(seconds, times * each_us / (double)SECOND)) +
                             cost_of_backlog(&peers->duty, backlog)),
             kind);
}

static void add_disturbances(Cost *cost, const Peers *peers)
{
    const Scenario *scenario = peers->readers->scenario;
    const ConsumerSpec *spec = peers->readers->spec;
    const double records = fmin(peers->duty.rate, cost_capacity(&peers->duty)) * run_seconds(scenario);
    for (int kind = 0; kind < spec->gc_count; kind++) {
        const GcSpec *gc = &spec->gc[kind];
        add_interruptions(cost, peers, cost_times(scenario, gc->every.mean_us + gc->pause.mean_us),
                          gc->pause.mean_us, "GC pauses");
    }
    add_interruptions(cost, peers, records * spec->work.slow_share, spec->work.slow.mean_us, "slow records");
    add_interruptions(cost, peers, records * spec->failure_share, (double)retry_backoff(&spec->retry, 1),
                      "records that fail at random");
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        const FaultSpec *fault = &peers->readers->entry->faults[kind];
        if (fault->every > 0)
            add_interruptions(cost, peers, cost_times(scenario, (double)fault->every), fault->length.mean_us,
                              "random faults");
    }
}

/* The time in which so many brokers are down that some partition of theirs may have no leader. */
static Micros leaderless_time(const Readers *readers)
{
    const Scenario *scenario = readers->scenario;
    int64_t replicas = MIN(scenario->cluster.brokers, scenario->cluster.settings.offsets_replicas);
    for (int i = 0; i < readers->spec->topics.count; i++)
        replicas = MIN(replicas, topic_of(readers, i)->replicas);
    return readers->events->time_down[replicas];
}

/* While brokers are down a consumer keeps asking for leaders, and plays every poll of the partitions that
 * have one. */
static void add_outages(Cost *cost, const Peers *peers)
{
    const Scenario *scenario = peers->readers->scenario;
    const double share = (double)leaderless_time(peers->readers) / (double)scenario->duration;
    const double retries = cost_times(scenario, (double)peers->readers->spec->settings.retry_backoff);
    const double polls =
        scenario->cluster.brokers > 1 ? cost_of_playing(&peers->duty, run_seconds(scenario)) : 0;
    cost_add(cost, peers->count * share * (STEPS_A_RETRY * retries + polls), "polls while brokers are down");
}

/* Nothing is skipped on a slow network, nor by a consumer that is slowed too much. */
static void add_slow_spells(Cost *cost, const Peers *peers)
{
    const Readers *readers = peers->readers;
    const Scenario *scenario = readers->scenario;
    double steps = 0;
    double most = 0;
    for (const GSList *spell = readers->events->slow_spells[readers->entry - scenario->entries];
         spell != NULL; spell = spell->next) {
        const EventSpec *event = spell->data;
        Duty duty = peers->duty;
        if (event->kind == EVENT_SLOW)
            duty.slow_factor = event->factor;
        else
            duty.latency = event->latency;
        if (event->kind == EVENT_SLOW && may_skip(duty))
            continue;
        const double length_us = fmin(event->length.mean_us, (double)(scenario->duration - event->at));
        const double struck = peers->count * fmin(1, event->consumer_count / readers->count);
        steps += struck * cost_of_playing(&duty, fmax(length_us, 0) / (double)SECOND);
        most = fmax(most, peers->count * cost_of_playing(&duty, run_seconds(scenario)));
    }
    cost_add(cost, fmin(steps, most), "records that are played while a consumer or its network is slow");
}

/* The top draws of a tail that may reach a timeout leave backlogs, whose records are not summed. */
static void add_heavy_tail(Cost *cost, const Peers *peers)
{
    Queueing queueing = {0};
    if (duty_has_light_tail(&peers->duty) || !duty_may_skip(&peers->duty, &queueing))
        return;
    const double behind = tail_share_of_time(&peers->readers->spec->work.ordinary, HEAVY_TAIL_PLAYED) *
                          queueing.load / (1 - queueing.load);
    const double records = fmin(behind, 1) * peers->duty.rate * run_seconds(peers->readers->scenario);
    cost_add(cost, peers->count * cost_of_backlog(&peers->duty, records), "the records behind long ones");
}

static void add_peers(Cost *cost, const Readers *readers, double count, double share)
{
    if (count <= 0)
        return;
    const Peers peers = peers_of(readers, count, share);
    const double seconds = run_seconds(readers->scenario);
    const double capacity = cost_capacity(&peers.duty) * seconds;
    const char *played = readers->exact ? EXACT_RECORDS : PLAYED_RECORDS;
    double backlog = 0;
    for (int i = 0; i < readers->spec->topics.count; i++)
        backlog += share * (double)topic_of(readers, i)->traffic.backlog;
    add_disturbances(cost, &peers);
    add_outages(cost, &peers);
    cost_add(cost, count * cost_of_queueing(&peers.duty, backlog - capacity), QUEUED_RECORDS);
    if (readers->plays_all && readers->shape.polls_while_working && peers.duty.rate * seconds > capacity) {
        cost_add(cost, count * cost_of_playing(&peers.duty, seconds), played);
        return;
    }
    if (readers->plays_all) {
        const double records = fmin(peers.duty.rate * seconds + backlog, capacity);
        const bool keeps_up = records < capacity && backlog < records / 2;
        cost_add(cost, count * fmax(STEPS_A_RECORD * records, cost_of_polls(&peers.duty, records, keeps_up)),
                 played);
        return;
    }
    cost_add(cost, count * cost_of_backlog(&peers.duty, fmin(backlog, capacity)),
             "the records of the backlog");
    for (int i = 0; i < readers->spec->topics.count; i++)
        add_topic(cost, &peers, &topic_of(readers, i)->traffic);
    add_slow_spells(cost, &peers);
    add_heavy_tail(cost, &peers);
    if (tail_is_long(&readers->spec->work.ordinary, duty_run_records(readers->scenario, readers->spec)))
        cost_add(cost, count * peers.duty.rate * seconds / RECORDS_SEARCHED_A_STEP,
                 "the search for rare long records");
}

/* The share of the run in which no topic of theirs has traffic. No poll or fetch is skipped then. */
static double idle_share(const Readers *readers)
{
    const Scenario *scenario = readers->scenario;
    double idle = 1;
    for (int i = 0; i < readers->spec->topics.count; i++) {
        const Traffic *traffic = &topic_of(readers, i)->traffic;
        Micros busy = traffic->rate > 0 ? scenario->duration : 0;
        if (traffic_varies(traffic)) {
            const CurvePiece *last = &traffic->curve.pieces[traffic->curve.count - 1];
            busy = curve_above(&traffic->curve, 0).length +
                   (last->rate > 0 ? MAX(scenario->duration - last->from, 0) : 0);
        }
        idle = fmin(idle, fmax(0, 1 - (double)busy / (double)scenario->duration));
    }
    return idle;
}

/* A loop that polls while it works comes back from every poll, also where it has no partition. */
static void add_idling(Cost *cost, const Readers *readers, double owners, double partitions)
{
    const Scenario *scenario = readers->scenario;
    const double fetch_us = (double)(readers->spec->settings.fetch_max_wait + 2 * scenario->cluster.latency);
    const bool never_skips =
        readers->plays_all ||
        !duty_has_light_tail(&(Duty){.scenario = scenario, .spec = readers->spec, .slow_factor = 1});
    const double idle = never_skips ? 1 : idle_share(readers);
    const ConsumerSpec *spec = readers->spec;
    const double connections = spec->behaviour.fetches_each_partition_apart
                                   ? partitions
                                   : fmin(partitions, owners * scenario->cluster.brokers);
    /* A library that calls handlers may keep a loop of fetches going for brokers that it reads nothing from.
     */
    if (spec->handlers > 0)
        cost_add(cost, readers->count * cost_times(scenario, (double)spec->settings.fetch_max_wait),
                 "empty fetches");
    cost_add(cost, readers->quiet_share * connections * idle * cost_times(scenario, fetch_us),
             "empty fetches");
    if (readers->shape.polls_while_working && !readers->shape.is_by_partition)
        cost_add(cost,
                 STEPS_A_POLL * (readers->count - owners + owners * idle) *
                     cost_times(scenario, POLL_TIMEOUT),
                 "empty polls");
}

static double hottest_share(const Readers *readers)
{
    double hottest = 0;
    double all = 0;
    for (int i = 0; i < readers->spec->topics.count; i++) {
        const Traffic *traffic = &topic_of(readers, i)->traffic;
        const double records = traffic_mass(traffic, readers->scenario->duration);
        all += records;
        if (traffic_is_weighted(traffic))
            hottest = fmax(hottest, records * traffic_greatest_share(traffic));
    }
    return all > 0 ? hottest / all : 0;
}

/* Partitions are dealt out evenly, so some consumers may have one more than the others. The owner of a hot
 * partition is counted apart. */
void cost_add_polls(Cost *cost, const Readers *readers)
{
    const double all = spec_partitions(readers->scenario, readers->spec);
    const double partitions = readers->share * all;
    const double fewer = floor(partitions / readers->count);
    const double with_more = partitions - fewer * readers->count;
    const double hottest = hottest_share(readers);
    const double partition_share = (1 - hottest) / all;
    add_peers(cost, readers, with_more, (fewer + 1) * partition_share);
    add_peers(cost, readers, fewer > 0 ? readers->count - with_more : 0, fewer * partition_share);
    if (hottest > 0)
        add_peers(cost, readers, readers->share, hottest + fmax(fewer - 1, 0) * partition_share);
    add_idling(cost, readers, fmin(readers->count, partitions), partitions);
}
