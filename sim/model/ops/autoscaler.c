#include "model/ops/autoscaler.h"

#include "model/broker/group.h"

#include <math.h>

/* The HPA's default policy: in 15 s it may double, or add four pods if that is more. */
#define GROWTH_PERIOD (15 * SECOND)
enum { GROWTH_FACTOR = 2, GROWTH_PODS = 4 };

typedef struct Decision {
    Micros at;
    int size_before;
    int wanted;
} Decision;

typedef struct LagReading {
    int64_t lag;
    int partitions;
} LagReading;

static World *world_of(const Autoscaler *autoscaler)
{
    return autoscaler->workload->fleet->world;
}

/* False while the group has no coordinator to ask. A partition without a commit counts whole if its reader
 * would start from the earliest record, and otherwise as 1, which keeps a pod running. */
static bool read_lag(const Autoscaler *autoscaler, LagReading *reading)
{
    const Workload *workload = autoscaler->workload;
    const World *world = world_of(autoscaler);
    const Cluster *cluster = workload->fleet->cluster;
    Group *group =
        &cluster->groups[scenario_group_of(world->scenario, workload->spec, workload->entry->first_consumer)];
    if (group->host < 0 || !cluster->brokers[group->host].up || timer_is_set(&group->load))
        return false;
    offsets_settle(group);
    for (int i = 0; i < workload->spec->topics.count; i++) {
        const TopicSpec *topic = &world->scenario->topics[workload->spec->topics.topics[i]];
        const int partitions = traffic_partitions_at(&topic->traffic, world_now(world));
        for (int partition = topic->first_partition; partition < topic->first_partition + partitions;
             partition++) {
            const int64_t committed =
                cluster->committed[scenario_lane(world->scenario, group->number, partition)];
            const int64_t end = arrivals_count(&world->logs[partition], world_now(world));
            reading->lag += committed != NO_OFFSET                                    ? end - committed
                            : workload->spec->settings.offset_reset == RESET_EARLIEST ? end
                                                                                      : 1;
        }
        reading->partitions += partitions;
    }
    return true;
}

/* KEDA caps the lag that it reports, so that no pod is left without a partition. */
static int size_for(const AutoscaleSpec *spec, LagReading reading, int size)
{
    const double asked = (double)reading.lag / (double)spec->lag_threshold;
    const double pods = spec->allow_idle ? asked : fmin(asked, reading.partitions);
    return fabs(pods / size - 1) <= spec->tolerance ? size : (int)fmin(ceil(pods), spec->max);
}

/* It grows only as far as every wish of the one window goes, and shrinks only as far as every wish of the
 * other. */
static int stabilise(const Autoscaler *autoscaler, int size, int wanted)
{
    const Micros now = world_now(world_of(autoscaler));
    int at_least = wanted;
    int at_most = wanted;
    int size_a_period_ago = size;
    for (guint i = autoscaler->decisions->len; i > 0; i--) {
        const Decision *decision = &g_array_index(autoscaler->decisions, Decision, i - 1);
        if (decision->at > now - autoscaler->spec->scale_up_window)
            at_least = MIN(at_least, decision->wanted);
        if (decision->at > now - autoscaler->spec->scale_down_window)
            at_most = MAX(at_most, decision->wanted);
        if (decision->at > now - GROWTH_PERIOD)
            size_a_period_ago = decision->size_before;
    }
    const int growth_limit = MAX(GROWTH_FACTOR * size_a_period_ago, size_a_period_ago + GROWTH_PODS);
    return MIN(CLAMP(size, at_least, at_most), MAX(growth_limit, size));
}

static void remember(Autoscaler *autoscaler, Decision decision)
{
    const Micros reach =
        MAX(MAX(autoscaler->spec->scale_up_window, autoscaler->spec->scale_down_window), GROWTH_PERIOD);
    GArray *decisions = autoscaler->decisions;
    while (decisions->len > 0 && g_array_index(decisions, Decision, 0).at <= decision.at - reach)
        g_array_remove_index(decisions, 0);
    g_array_append_val(decisions, decision);
}

static void sync_size(void *owner)
{
    Autoscaler *autoscaler = owner;
    const AutoscaleSpec *spec = autoscaler->spec;
    const Micros now = world_now(world_of(autoscaler));
    const int size = autoscaler->workload->size;
    const int least = MAX(spec->min, 1);
    LagReading reading = {0};
    timer_set(world_of(autoscaler)->engine, &autoscaler->sync, now + spec->period);
    if (size == 0 || !read_lag(autoscaler, &reading))
        return;
    const int wanted = size_for(spec, reading, size);
    const bool is_out_of_bounds = size < least || size > spec->max;
    const int next = is_out_of_bounds ? size : stabilise(autoscaler, size, wanted);
    remember(autoscaler, (Decision){now, size, wanted});
    workload_scale(autoscaler->workload, CLAMP(next, least, spec->max), &spec->times, reading.lag);
}

static void poll_activity(void *owner)
{
    Autoscaler *autoscaler = owner;
    const AutoscaleSpec *spec = autoscaler->spec;
    const Micros now = world_now(world_of(autoscaler));
    LagReading reading = {0};
    timer_set(world_of(autoscaler)->engine, &autoscaler->poll, now + spec->polling);
    if (!read_lag(autoscaler, &reading))
        return;
    const bool is_needed = reading.lag > spec->activation_lag || spec->min > 0;
    if (is_needed)
        autoscaler->last_active = now;
    if (is_needed && autoscaler->workload->size == 0)
        workload_scale(autoscaler->workload, MAX(spec->min, 1), &spec->times, reading.lag);
    else if (!is_needed && now - autoscaler->last_active >= spec->cooldown)
        workload_scale(autoscaler->workload, 0, &spec->times, reading.lag);
}

void autoscaler_init(Autoscaler *autoscaler, Workload *workload)
{
    const EntrySpec *entry = workload->entry;
    *autoscaler = (Autoscaler){.workload = workload, .spec = entry->autoscale, .last_active = entry->start};
    if (entry->autoscale == NULL)
        return;
    autoscaler->decisions = g_array_new(FALSE, FALSE, sizeof(Decision));
    /* A new HPA takes the size that it finds as its first wish. */
    remember(autoscaler, (Decision){entry->start, entry->count, entry->count});
    timer_init(&autoscaler->sync, sync_size, autoscaler, NULL);
    timer_init(&autoscaler->poll, poll_activity, autoscaler, NULL);
    timer_set(world_of(autoscaler)->engine, &autoscaler->sync, entry->start + entry->autoscale->period);
    timer_set(world_of(autoscaler)->engine, &autoscaler->poll, entry->start + entry->autoscale->polling);
}

void autoscaler_clear(Autoscaler *autoscaler)
{
    g_clear_pointer(&autoscaler->decisions, g_array_unref);
}
