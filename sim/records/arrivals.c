#include "records/arrivals.h"

#include "engine/assertion.h"

#include <glib.h>
#include <math.h>

/* Absorbs rounding where an evenly spaced record is due at exactly the time asked for. */
#define LATTICE_SLACK 1e-9

enum {
    BLOCK = 16,         /* arrival times that are worked out together */
    LONGEST_STRIDE = 8, /* a reader that goes on by no more than this is given a window */
};

/* While the topic keeps its size, the partition's mass is a straight line in the topic's. With even arrivals
 * record n is at mass n. */
struct ArrivalStage {
    Micros from;
    double topic_mass;
    double own_mass;
    double share;
};

static const ArrivalStage *stage_at(const Arrivals *arrivals, Micros time)
{
    const ArrivalStage *stage = &arrivals->stages[arrivals->stage_count - 1];
    while (stage > arrivals->stages && stage->from > time)
        stage--;
    return stage;
}

static double mass_in(const ArrivalStage *stage, double topic_mass)
{
    return stage->own_mass + (topic_mass - stage->topic_mass) * stage->share;
}

static double mass_at(Arrivals *arrivals, Micros time)
{
    return mass_in(stage_at(arrivals, time),
                   traffic_mass_near(arrivals->traffic, time, &arrivals->curve_hint));
}

/* With even arrivals, how much of the partition's own mass passes before its next record. */
static double mass_until_turn(const Traffic *traffic, const ArrivalStage *stage, int partition, int size)
{
    if (stage->share <= 0)
        return 0.5;
    /* Weighted partitions each keep a beat of their own, and start one after another. */
    if (traffic_is_weighted(traffic))
        return (double)partition / size;
    /* The topic's record n goes to partition n mod size. */
    const double next = ceil(stage->topic_mass - LATTICE_SLACK);
    const double own_next = next + fmod(partition - fmod(next, size) + size, size);
    return (own_next - stage->topic_mass) * stage->share;
}

static ArrivalStage begin_stage(const Traffic *traffic, TopicSize size, int partition,
                                const ArrivalStage *previous)
{
    ArrivalStage stage = {.from = size.from, .topic_mass = traffic_mass(traffic, size.from)};
    const bool flows = traffic->rate > 0 || traffic_varies(traffic);
    stage.share = flows ? traffic_share(traffic, partition, size.partitions) : 0;
    stage.own_mass = previous != NULL ? mass_in(previous, stage.topic_mass) : 0;
    if (traffic->even) {
        const double written = previous != NULL ? ceil(stage.own_mass - LATTICE_SLACK) : 0;
        stage.own_mass = written - mass_until_turn(traffic, &stage, partition, size.partitions);
        /* A record that falls due just as a curve stops waits until it goes on. */
        if (traffic_varies(traffic))
            stage.own_mass -= 100 * LATTICE_SLACK;
    }
    return stage;
}

void arrivals_init(Arrivals *arrivals, const Traffic *traffic, int partition, RandomKey topic_key,
                   Micros horizon)
{
    RUN_ASSERT(traffic->size_count > 0 && traffic->sizes[0].from == 0);
    RUN_ASSERT(partition >= 0 && partition < traffic_most_partitions(traffic));
    *arrivals = (Arrivals){.traffic = traffic,
                           .stages = g_new(ArrivalStage, (size_t)traffic->size_count),
                           .stage_count = traffic->size_count,
                           .backlog = traffic_backlog_of(traffic, partition),
                           .horizon = horizon,
                           .known_time = -1,
                           .known_offset = -1 - LONGEST_STRIDE};
    for (int i = 0; i < traffic->size_count; i++)
        arrivals->stages[i] =
            begin_stage(traffic, traffic->sizes[i], partition, i > 0 ? &arrivals->stages[i - 1] : NULL);
    if (!traffic->even)
        arrivals->poisson =
            poisson_new(random_bits(topic_key, (uint64_t)partition), mass_at(arrivals, horizon));
}

