#include "records/arrivals.h"

#include <glib.h>
#include <math.h>

/* Absorbs rounding where an evenly spaced record is due at exactly the time asked for. */
#define LATTICE_SLACK 1e-9

/* While the topic keeps its size, the partition's mass is a straight line in the topic's. With even arrivals
 * record n is at mass n. */
struct ArrivalEpoch {
    Micros from;
    double topic_mass;
    double own_mass;
    double share;
};

static const ArrivalEpoch *epoch_at(const Arrivals *arrivals, Micros time)
{
    const ArrivalEpoch *epoch = &arrivals->epochs[arrivals->epoch_count - 1];
    while (epoch > arrivals->epochs && epoch->from > time)
        epoch--;
    return epoch;
}

static double mass_in(const ArrivalEpoch *epoch, double topic_mass)
{
    return epoch->own_mass + (topic_mass - epoch->topic_mass) * epoch->share;
}

static double mass_at(const Arrivals *arrivals, Micros time)
{
    return mass_in(epoch_at(arrivals, time), traffic_mass(arrivals->traffic, time));
}

static ArrivalEpoch begin_epoch(const Traffic *traffic, TopicSize size, int partition,
                                const ArrivalEpoch *previous)
{
    ArrivalEpoch epoch = {.from = size.from, .topic_mass = traffic_mass(traffic, size.from)};
    epoch.share = partition < size.partitions && traffic->rate > 0 ? 1.0 / size.partitions : 0;
    epoch.own_mass = previous != NULL ? mass_in(previous, epoch.topic_mass) : 0;
    if (traffic->even) {
        /* The topic's record n goes to partition n mod size. */
        double written = previous != NULL ? ceil(epoch.own_mass - LATTICE_SLACK) : 0;
        double next = ceil(epoch.topic_mass - LATTICE_SLACK);
        double own_next =
            next + fmod(partition - fmod(next, size.partitions) + size.partitions, size.partitions);
        epoch.own_mass = written - (epoch.share > 0 ? (own_next - epoch.topic_mass) * epoch.share : 0.5);
    }
    return epoch;
}

void arrivals_init(Arrivals *arrivals, const Traffic *traffic, int partition, RandomKey topic_key,
                   Micros horizon)
{
    int first_size = traffic->sizes[0].partitions;
    *arrivals = (Arrivals){.traffic = traffic,
                           .epochs = g_new(ArrivalEpoch, (size_t)traffic->size_count),
                           .epoch_count = traffic->size_count,
                           .horizon = horizon,
                           .known_time = -1,
                           .known_offset = -1};
    if (partition < first_size)
        arrivals->backlog = traffic->backlog / first_size + (partition < traffic->backlog % first_size);
    for (int i = 0; i < traffic->size_count; i++)
        arrivals->epochs[i] =
            begin_epoch(traffic, traffic->sizes[i], partition, i > 0 ? &arrivals->epochs[i - 1] : NULL);
    if (!traffic->even)
        arrivals->poisson =
            poisson_new(random_bits(topic_key, (uint64_t)partition), mass_at(arrivals, horizon));
}

void arrivals_clear(Arrivals *arrivals)
{
    poisson_free(arrivals->poisson);
    g_free(arrivals->epochs);
}

int64_t arrivals_count(Arrivals *arrivals, Micros time)
{
    if (time < 0)
        return 0;
    if (time != arrivals->known_time) {
        double mass = mass_at(arrivals, MIN(time, arrivals->horizon));
        arrivals->known_time = time;
        arrivals->known_count =
            arrivals->backlog + (arrivals->poisson != NULL ? poisson_count(arrivals->poisson, mass)
                                                           : (int64_t)(mass + LATTICE_SLACK + 1));
    }
    return arrivals->known_count;
}

/* The same comparison as arrivals_count makes, so that the two directions agree to the microsecond. */
static bool has_arrived(const Arrivals *arrivals, double mass, Micros time)
{
    double reached = mass_at(arrivals, time);
    return arrivals->poisson != NULL ? reached >= mass : reached + LATTICE_SLACK + 1 >= mass + 1;
}

static Micros time_of_mass(const Arrivals *arrivals, double mass)
{
    const ArrivalEpoch *epoch = &arrivals->epochs[arrivals->epoch_count - 1];
    while (epoch > arrivals->epochs && has_arrived(arrivals, mass, MAX(epoch->from - 1, 0)))
        epoch--;
    if (epoch->share <= 0)
        return NEVER;
    double to_go = mass - epoch->own_mass - (arrivals->poisson != NULL ? 0 : LATTICE_SLACK);
    Micros time = traffic_time_of_mass(arrivals->traffic, fmax(0, epoch->topic_mass + to_go / epoch->share));
    time = CLAMP(time, epoch->from, arrivals->horizon + 1);
    if (has_arrived(arrivals, mass, time)) {
        while (time > 0 && has_arrived(arrivals, mass, time - 1))
            time--;
    } else {
        do
            time++;
        while (time <= arrivals->horizon && !has_arrived(arrivals, mass, time));
    }
    return time <= arrivals->horizon ? time : NEVER;
}

Micros arrivals_time(Arrivals *arrivals, int64_t offset)
{
    if (offset < arrivals->backlog)
        return 0;
    if (offset != arrivals->known_offset) {
        int64_t index = offset - arrivals->backlog;
        arrivals->known_offset = offset;
        arrivals->known_arrival = time_of_mass(
            arrivals, arrivals->poisson != NULL ? poisson_mass(arrivals->poisson, index) : (double)index);
    }
    return arrivals->known_arrival;
}

void arrivals_prefetch(const Arrivals *arrivals)
{
    __builtin_prefetch(arrivals->epochs);
    if (arrivals->poisson != NULL)
        poisson_prefetch(arrivals->poisson);
}

double arrivals_rate(const Arrivals *arrivals, Micros time)
{
    return arrivals->traffic->rate * epoch_at(arrivals, time)->share;
}
