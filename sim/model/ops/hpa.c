#include "model/ops/hpa.h"

#include "engine/assertion.h"

#include <math.h>

/* Without a behavior, one sync may double the size, or take it to four. */
enum { GROWTH_FACTOR = 2, LEAST_GROWTH_LIMIT = 4, NO_RECOMMENDATION = -1 };

typedef struct HpaSync {
    Micros at;
    int recommended;
    int change; /* of the size */
} HpaSync;

static int least_size(const AutoscaleSpec *spec)
{
    return MAX(spec->min, 1);
}

static Micros reach_of(const ScalingRules *rules)
{
    Micros reach = rules->window;
    for (int i = 0; i < rules->policy_count; i++)
        reach = MAX(reach, rules->policies[i].period);
    return reach;
}

static void remember(Hpa *hpa, HpaSync sync)
{
    const Micros reach = MAX(reach_of(&hpa->spec->up), reach_of(&hpa->spec->down));
    while (hpa->syncs->len > 0 && g_array_index(hpa->syncs, HpaSync, 0).at <= sync.at - reach)
        g_array_remove_index(hpa->syncs, 0);
    g_array_append_val(hpa->syncs, sync);
}

/* Without a behavior the highest recommendation of the window is the target, even above the present size, so
 * that one spike keeps the pods growing after it has passed (normalizeDesiredReplicas). With one, the size
 * moves only as far as every recommendation in that direction's window goes. */
static int stabilise(const Hpa *hpa, Micros now, int size, int recommended)
{
    int lowest = recommended;
    int highest = recommended;
    for (guint i = 0; i < hpa->syncs->len; i++) {
        const HpaSync *sync = &g_array_index(hpa->syncs, HpaSync, i);
        if (sync->recommended == NO_RECOMMENDATION)
            continue;
        if (sync->at > now - hpa->spec->up.window)
            lowest = MIN(lowest, sync->recommended);
        if (sync->at > now - hpa->spec->down.window)
            highest = MAX(highest, sync->recommended);
    }
    return hpa->spec->has_behavior ? CLAMP(size, lowest, highest) : highest;
}

/* A policy counts from the size at the start of its period, and rounds a percentage in favour of change. */
static double steps_allowed(const Hpa *hpa, const ScalingPolicy *policy, Micros now, int size, bool grows)
{
    double start = size;
    for (guint i = 0; i < hpa->syncs->len; i++)
        if (g_array_index(hpa->syncs, HpaSync, i).at > now - policy->period)
            start -= g_array_index(hpa->syncs, HpaSync, i).change;
    const double amount = policy->change.amount;
    if (grows)
        return (policy->change.is_percent ? ceil(start * (1 + amount / 100)) : start + amount) - size;
    return size - (policy->change.is_percent ? trunc(start * (1 - amount / 100)) : start - amount);
}

static int limit_rate(const Hpa *hpa, Micros now, int size, int target)
{
    if (!hpa->spec->has_behavior)
        return MIN(target, MAX(GROWTH_FACTOR * size, LEAST_GROWTH_LIMIT));
    const bool grows = target > size;
    const ScalingRules *rules = grows ? &hpa->spec->up : &hpa->spec->down;
    double allowed = rules->choice == POLICY_MIN ? INFINITY : 0;
    for (int i = 0; i < rules->policy_count && rules->choice != POLICY_DISABLED; i++) {
        const double steps = fmax(steps_allowed(hpa, &rules->policies[i], now, size, grows), 0);
        allowed = rules->choice == POLICY_MIN ? fmin(allowed, steps) : fmax(allowed, steps);
    }
    const int steps = (int)fmin(allowed, abs(target - size));
    return grows ? size + steps : size - steps;
}

static TraceCause cause_of_bound(const AutoscaleSpec *spec, int size)
{
    return size > spec->max ? CAUSE_AT_MAX : size < least_size(spec) ? CAUSE_AT_MIN : CAUSE_NONE;
}

HpaDecision hpa_enforce_bounds(Hpa *hpa, Micros now, int size)
{
    const int next = CLAMP(size, least_size(hpa->spec), hpa->spec->max);
    if (next != size)
        remember(hpa, (HpaSync){now, NO_RECOMMENDATION, next - size});
    return (HpaDecision){next, cause_of_bound(hpa->spec, size)};
}

HpaDecision hpa_decide(Hpa *hpa, Micros now, int size, int recommended)
{
    const AutoscaleSpec *spec = hpa->spec;
    RUN_ASSERT(cause_of_bound(spec, size) == CAUSE_NONE);
    const int stable = stabilise(hpa, now, size, recommended);
    const int target = CLAMP(stable, least_size(spec), spec->max);
    const int next = limit_rate(hpa, now, size, target);
    RUN_ASSERT(MIN(size, target) <= next && next <= MAX(size, target));
    remember(hpa, (HpaSync){now, recommended, next - size});
    const int bounded = CLAMP(recommended, least_size(spec), spec->max);
    if (next == bounded)
        return (HpaDecision){next, cause_of_bound(spec, recommended)};
    if (next > bounded && target >= next)
        return (HpaDecision){next, CAUSE_SCALE_DOWN_WINDOW};
    return (HpaDecision){next, next == target ? CAUSE_SCALE_UP_WINDOW : CAUSE_SCALING_POLICY};
}

void hpa_init(Hpa *hpa, const AutoscaleSpec *spec, Micros now, int size)
{
    *hpa = (Hpa){spec, g_array_new(FALSE, FALSE, sizeof(HpaSync))};
    remember(hpa, (HpaSync){now, size, 0});
}

void hpa_clear(Hpa *hpa)
{
    g_clear_pointer(&hpa->syncs, g_array_unref);
}