void arrivals_clear(Arrivals *arrivals)
{
    poisson_free(arrivals->poisson);
    g_free(arrivals->stages);
}

static bool window_spans(const Arrivals *arrivals, Micros time)
{
    return arrivals->window_first < arrivals->window_end &&
           time < arrivals_in_window(arrivals, arrivals->window_end - 1) &&
           time >= arrivals_in_window(arrivals, arrivals->window_first);
}

static int64_t count_in_window(const Arrivals *arrivals, Micros time)
{
    int64_t arrived = arrivals->window_first;
    for (int64_t step = ARRIVALS_WINDOW / 2; step > 0; step /= 2) {
        const int64_t tried = MIN(arrived + step, arrivals->window_end - 1);
        arrived = arrivals_in_window(arrivals, tried) <= time ? tried : arrived;
    }
    return arrived + 1;
}

int64_t arrivals_work_out_count(Arrivals *arrivals, Micros time)
{
    if (time < 0)
        return 0;
    if (window_spans(arrivals, time))
        return count_in_window(arrivals, time);
    if (time != arrivals->known_time) {
        double mass = mass_at(arrivals, MIN(time, arrivals->horizon));
        const int64_t count =
            arrivals->backlog + (arrivals->poisson != NULL ? poisson_count(arrivals->poisson, mass)
                                                           : (int64_t)(mass + LATTICE_SLACK + 1));
        RUN_ASSERT_COSTLY(time > arrivals->known_time ? count >= arrivals->known_count
                                                      : count <= arrivals->known_count);
        RUN_ASSERT_COSTLY(arrivals->known_offset < 0 ||
                          (count > arrivals->known_offset) ==
                              (arrivals->known_arrival <= MIN(time, arrivals->horizon)));
        arrivals->known_time = time;
        arrivals->known_count = count;
    }
    return arrivals->known_count;
}

/* This makes the same comparison as arrivals_count, so that the two directions agree to the microsecond. */
static bool has_arrived(Arrivals *arrivals, double mass, Micros time)
{
    double reached = mass_at(arrivals, time);
    return arrivals->poisson != NULL ? reached >= mass : reached + LATTICE_SLACK + 1 >= mass + 1;
}

/* Returns the first time at which the mass has arrived. The guess is seldom more than a microsecond out,
 * but rounding can put it across a stretch without traffic, so the search takes doubling strides. */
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
    const ArrivalStage *stage = &arrivals->stages[arrivals->stage_count - 1];
    while (stage > arrivals->stages && has_arrived(arrivals, mass, MAX(stage->from - 1, 0)))
        stage--;
    if (stage->share <= 0)
        return NEVER;
    double to_go = mass - stage->own_mass - (arrivals->poisson != NULL ? 0 : LATTICE_SLACK);
    const Micros guess = traffic_time_of_mass(
        arrivals->traffic, MAX(0, stage->topic_mass + to_go / stage->share), &arrivals->curve_hint);
    const Micros time = search_around(arrivals, mass, CLAMP(guess, stage->from, arrivals->horizon + 1));
    return time <= arrivals->horizon ? time : NEVER;
}

/* At a constant rate one product gives the time. It and has_arrived round five times between them, so they
 * agree unless the product lies within 2^-50 of its size from a whole microsecond. */
static void time_steady_block(Arrivals *arrivals, const double *masses)
{
    const double gap = 1 / (arrivals->traffic->rate * 1e-6 * arrivals->stages[0].share);
    const double horizon = (double)arrivals->horizon;
    const double reach = 0.5 - horizon * 0x1p-49;
    const uint64_t first = (uint64_t)arrivals->window_end;
    for (uint64_t i = 0; i < BLOCK; i++) {
        const double time = MIN(masses[i] * gap, horizon);
        const Micros before = (Micros)time;
        arrivals->window[(first + i) % ARRIVALS_WINDOW] = G_LIKELY(fabs(time - (double)before - 0.5) < reach)
                                                              ? before + 1
                                                              : time_of_mass(arrivals, masses[i]);
    }
}

