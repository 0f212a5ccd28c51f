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

static double mass_at(Arrivals *arrivals, Micros time)
{
    return mass_in(epoch_at(arrivals, time),
                   traffic_mass_near(arrivals->traffic, time, &arrivals->curve_hint));
}

/* With even arrivals, how much of the partition's own mass passes before its next record. */
static double mass_until_turn(const Traffic *traffic, const ArrivalEpoch *epoch, int partition, int size)
{
    if (epoch->share <= 0)
        return 0.5;
    /* Each keeps a beat of its own, and they start one after another. */
    if (traffic_is_weighted(traffic))
        return (double)partition / size;
    /* The topic's record n goes to partition n mod size. */
    const double next = ceil(epoch->topic_mass - LATTICE_SLACK);
    const double own_next = next + fmod(partition - fmod(next, size) + size, size);
    return (own_next - epoch->topic_mass) * epoch->share;
}

static ArrivalEpoch begin_epoch(const Traffic *traffic, TopicSize size, int partition,
                                const ArrivalEpoch *previous)
{
    ArrivalEpoch epoch = {.from = size.from, .topic_mass = traffic_mass(traffic, size.from)};
    const bool flows = traffic->rate > 0 || traffic_varies(traffic);
    epoch.share = flows ? traffic_share(traffic, partition, size.partitions) : 0;
    epoch.own_mass = previous != NULL ? mass_in(previous, epoch.topic_mass) : 0;
    if (traffic->even) {
        const double written = previous != NULL ? ceil(epoch.own_mass - LATTICE_SLACK) : 0;
        epoch.own_mass = written - mass_until_turn(traffic, &epoch, partition, size.partitions);
        /* A record that falls due just as a curve stops waits until it goes on. */
        if (traffic_varies(traffic))
            epoch.own_mass -= 100 * LATTICE_SLACK;
    }
    return epoch;
}

void arrivals_init(Arrivals *arrivals, const Traffic *traffic, int partition, RandomKey topic_key,
                   Micros horizon)
{
    *arrivals = (Arrivals){.traffic = traffic,
                           .epochs = g_new(ArrivalEpoch, (size_t)traffic->size_count),
                           .epoch_count = traffic->size_count,
                           .backlog = traffic_backlog_of(traffic, partition),
                           .horizon = horizon,
                           .known_time = -1,
                           .known_offset = -1};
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
static bool has_arrived(Arrivals *arrivals, double mass, Micros time)
{
    double reached = mass_at(arrivals, time);
    return arrivals->poisson != NULL ? reached >= mass : reached + LATTICE_SLACK + 1 >= mass + 1;
}

/* The guess is seldom more than a microsecond out, but rounding can put it across a stretch without traffic.
 */
static Micros search_around(Arrivals *arrivals, double mass, Micros guess)
{
    Micros before = guess; /* not arrived by then, or -1 */
    Micros after = guess;  /* arrived by then, or past the horizon */
    if (has_arrived(arrivals, mass, guess)) {
        for (Micros stride = 1;
             (before = MAX(after - stride, -1)) >= 0 && has_arrived(arrivals, mass, before); stride *= 2)
            after = before;
    } else {
        const Micros end = arrivals->horizon + 1;
        for (Micros stride = 1;
             (after = MIN(before + stride, end)) < end && !has_arrived(arrivals, mass, after); stride *= 2)
            before = after;
    }
    while (after - before > 1) {
        const Micros middle = before + (after - before) / 2;
        if (has_arrived(arrivals, mass, middle))
            after = middle;
        else
            before = middle;
    }
    return after;
}

static Micros time_of_mass(Arrivals *arrivals, double mass)
{
    const ArrivalEpoch *epoch = &arrivals->epochs[arrivals->epoch_count - 1];
    while (epoch > arrivals->epochs && has_arrived(arrivals, mass, MAX(epoch->from - 1, 0)))
        epoch--;
    if (epoch->share <= 0)
        return NEVER;
    double to_go = mass - epoch->own_mass - (arrivals->poisson != NULL ? 0 : LATTICE_SLACK);
    const Micros guess = traffic_time_of_mass(
        arrivals->traffic, fmax(0, epoch->topic_mass + to_go / epoch->share), &arrivals->curve_hint);
    const Micros time = search_around(arrivals, mass, CLAMP(guess, epoch->from, arrivals->horizon + 1));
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

double arrivals_rate(Arrivals *arrivals, Micros time)
{
    return traffic_rate(arrivals->traffic, time, &arrivals->curve_hint) * epoch_at(arrivals, time)->share;
}

Micros arrivals_hold_until(Arrivals *arrivals, Micros time, double tolerance)
{
    const Traffic *traffic = arrivals->traffic;
    const Micros growth = traffic_next_growth(traffic, time);
    if (!traffic_varies(traffic))
        return growth;
    const Micros change = curve_holds_until(&traffic->curve, time, tolerance, &arrivals->curve_hint);
    return MIN(growth, change);
}
