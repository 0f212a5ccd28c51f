#include "study/hunt/shrink.h"

enum { MOST_RUNS = 3000, MOST_ENDINGS = 64 };

/* The run goes on this long past the breach, so that its story shows what comes of it. */
#define AFTERMATH (20 * SECOND)
#define ENDING_GRAIN (10 * SECOND)

static bool fails_alike(const ScheduleRun *run, const ScheduleRun *best)
{
    return run->breach.broken && run->breach.culprit == best->breach.culprit &&
           (!run->misfired || best->misfired);
}

bool shrinker_is_spent(const Shrinker *shrinker)
{
    return shrinker->runs_left == 0 || g_get_monotonic_time() >= shrinker->deadline_us;
}

bool shrinker_offer(Shrinker *shrinker, const GArray *candidates)
{
    const int count = MIN((int)candidates->len, shrinker->runs_left);
    bool taken = false;
    for (int first = 0; first < count && !taken && !shrinker_is_spent(shrinker);) {
        const int together = MIN(count - first, shrinker->rules.runner.jobs);
        g_autofree ScheduleRun *runs =
            g_memdup2(&g_array_index(candidates, ScheduleRun, first), (size_t)together * sizeof(ScheduleRun));
        schedule_runs_play(&shrinker->rules, runs, together);
        for (ScheduleRun *run = runs; run < runs + together; run++) {
            shrinker->runs_left -= !taken;
            if (!taken && fails_alike(run, &shrinker->best)) {
                taken = true;
                schedule_run_clear(&shrinker->best);
                shrinker->best = *run;
            } else {
                schedule_run_clear(run);
            }
        }
        first += together;
    }
    return taken;
}

/* A breach that is a single happening needs no time to recover in. */
static void end_sooner(Shrinker *shrinker)
{
    const Schedule schedule = shrinker->best.schedule;
    const Micros duration = shrinker->best.variant->scenario->duration;
    const Micros last_fault = schedule.faults[schedule.count - 1].at;
    const Micros step =
        MAX(micros_align_up((duration - last_fault) / MOST_ENDINGS, 0, ENDING_GRAIN), ENDING_GRAIN);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(ScheduleRun));
    for (Micros end = micros_align_up(last_fault + 1, 0, step); end + AFTERMATH < duration; end += step)
        g_array_append_vals(candidates, &(ScheduleRun){.schedule = schedule, .cut_at = end}, 1);
    shrinker->runs_left = MOST_ENDINGS + 1;
    shrinker->deadline_us = G_MAXINT64;
    if (!shrinker_offer(shrinker, candidates))
        return;
    g_array_set_size(candidates, 1);
    g_array_index(candidates, ScheduleRun, 0).cut_at = shrinker->best.cut_at + AFTERMATH;
    shrinker_offer(shrinker, candidates);
}

void shrink(const Hunt *hunt, const HuntRules *rules, ScheduleRun *find)
{
    g_assert(find->breach.broken && find->schedule.count > 0);
    const Guarantee broken = find->breach.guarantee;
    Shrinker shrinker = {.rules = *rules,
                         .demands = &rules->demands,
                         .limits = &hunt->options.limits,
                         .fell_behind = hunt->falls_behind,
                         .best = *find,
                         .runs_left = MOST_RUNS,
                         .deadline_us = g_get_monotonic_time() + hunt->options.time};
    for (Guarantee guarantee = 0; guarantee < GUARANTEE_COUNT; guarantee++)
        shrinker.rules.demands.waived[guarantee] = guarantee != broken;
    for (bool progress = true; progress;) {
        while (shrink_faults(&shrinker))
            ;
        /* A target is set for the group as it is, and says nothing of a smaller one. */
        progress = broken != GUARANTEE_SLO && shrink_group(&shrinker);
        progress |= shrink_times(&shrinker);
    }
    if (broken < GUARANTEE_ONE_OWNER)
        end_sooner(&shrinker);
    *find = shrinker.best;
    g_clear_pointer(&shrinker.group, document_free);
}
