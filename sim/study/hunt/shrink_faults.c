/* Shrinks a find to fewer faults, and simpler ones. */
#include "study/hunt/shrink.h"

enum { MOST_STAND_INS = 6 };

/* Without a join, what befell the newcomer goes too. */
static void remove_fault(const Baseline *baseline, Schedule *schedule, int index)
{
    const Fault removed = schedule->faults[index];
    schedule_remove(schedule, index);
    for (int i = schedule->count - 1; i >= 0 && removed.kind == INJECT_JOIN; i--)
        if (!fault_is_of_broker(&schedule->faults[i]) &&
            baseline_actor(baseline, schedule->faults[i].who)->entry == removed.who)
            schedule_remove(schedule, i);
}

/* One fault may only make up for another, so pairs are tried too. */
static bool drop_faults(Shrinker *shrinker)
{
    const Schedule *best = &shrinker->best.schedule;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(ScheduleRun));
    for (int apart = 0; apart < best->count; apart++) {
        for (int i = 0; i + apart < best->count; i++) {
            ScheduleRun candidate = {.schedule = *best};
            remove_fault(shrinker->rules.baseline, &candidate.schedule, i + apart);
            if (apart > 0)
                remove_fault(shrinker->rules.baseline, &candidate.schedule, i);
            if (candidate.schedule.count > 0)
                g_array_append_val(candidates, candidate);
        }
    }
    return shrinker_offer(shrinker, candidates);
}

/* Two faults may only add up to what one longer one does. */
static bool merge_faults(Shrinker *shrinker)
{
    const Schedule *best = &shrinker->best.schedule;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(ScheduleRun));
    for (int kept = 0; kept < best->count; kept++) {
        for (int gone = 0; gone < best->count && best->faults[kept].kind != INJECT_JOIN; gone++) {
            ScheduleRun candidate = {.schedule = *best};
            candidate.schedule.faults[kept].length = shrinker->limits->longest;
            remove_fault(shrinker->rules.baseline, &candidate.schedule, gone);
            if (gone != kept && candidate.schedule.count > 0)
                g_array_append_val(candidates, candidate);
        }
    }
    return shrinker_offer(shrinker, candidates);
}

/* What befalls a newcomer may as well befall a process that is there from the start. */
static bool recast_newcomers(Shrinker *shrinker)
{
    const Schedule *best = &shrinker->best.schedule;
    const Scenario *scenario = shrinker->best.variant->scenario;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(ScheduleRun));
    for (int join = 0; join < best->count; join++) {
        for (int process = 0; process < MIN(scenario->process_count, MOST_STAND_INS); process++) {
            if (best->faults[join].kind != INJECT_JOIN || scenario->processes[process].entry->start == NEVER)
                continue;
            ScheduleRun candidate = {.schedule = *best};
            for (int i = 0; i < best->count; i++)
                if (i != join && best->faults[i].who == best->faults[join].who)
                    candidate.schedule.faults[i].who = g_intern_string(scenario->processes[process].name);
            remove_fault(shrinker->rules.baseline, &candidate.schedule, join);
            if (candidate.schedule.count > 0)
                g_array_append_val(candidates, candidate);
        }
    }
    return shrinker_offer(shrinker, candidates);
}

/* A pause is one event where a crash or a restart is two, and reaches a shorter timeout than a stall does.
 * Any fault is simpler on one process than on all of an entry. */
static bool simplify_faults(Shrinker *shrinker)
{
    const Schedule *best = &shrinker->best.schedule;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(ScheduleRun));
    for (int i = 0; i < best->count; i++) {
        const Fault *fault = &best->faults[i];
        if (fault_is_of_broker(fault) || fault->kind == INJECT_JOIN)
            continue;
        ScheduleRun candidate = {.schedule = *best};
        candidate.schedule.faults[i].who = baseline_actor(shrinker->rules.baseline, fault->who)->name;
        if (candidate.schedule.faults[i].who != fault->who)
            g_array_append_val(candidates, candidate);
        candidate.schedule.faults[i] = *fault;
        candidate.schedule.faults[i].kind = INJECT_PAUSE;
        if (shrinker->limits->kinds[INJECT_PAUSE] &&
            (fault->kind == INJECT_CRASH || fault->kind == INJECT_RESTART || fault->kind == INJECT_STALL))
            g_array_append_val(candidates, candidate);
    }
    return shrinker_offer(shrinker, candidates);
}

bool shrink_faults(Shrinker *shrinker)
{
    return drop_faults(shrinker) || merge_faults(shrinker) || recast_newcomers(shrinker) ||
           simplify_faults(shrinker);
}
