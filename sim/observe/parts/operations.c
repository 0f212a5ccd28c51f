#include "observe/parts/operations.h"

/* An excerpt keeps its room for its own scalings, and for those that began at most this long before it. */
#define LONGEST_SCALING HOUR

static Operation *operation_at(const Operations *operations, int number)
{
    return number != NO_OPERATION ? &g_array_index(operations->result->operations, Operation, number - 1)
                                  : NULL;
}

void operations_init(Operations *operations, RunResult *result)
{
    const Lineup *lineup = result->lineup;
    *operations = (Operations){.result = result,
                               .lineup = lineup,
                               .entries = g_new(EntrySize, (size_t)lineup->entry_count),
                               .pods = g_new0(PodLife, (size_t)lineup->process_count),
                               .of_consumer = g_new0(int, (size_t)lineup->consumer_count)};
    for (int i = 0; i < lineup->entry_count; i++)
        operations->entries[i] =
            (EntrySize){.pods = lineup->entries[i].pods, .is_dormant = lineup->entries[i].is_dormant};
}

/* Returns its number, or NO_OPERATION for a scaling that there is no room to keep. */
static int open_operation(Operations *operations, const TraceEvent *event)
{
    RunResult *result = operations->result;
    EntrySize *entry = &operations->entries[event->entry];
    const bool is_deploy = event->kind == TRACE_DEPLOY_BEGAN;
    const Operation operation = {.is_deploy = is_deploy,
                                 .lacks_probe = event->lacks_probe,
                                 .entry = event->entry,
                                 .began = event->at,
                                 .rolled_out = is_deploy ? NEVER : event->at,
                                 .settled = event->at,
                                 .from = entry->is_dormant ? 0 : entry->pods,
                                 .to = event->pods,
                                 .lag = is_deploy ? -1 : event->lag};
    entry->pods = operation.to;
    entry->is_dormant = false;
    if (operation.lag >= 0 && event->at >= operations->lineup->warmup) {
        result->entries[event->entry].turns += entry->was_shrunk && operation.to > operation.from;
        entry->was_shrunk = operation.to < operation.from;
    }
    if (!is_deploy && result->lineup->is_excerpt && event->at < result->lineup->warmup - LONGEST_SCALING)
        return NO_OPERATION;
    if (result->operations->len >= MOST_EPISODES && !is_deploy) {
        result->told_until = MIN(result->told_until, event->at);
        return NO_OPERATION;
    }
    g_array_append_val(result->operations, operation);
    return (int)result->operations->len;
}

void operations_count_until(Operations *operations, Micros now)
{
    operations->result->metrics[METRIC_CONSUMER_HOURS] +=
        operations->pod_count * (double)(now - operations->counted_until) / (double)HOUR;
    operations->counted_until = now;
}

static void note_existence(Operations *operations, PodLife *pod, bool exists, Micros now)
{
    operations_count_until(operations, now);
    operations->pod_count += (int)exists - (int)pod->exists;
    pod->exists = exists;
}

static void note_pod_event(Operations *operations, const TraceEvent *event)
{
    const LineupConsumer *consumer = &operations->lineup->consumers[event->consumer];
    EntrySize *entry = &operations->entries[consumer->entry];
    PodLife *pod = &operations->pods[consumer->process];
    int *operation = &operations->of_consumer[event->consumer];
    switch (event->kind) {
    case TRACE_POD_CREATED:
    case TRACE_POD_DELETED:
        *operation = event->cause == CAUSE_DEPLOY    ? entry->deploy
                     : event->cause == CAUSE_SCALING ? entry->scaling
                                                     : NO_OPERATION;
        pod->is_deleted = event->kind == TRACE_POD_DELETED;
        note_existence(operations, pod, !pod->is_deleted || pod->running_threads > 0, event->at);
        break;
    case TRACE_STARTED:
        entry->is_dormant = false;
        pod->running_threads++;
        note_existence(operations, pod, true, event->at);
        break;
    case TRACE_CLOSED:
    case TRACE_CRASHED:
        note_existence(operations, pod, --pod->running_threads > 0, event->at);
        if (event->cause == CAUSE_KILLED && !pod->exists && *operation != NO_OPERATION)
            operation_at(operations, *operation)->killed++;
        break;
    case TRACE_ASSIGNED:
        if (!pod->is_deleted)
            *operation = NO_OPERATION;
        break;
    default:
        break;
    }
}

