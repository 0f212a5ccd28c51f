#include "observe/records/total_rate.h"

double total_rate_mean(const Scenario *scenario, Micros from, Micros until)
{
    double records = 0;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        records += traffic_mass(&topic->traffic, until) - traffic_mass(&topic->traffic, from);
    return records / micros_to_seconds(MAX(until - from, 1));
}

double total_rate_peak(const Scenario *scenario, Micros from, Micros until)
{
    enum { PARTS = 100 };
    double peak = 0;
    for (int part = 0; part < PARTS; part++)
        peak = fmax(peak, total_rate_mean(scenario, from + (until - from) * part / PARTS,
                                          from + (until - from) * (part + 1) / PARTS));
    return peak;
}

static void include_rate_at(const Scenario *scenario, RateRange *range, Micros time)
{
    double rate = 0;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        rate += traffic_rate(&topic->traffic, time, &(int){0});
    *range = (RateRange){fmin(range->least, rate), fmax(range->most, rate)};
}

static void include_moment(const Scenario *scenario, const Timeline *timeline, RateRange *ranges, Micros time)
{
    if (time >= timeline->from && time < timeline_end(timeline))
        include_rate_at(scenario, &ranges[(int)timeline_column_of(timeline, time)], time);
}

/* A rate is straight along each piece of its curve, so its extremes are at the ends of a piece or of a
 * column. */
RateRange *total_rate_by_column(const Scenario *scenario, const Timeline *timeline)
{
    bool varies = false;
    for (int topic = 0; topic < scenario->topic_count; topic++)
        varies |= traffic_varies(&scenario->topics[topic].traffic);
    if (!varies)
        return NULL;
    RateRange *ranges = g_new(RateRange, TIMELINE_COLUMNS);
    for (int column = 0; column < TIMELINE_COLUMNS; column++) {
        const Micros from = timeline_column_start(timeline, column);
        ranges[column] = (RateRange){HUGE_VAL, -HUGE_VAL};
        include_rate_at(scenario, &ranges[column], from);
        include_rate_at(scenario, &ranges[column],
                        MAX(timeline_column_start(timeline, column + 1) - 1, from));
    }
    for (int topic = 0; topic < scenario->topic_count; topic++) {
        const RateCurve *curve = &scenario->topics[topic].traffic.curve;
        for (int i = 0; i < curve->count; i++) {
            include_moment(scenario, timeline, ranges, curve->pieces[i].from - 1);
            include_moment(scenario, timeline, ranges, curve->pieces[i].from);
        }
    }
    return ranges;
}
