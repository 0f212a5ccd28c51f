#include "study/replay/cures.h"

#include "scenario/override/derive.h"
#include "study/replay/cure_edits.h"
#include "study/variant.h"

enum { CURE_RUNS = 3 };

/* A figure has changed if it has moved by a fifth, and by more than the phase of a heartbeat moves it. */
#define CLEAR_SHARE 0.2
#define CLEAR_WAIT_S 3.0

typedef struct CureBench {
    const Runner *runner;
    int runs;
    double steps;
} CureBench;

/* Where a partition had two owners, the expulsion that led to it is another incident's harm. */
static double harms_of(const GroupIncident *incident, const RunResult *result)
{
    const double *metrics = result->metrics;
    if (incident->cause == CAUSED_BY_DOUBLE_OWNERSHIP)
        return metrics[METRIC_DOUBLE_ASSIGNED];
    const bool is_refused =
        result->errors[ERROR_FENCED_INSTANCE_ID] + result->errors[ERROR_UNRELEASED_INSTANCE_ID] > 0;
    return (double)result->expulsions + fmax(metrics[METRIC_FATAL_ERRORS], is_refused) +
           metrics[METRIC_DOUBLE_ASSIGNED];
}

/* The runs go on after the logs end, so that a change cannot seem to help by putting the harm off. */
static bool measure_toll(CureBench *bench, const ReplayReading *reading, const Overrides *edits,
                         IncidentToll *toll)
{
    const ReplayStaging *staging = reading->staging;
    g_autoptr(Document) longer = document_copy(staging->document);
    derive_set(longer, in_scenario(), "duration",
               value_of_duration(staging->cast->incident->end - staging->origin + REPLAY_AFTERMATH));
    g_autoptr(Variant) variant = variant_new(longer, edits, bench->runner->exact, NULL);
    if (variant == NULL || variant->scenario == NULL)
        return false;
    IncidentToll sum = {0};
    for (int run = 0; run < bench->runs; run++) {
        g_autoptr(RunResult) result = replay_play(bench->runner, variant->scenario,
                                                  variant->scenario->seed + (uint64_t)run, &bench->steps);
        if (result == NULL)
            return false;
        sum.harms += harms_of(staging->cast->incident, result);
        sum.rebalances += result->metrics[METRIC_REBALANCES];
        sum.idle_s += result->metrics[METRIC_UNOWNED_PARTITION_S];
        sum.wait_s += fmax(result->judged[METRIC_LATENCY_MAX_S], 0);
    }
    *toll = (IncidentToll){sum.harms / bench->runs, sum.rebalances / bench->runs, sum.idle_s / bench->runs,
                           sum.wait_s / bench->runs};
    return true;
}

static int trend_of(double before, double after, double least)
{
    return fabs(after - before) < fmax(least, CLEAR_SHARE * before) ? 0 : after > before ? 1 : -1;
}

/* More rebalances are no harm in themselves, since a cooperative one takes two. */
static CureEffect effect_of(IncidentToll before, IncidentToll after)
{
    if (before.harms > 0 && after.harms == 0)
        return CURE_PREVENTS;
    const int trends[] = {trend_of(before.harms, after.harms, 0.9),
                          trend_of(before.idle_s, after.idle_s, CLEAR_WAIT_S),
                          trend_of(before.wait_s, after.wait_s, CLEAR_WAIT_S),
                          before.harms == 0 ? MIN(trend_of(before.rebalances, after.rebalances, 0.9), 0) : 0};
    bool gains = false;
    bool loses = false;
    for (size_t i = 0; i < G_N_ELEMENTS(trends); i++) {
        gains |= trends[i] < 0;
        loses |= trends[i] > 0;
    }
    return gains && loses ? CURE_TRADES : gains ? CURE_LESSENS : loses ? CURE_WORSENS : CURE_DOES_NOTHING;
}

/* A group that only formed has nothing to cure. */
static bool has_trouble(const IncidentReplay *replay)
{
    bool has_any = replay->incident->cause != CAUSED_BY_ROUTINE;
    for (int i = 0; i < (int)replay->cast->processes->len; i++)
        has_any |= cast_process(replay->cast, i)->next != NEVER;
    return has_any;
}

static void clear_cure(void *data)
{
    IncidentCure *cure = data;
    g_ptr_array_unref(cure->edits);
    g_ptr_array_unref(cure->needs);
}

static void try_cure(CureTrials *trials, CureBench *bench, const IncidentReplay *replay,
                     const bool *is_measured, CureKind kind)
{
    IncidentCure cure = {kind, overrides_new(), .needs = g_ptr_array_new_with_free_func(g_free)};
    for (int i = 0; i < replay->reading_count && cure.edits->len == 0; i++)
        if (is_measured[i])
            cure_propose(&cure, replay, &replay->readings[i], trials);
    trials->is_cut_short |= cure.edits->len > 0 && bench->steps > 3 * REPLAY_STEPS;
    bool is_tried = false;
    for (int i = 0; i < replay->reading_count && cure.edits->len > 0 && !trials->is_cut_short; i++) {
        if (is_measured[i] && measure_toll(bench, &replay->readings[i], cure.edits, &cure.tolls[i])) {
            cure.effects[i] = effect_of(trials->before[i], cure.tolls[i]);
            is_tried = true;
        }
    }
    if (is_tried)
        g_array_append_val(trials->cures, cure);
    else
        clear_cure(&cure);
}

CureTrials *cures_try(const IncidentReplay *replay, const Runner *runner)
{
    CureTrials *trials = g_new0(CureTrials, 1);
    trials->cures = g_array_new(FALSE, FALSE, sizeof(IncidentCure));
    g_array_set_clear_func(trials->cures, clear_cure);
    if (replay->reading_count == 0 || !reading_matches(&replay->readings[0]) || !has_trouble(replay))
        return trials;
    trials->runs = replay->readings[0].steps * CURE_RUNS * CURE_KIND_COUNT < REPLAY_STEPS ? CURE_RUNS : 1;
    cure_measure_absences(trials, &replay->readings[0]);
    /* A change can only be held against an absence whose length is known. */
    if (trials->unended > 0 && trials->longest_absence == 0)
        return trials;
    CureBench bench = {runner, .runs = trials->runs};
    g_autoptr(Overrides) none = overrides_new();
    bool is_measured[WAY_COUNT + 1] = {0};
    for (int i = 0; i < replay->reading_count; i++)
        is_measured[i] = reading_matches(&replay->readings[i]) &&
                         measure_toll(&bench, &replay->readings[i], none, &trials->before[i]);
    for (CureKind kind = 0; kind < CURE_KIND_COUNT; kind++)
        try_cure(trials, &bench, replay, is_measured, kind);
    return trials;
}

void cure_trials_free(CureTrials *trials)
{
    g_array_unref(trials->cures);
    g_free(trials);
}