/* The parts of one event of a scenario are reported one after another. */
static void note_disruption(GArray *all, const TraceEvent *event)
{
    Disruption *last = all->len > 0 ? &g_array_index(all, Disruption, all->len - 1) : NULL;
    if (last != NULL && last->at == event->at && last->cause == event->cause &&
        last->length == event->length && (event->pods == 0 || last->evicted_after == event->timeout)) {
        last->entry = event->pods == 0 || event->entry == last->entry ? last->entry : TRACE_NOBODY;
        last->pods += event->pods;
        last->brokers += event->brokers;
    } else if (all->len < MOST_EPISODES) {
        const Disruption disruption = {event->cause,   event->at,     event->entry,  event->pods,
                                       event->brokers, event->length, event->timeout};
        g_array_append_val(all, disruption);
    }
}

void operations_event(Operations *operations, const TraceEvent *event)
{
    EntrySize *entries = operations->entries;
    if (event->kind == TRACE_DEPLOY_BEGAN)
        entries[event->entry].deploy = open_operation(operations, event);
    else if (event->kind == TRACE_SCALED)
        entries[event->entry].scaling = open_operation(operations, event);
    else if (event->kind == TRACE_DEPLOY_ENDED && entries[event->entry].deploy != NO_OPERATION)
        operation_at(operations, entries[event->entry].deploy)->rolled_out = event->at;
    else if (event->kind == TRACE_DISRUPTION && event->cause != CAUSE_ELECTION &&
             event->cause != CAUSE_SCALING)
        note_disruption(operations->result->disruptions, event);
    else if (event->kind == TRACE_AUTOSCALER_HELD)
        operations->result->entries[event->entry].hold =
            (AutoscalerHold){event->cause, event->at, event->lag, event->wanted_pods, event->partition_cap};
    else if (event->consumer != TRACE_NOBODY)
        note_pod_event(operations, event);
}

/* A poll timeout or a fatal error is trouble of its own, even if a deploy brought it on. */
int operations_find_cause(const Operations *operations, const Episode *episode, const Episode *previous)
{
    const Incident *root = &episode->departure.root;
    if (episode->consumer == TRACE_NOBODY || episode->kind == EPISODE_FATAL ||
        episode->departure.poll_timeout)
        return NO_OPERATION;
    const bool is_arrival = episode->kind == EPISODE_STATIC_RETURN || episode->cause == CAUSE_REPLACED ||
                            (episode->cause == CAUSE_JOINED && episode->reason == JOIN_SUBSCRIBED);
    if (is_arrival)
        return operations->of_consumer[episode->consumer];
    if (episode->cause == CAUSE_REJOINED)
        return previous != NULL && episode->reason != JOIN_METADATA_CHANGED ? previous->operation
                                                                            : NO_OPERATION;
    return root->known && (root->kind == TRACE_STOPPING || root->kind == TRACE_CRASHED) ? root->operation
                                                                                        : NO_OPERATION;
}

static void add_episode(Operation *operation, const Episode *episode, Micros warmup)
{
    const Micros end = episode->began + episode->rebalancing;
    operation->episodes++;
    operation->rebalances += episode_is_rebalance(episode);
    operation->rebalancing += end - MAX(episode->began, warmup);
    operation->settled = MAX(operation->settled, end);
    operation->idle_s += episode->idle_s;
    operation->repeats += episode->repeats;
    operation->moved += episode->moved;
    if ((episode->awaited_for.known || episode->awaited_fetch > 0) &&
        episode->rebalancing > operation->longest.rebalancing)
        operation->longest = *episode;
}

/* A deploy that did not finish counts until the entry's next deploy, or until the end of the run. */
static void measure_deploys(const Operations *operations)
{
    const Lineup *lineup = operations->lineup;
    g_autofree Micros *next_began = g_new0(Micros, (size_t)lineup->entry_count);
    for (int number = (int)operations->result->operations->len; number > 0; number--) {
        const Operation *deploy = operation_at(operations, number);
        if (!deploy->is_deploy || !operation_counts(deploy, lineup->warmup))
            continue;
        const Micros cut_off = next_began[deploy->entry] > 0 ? next_began[deploy->entry] : lineup->duration;
        const Micros end = deploy->rolled_out != NEVER ? operation_end(deploy) : cut_off;
        run_result_raise(operations->result, METRIC_DEPLOY_MAX_S, micros_to_seconds(end - deploy->began));
        next_began[deploy->entry] = deploy->began;
    }
}

void operations_finish(Operations *operations)
{
    RunResult *result = operations->result;
    for (guint i = 0; i < result->episodes->len; i++) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i);
        if (episode->operation != NO_OPERATION)
            add_episode(operation_at(operations, episode->operation), episode, operations->lineup->warmup);
    }
    measure_deploys(operations);
    operations_count_until(operations, operations->lineup->duration);
    for (int entry = 0; entry < operations->lineup->entry_count; entry++)
        result->entries[entry].pods = operations->entries[entry].pods;
    g_free(operations->entries);
    g_free(operations->pods);
    g_free(operations->of_consumer);
}
