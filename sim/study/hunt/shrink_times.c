/* Shrinks a find to shorter faults, earlier and at rounder times. Each change makes a time smaller, or
 * rounder for good, so the changes come to an end. */
#include "study/hunt/shrink.h"

static const Micros GRAINS[] = {SECOND,      100 * MILLISECOND, 10 * MILLISECOND,
                                MILLISECOND, MILLISECOND / 10,  1};

static Micros grain_of(Micros time)
{
    const Micros *grain = GRAINS;
    while (time % *grain != 0)
        grain++;
    return *grain;
}

/* Whole seconds are round enough, and from there on only less is better. */
static bool is_plainer(Micros time, Micros than)
{
    return grain_of(time) != grain_of(than) ? grain_of(time) > grain_of(than) : time < than;
}

static void add_value(GArray *values, Micros value, Micros present, Micros least)
{
    for (guint i = 0; i < values->len; i++)
        if (g_array_index(values, Micros, i) == value)
            return;
    if (value >= least && is_plainer(value, present))
        g_array_append_val(values, value);
}

/* Lists ever smaller steps down towards `least`, and then the neighbours of `present` at ever finer grains.
 */
static GArray *plainer_values(Micros present, Micros least)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(Micros));
    const Micros floor = micros_align_up(least, 0, SECOND);
    for (Micros step = (present - floor) / SECOND; step > 0; step /= 2) {
        add_value(values, present / SECOND * SECOND - step * SECOND, present, least);
        add_value(values, present - step * SECOND, present, least);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(GRAINS); i++) {
        add_value(values, present / GRAINS[i] * GRAINS[i], present, least);
        add_value(values, micros_align_up(present, 0, GRAINS[i]), present, least);
    }
    return values;
}

typedef enum TimeChange {
    MOVE_WITH_THE_REST,
    MOVE_ALONE,
    SHORTEN_WITH_THE_REST,
    SHORTEN_ALONE,
    CHANGE_COUNT,
} TimeChange;

static void shift_from(Schedule *schedule, int index, Micros from, Micros by)
{
    for (Fault *fault = schedule->faults + index + 1; fault < schedule->faults + schedule->count; fault++)
        if (fault->at >= from)
            fault->at += by;
}

/* Later faults were aimed at what this one brings about, so they may have to move with its start or end. */
static Schedule changed(Schedule schedule, int index, TimeChange change, Micros value)
{
    Fault *fault = &schedule.faults[index];
    if (change == MOVE_WITH_THE_REST)
        shift_from(&schedule, index, 0, value - fault->at);
    else if (change == SHORTEN_WITH_THE_REST)
        shift_from(&schedule, index, fault->at + value, value - fault->length);
    *(change < SHORTEN_WITH_THE_REST ? &fault->at : &fault->length) = value;
    return schedule;
}

static bool is_allowed(const Shrinker *shrinker, const Schedule *schedule)
{
    for (int i = 0; i < schedule->count; i++)
        if (schedule->faults[i].length > shrinker->limits->longest ||
            (i > 0 && schedule->faults[i].at < schedule->faults[i - 1].at))
            return false;
    return true;
}

static bool try_change(Shrinker *shrinker, int index, TimeChange change)
{
    const Schedule *best = &shrinker->best.schedule;
    const Fault *fault = &best->faults[index];
    const bool with_the_rest = change == MOVE_WITH_THE_REST || change == SHORTEN_WITH_THE_REST;
    if (with_the_rest && index == best->count - 1)
        return false;
    g_autoptr(GArray) values =
        change < SHORTEN_WITH_THE_REST
            ? plainer_values(fault->at, index > 0 ? fault[-1].at : shrinker->rules.baseline->begin)
            : plainer_values(fault->length, 1);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(ScheduleRun));
    for (guint i = 0; i < values->len; i++) {
        const ScheduleRun candidate = {.schedule =
                                           changed(*best, index, change, g_array_index(values, Micros, i))};
        if (is_allowed(shrinker, &candidate.schedule))
            g_array_append_val(candidates, candidate);
    }
    return shrinker_offer(shrinker, candidates);
}

bool shrink_times(Shrinker *shrinker)
{
    bool progress = false;
    for (int index = 0; index < shrinker->best.schedule.count; index++)
        for (TimeChange change = 0; change < CHANGE_COUNT; change++)
            while (try_change(shrinker, index, change))
                progress = true;
    return progress;
}
