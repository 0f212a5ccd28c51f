/* Deploys and changes of size, the episodes that each sets off, and the time for which pods exist. */
#include "observe/internal.h"

static Operation *operation_at(const Observer *observer, int number)
{
    return number != NO_OPERATION ? &g_array_index(observer->result->operations, Operation, number - 1)
                                  : NULL;
}

void operations_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    observer->entries = g_new0(EntryView, (size_t)scenario->entry_count);
    for (int entry = 0; entry < scenario->entry_count; entry++)
        observer->entries[entry].size = scenario->entries[entry].count;
}

static int open_operation(Observer *observer, const TraceEvent *event)
{
    GArray *operations = observer->result->operations;
    EntryView *entry = &observer->entries[event->entry];
    const bool is_deploy = event->kind == TRACE_DEPLOY_BEGAN;
    const Operation operation = {.is_deploy = is_deploy,
                                 .entry = event->entry,
                                 .began = event->at,
                                 .rolled_out = is_deploy ? NEVER : event->at,
                                 .settled = event->at,
                                 .from = entry->size,
                                 .to = (int)event->count,
                                 .lag = is_deploy ? -1 : event->lag};
    entry->size = operation.to;
    if (operations->len == MOST_EPISODES)
        return NO_OPERATION;
    g_array_append_val(operations, operation);
    return (int)operations->len;
}

void operations_count_until(Observer *observer, Micros now)
{
    observer->metrics[METRIC_CONSUMER_HOURS] +=
        observer->pods * (double)(now - observer->pods_counted_until) / (double)HOUR;
    observer->pods_counted_until = now;
}

/* A pod's threads end together, give or take a batch, so its first stands for it. */
static void note_existence(Observer *observer, const TraceEvent *event, bool exists)
{
    ConsumerView *view = &observer->consumers[event->consumer];
    if (observer->scenario->consumers[event->consumer].thread > 0)
        return;
    operations_count_until(observer, event->at);
    observer->pods += (int)exists - (int)view->exists;
    view->exists = exists;
}

static void note_pod_event(Observer *observer, const TraceEvent *event)
{
    const Scenario *scenario = observer->scenario;
    const ConsumerSlot *slot = &scenario->consumers[event->consumer];
    const EntryView *entry = &observer->entries[scenario->processes[slot->process].entry - scenario->entries];
    ConsumerView *view = &observer->consumers[event->consumer];
    switch (event->kind) {
    case TRACE_POD_CREATED:
    case TRACE_POD_DELETED:
        view->operation = event->cause == CAUSE_DEPLOY ? entry->deploy : entry->scaling;
        view->is_deleted = event->kind == TRACE_POD_DELETED;
        note_existence(observer, event, !view->is_deleted || view->running);
        break;
    case TRACE_STARTED:
    case TRACE_CLOSED:
    case TRACE_CRASHED:
        note_existence(observer, event, event->kind == TRACE_STARTED);
        if (event->cause == CAUSE_KILLED && slot->thread == 0 && view->operation != NO_OPERATION)
            operation_at(observer, view->operation)->killed++;
        break;
    case TRACE_ASSIGNED:
        if (!view->is_deleted)
            view->operation = NO_OPERATION;
        break;
    default:
        break;
    }
}

void operations_event(Observer *observer, const TraceEvent *event)
{
    EntryView *entry = &observer->entries[event->entry];
    if (event->kind == TRACE_DEPLOY_BEGAN)
        entry->deploy = open_operation(observer, event);
    else if (event->kind == TRACE_SCALED)
        entry->scaling = open_operation(observer, event);
    else if (event->kind == TRACE_DEPLOY_ENDED && entry->deploy != NO_OPERATION)
        operation_at(observer, entry->deploy)->rolled_out = event->at;
    else if (event->consumer != TRACE_NOBODY)
        note_pod_event(observer, event);
}

/* A poll timeout or a fatal error is trouble of its own, even if a deploy brought it on. */
int operations_find_cause(const Observer *observer, const Episode *episode, const Episode *previous)
{
    const Incident *root = &episode->departure.root;
    if (episode->consumer == TRACE_NOBODY || episode->kind == EPISODE_FATAL ||
        episode->departure.poll_timeout)
        return NO_OPERATION;
    const bool is_arrival = episode->kind == EPISODE_STATIC_RETURN || episode->cause == CAUSE_REPLACED ||
                            (episode->cause == CAUSE_JOINED && episode->reason == JOIN_SUBSCRIBED);
    if (is_arrival)
        return observer->consumers[episode->consumer].operation;
    if (episode->cause == CAUSE_REJOINED)
        return previous != NULL && episode->reason != JOIN_METADATA_CHANGED ? previous->operation
                                                                            : NO_OPERATION;
    return root->known && (root->kind == TRACE_STOPPING || root->kind == TRACE_CRASHED) ? root->operation
                                                                                        : NO_OPERATION;
}

/* One that did not finish counts until the entry's next deploy, or the end of the run. */
static void measure_deploys(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    g_autofree Micros *next_began = g_new0(Micros, (size_t)scenario->entry_count);
    for (int number = (int)observer->result->operations->len; number > 0; number--) {
        const Operation *deploy = operation_at(observer, number);
        if (!deploy->is_deploy || !operation_counts(scenario, deploy))
            continue;
        const Micros cut_off = next_began[deploy->entry] > 0 ? next_began[deploy->entry] : scenario->duration;
        const Micros end = deploy->rolled_out != NEVER ? operation_end(deploy) : cut_off;
        observer_raise(observer, METRIC_DEPLOY_MAX_S, micros_to_seconds(end - deploy->began));
        next_began[deploy->entry] = deploy->began;
    }
}

void operations_finish(Observer *observer)
{
    const GArray *episodes = observer->result->episodes;
    for (guint i = 0; i < episodes->len; i++) {
        const Episode *episode = &g_array_index(episodes, Episode, i);
        Operation *operation = operation_at(observer, episode->operation);
        if (operation == NULL)
            continue;
        operation->episodes++;
        operation->rebalances += episode_is_rebalance(episode);
        operation->rebalancing += episode->rebalancing;
        operation->settled = MAX(operation->settled, episode->began + episode->rebalancing);
        operation->idle_s += episode->idle_s;
        operation->repeats += episode->repeats;
        operation->moved += episode->moved;
        if (episode->awaited_for.known && episode->rebalancing > operation->longest.rebalancing)
            operation->longest = *episode;
    }
    measure_deploys(observer);
    operations_count_until(observer, observer->scenario->duration);
    g_free(observer->entries);
}
