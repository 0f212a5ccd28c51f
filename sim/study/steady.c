#include "study/steady.h"

#include "scenario/in_force.h"
#include "scenario/override/derive.h"

#include <math.h>

enum { MOST_PEAK_WINDOWS = 2000 };

int steady_size(const Scenario *scenario, const EntrySpec *entry)
{
    const AutoscaleSpec *autoscale = entry->autoscale;
    int size = entry->count;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_SCALE && event->first_consumer == entry->first_consumer)
            size = MAX(size, event->count);
    if (autoscale == NULL)
        return size;
    const int partitions = spec_partitions(scenario, entry->spec);
    return autoscale->allow_idle ? autoscale->max
                                 : CLAMP(MAX(size, partitions), autoscale->min, autoscale->max);
}

int steady_first_size(const Traffic *traffic)
{
    return traffic_partitions_at(traffic, traffic->created_at > 0 ? traffic->created_at : -1);
}

TrafficPeak steady_peak(const Traffic *traffic, Micros duration, Micros window, Micros step)
{
    TrafficPeak peak = {0, duration};
    for (Micros end = duration; end >= window; end -= step) {
        const double records = traffic_mass(traffic, end) - traffic_mass(traffic, end - window);
        if (records / micros_to_seconds(window) > peak.rate)
            peak = (TrafficPeak){records / micros_to_seconds(window), end - window / 2};
    }
    return peak;
}

static double peak_rate(const Scenario *scenario, const Traffic *traffic)
{
    return steady_peak(traffic, scenario->duration, MIN(PEAK_WINDOW, scenario->duration),
                       MAX(MINUTE, scenario->duration / MOST_PEAK_WINDOWS))
        .rate;
}

static bool grow(Document *document, Scope scope, const char *key, int at_first, int largest)
{
    if (largest != at_first)
        derive_set(document, scope, key, value_of_number(largest));
    return largest != at_first;
}

bool steady_sizes(Document *document, const Scenario *scenario)
{
    bool changed = false;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        changed |= grow(document, in_topic(topic->name), "partitions", steady_first_size(&topic->traffic),
                        traffic_most_partitions(&topic->traffic));
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        changed |= grow(document, in_entry(entry->name), "count", entry->count, steady_size(scenario, entry));
    return changed;
}

bool steady_rates(Document *document, const Scenario *scenario)
{
    bool changed = false;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count;
         topic++) {
        const Traffic *traffic = &topic->traffic;
        derive_set(document, in_topic(topic->name), "rate",
                   value_of_number(traffic_varies(traffic) ? peak_rate(scenario, traffic) : traffic->rate));
        changed |= traffic_varies(traffic);
    }
    return changed;
}