static bool time_curved_block(Arrivals *arrivals, const double *masses)
{
    const double topic_records = 1 / arrivals->stages[0].share;
    double topic_masses[BLOCK];
    Micros times[BLOCK];
    for (int i = 0; i < BLOCK; i++)
        topic_masses[i] = masses[i] * topic_records;
    if (!curve_times_of_masses(&arrivals->traffic->curve, topic_masses, BLOCK, times,
                               &arrivals->curve_hint) ||
        times[BLOCK - 1] > arrivals->horizon)
        return false;
    for (uint64_t i = 0; i < BLOCK; i++)
        arrivals->window[((uint64_t)arrivals->window_end + i) % ARRIVALS_WINDOW] = times[i];
    return true;
}

static void extend_window(Arrivals *arrivals)
{
    const int64_t first = arrivals->window_end - arrivals->backlog;
    double masses[BLOCK];
    if (arrivals->poisson != NULL)
        poisson_masses(arrivals->poisson, first, BLOCK, masses);
    else
        for (int i = 0; i < BLOCK; i++)
            masses[i] = (double)(first + i);
    const bool is_plain =
        arrivals->poisson != NULL && arrivals->stage_count == 1 && arrivals->stages[0].share > 0;
    if (is_plain && !traffic_varies(arrivals->traffic))
        time_steady_block(arrivals, masses);
    else if (!is_plain || !time_curved_block(arrivals, masses))
        for (int i = 0; i < BLOCK; i++)
            arrivals->window[(arrivals->window_end + i) % ARRIVALS_WINDOW] =
                time_of_mass(arrivals, masses[i]);
    arrivals->window_end += BLOCK;
    arrivals->window_first = MAX(arrivals->window_first, arrivals->window_end - ARRIVALS_WINDOW);
}

/* Makes the window hold `offset` if a reader seems to be going through the log there, and says whether it
 * does. A reader that is a little behind the window will soon be in it, and leaves it alone. */
static bool move_window(Arrivals *arrivals, int64_t offset)
{
    const bool is_at_hand = arrivals->window_first < arrivals->window_end &&
                            offset >= arrivals->window_first &&
                            offset < arrivals->window_end + LONGEST_STRIDE;
    if (!is_at_hand) {
        const int64_t stride = offset - arrivals->known_offset;
        if (stride <= 0 || stride > LONGEST_STRIDE ||
            (offset < arrivals->window_first && offset + LONGEST_STRIDE >= arrivals->window_first))
            return false;
        arrivals->window_first = arrivals->window_end = offset;
    }
    extend_window(arrivals);
    arrivals->cursor = offset;
    return true;
}

Micros arrivals_work_out_time(Arrivals *arrivals, int64_t offset)
{
    if (offset < arrivals->backlog)
        return 0;
    if (move_window(arrivals, offset))
        return arrivals_in_window(arrivals, offset);
    if (offset != arrivals->known_offset) {
        int64_t index = offset - arrivals->backlog;
        const Micros arrival = time_of_mass(
            arrivals, arrivals->poisson != NULL ? poisson_mass(arrivals->poisson, index) : (double)index);
        RUN_ASSERT_COSTLY(offset > arrivals->known_offset ? arrival >= arrivals->known_arrival
                                                          : arrival <= arrivals->known_arrival);
        arrivals->known_offset = offset;
        arrivals->known_arrival = arrival;
    }
    return arrivals->known_arrival;
}

void arrivals_prefetch(const Arrivals *arrivals)
{
    __builtin_prefetch(arrivals->stages);
    if (arrivals->poisson != NULL)
        poisson_prefetch(arrivals->poisson);
}

double arrivals_rate(Arrivals *arrivals, Micros time)
{
    return traffic_rate(arrivals->traffic, time, &arrivals->curve_hint) * stage_at(arrivals, time)->share;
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
