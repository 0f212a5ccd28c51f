/* The rules that a trace must keep, which the model keeps by itself. The parts of the observer count on them,
 * so they are checked for every event from anywhere else. */
#include "engine/failure.h"
#include "observe/parts.h"

static bool admits_time(const Observer *observer, const TraceEvent *event, GError **error)
{
    if (event->at < observer->now)
        return refuse(error, "it is earlier than the event before it");
    if (event->at > observer->result->lineup->duration)
        return refuse(error, "it is later than the end of the trace");
    return (event->kind != TRACE_BUSY && event->kind != TRACE_DEPENDENCY_DELAYED) ||
           event->since <= event->at || refuse(error, "the consumer is busy since a time that has not come");
}

static bool admits_life(const ConsumerHolding *consumer, const char *name, const TraceEvent *event,
                        GError **error)
{
    if (event->kind == TRACE_STARTED)
        return !consumer->running || refuse(error, "%.100s is running already", name);
    if (!consumer->running)
        return refuse(error, "%.100s is not running; give it a \"started\" event first", name);
    if (event->group != consumer->group)
        return refuse(error, "%.100s was started in another group", name);
    return event->kind != TRACE_ASSIGNED || !consumer->paused ||
           refuse(error, "%.100s is paused; give it a \"resumed\" event first", name);
}

/* Returns why the event cannot name that partition, or NULL. */
static const char *fault_of_partition(const Observer *observer, const TraceEvent *event, int index)
{
    const Lineup *lineup = observer->result->lineup;
    const int partition = event->partitions->ids[index];
    const int topic = lineup->topic_of_partition[partition];
    if (!topic_set_has(&lineup->groups[event->group].topics, topic))
        return "the group does not read its topic";
    if (partition - lineup->topics[topic].first_partition >= observer->ownership.topic_sizes[topic])
        return "it has not been added yet";
    if (index > 0 && partition <= event->partitions->ids[index - 1])
        return "partitions are listed in the order of the lineup, and once each";
    return NULL;
}

static bool admits_partitions(const Observer *observer, const TraceEvent *event, GError **error)
{
    for (int i = 0; i < partition_list_count(event->partitions); i++) {
        const char *fault = fault_of_partition(observer, event, i);
        if (fault != NULL) {
            g_autofree char *name =
                lineup_partition_name(observer->result->lineup, event->partitions->ids[i]);
            return refuse(error, "%.100s: %s", name, fault);
        }
    }
    return true;
}

static bool admits_growth(const Observer *observer, const TraceEvent *event, GError **error)
{
    const LineupTopic *topic = &observer->result->lineup->topics[event->topic];
    const int size = observer->ownership.topic_sizes[event->topic];
    return (event->topic_size > size && event->topic_size <= topic->most_partitions) ||
           refuse(error, "%.100s cannot grow from %d to %d partitions; the lineup gives it at most %d",
                  topic->name, size, event->topic_size, topic->most_partitions);
}

/* Whether the event changes what a consumer holds, or whether it can read. */
static bool changes_holding(TraceKind kind)
{
    return kind == TRACE_STARTED || kind == TRACE_PAUSED || kind == TRACE_RESUMED || kind == TRACE_CRASHED ||
           kind == TRACE_CLOSED || kind == TRACE_ASSIGNED || kind == TRACE_REVOKED || kind == TRACE_LOST;
}

bool observer_admits(const Observer *observer, const TraceEvent *event, GError **error)
{
    if (!admits_time(observer, event, error))
        return false;
    if (event->kind == TRACE_PARTITIONS_ADDED || event->kind == TRACE_TOPIC_CREATED)
        return admits_growth(observer, event, error);
    if (changes_holding(event->kind) &&
        !admits_life(&observer->ownership.consumers[event->consumer],
                     observer->result->lineup->consumers[event->consumer].name, event, error))
        return false;
    return admits_partitions(observer, event, error);
}
