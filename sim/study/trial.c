#include "study/trial.h"

#include <string.h>

/* With its fresh runs a trial has four times as many, but no more than it takes to show a share of 95%. */
enum { FEWEST_FIRST_RUNS = 3, RECHECK_FACTOR = 4, MOST_RUNS_WITH_RECHECK = 80 };

static void clear_trial(void *memory)
{
    Trial *trial = memory;
    g_clear_pointer(&trial->point, g_ptr_array_unref);
    g_free(trial->refusal);
    g_ptr_array_unref(trial->caveats);
}

GArray *trials_new(void)
{
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_array_set_clear_func(trials, clear_trial);
    return trials;
}

/* Returns the first key in which the two differ, or MOST_SEARCH_KEYS if there is none. */
static int first_difference(const Coordinates *one, const Coordinates *other)
{
    int key = 0;
    while (key < MOST_SEARCH_KEYS && one->of_key[key] == other->of_key[key])
        key++;
    return key;
}

static bool lies_after(const Coordinates *one, const Coordinates *other)
{
    const int key = first_difference(one, other);
    return key < MOST_SEARCH_KEYS && one->of_key[key] > other->of_key[key];
}

Trial *trials_find(const GArray *trials, Coordinates at)
{
    for (guint i = 0; i < trials->len; i++)
        if (first_difference(&trial_at(trials, i)->at, &at) == MOST_SEARCH_KEYS)
            return trial_at(trials, i);
    return NULL;
}

Trial *trials_add(GArray *trials, Coordinates at, Overrides *point)
{
    if (trials_find(trials, at) != NULL) {
        g_clear_pointer(&point, g_ptr_array_unref);
        return NULL;
    }
    guint place = trials->len;
    while (place > 0 && lies_after(&trial_at(trials, place - 1)->at, &at))
        place--;
    const Trial trial = {.at = at, .point = point, .caveats = caveats_new()};
    return trial_at(g_array_insert_val(trials, place, trial), place);
}

/* What a trial needs only while its runs are played. */
typedef struct TrialInPlay {
    Trial *trial;
    Variant *variant;
    Tally *tally;
    int64_t first_run; /* the place of its first seed */
    int64_t next_run;
} TrialInPlay;

static void clear_trial_in_play(void *memory)
{
    TrialInPlay *playing = memory;
    variant_unref(playing->variant);
    tally_free(playing->tally);
}

static void count_outcome(void *in_play, int64_t index, const Outcome *outcome)
{
    const TrialInPlay *playing = &g_array_index((GArray *)in_play, TrialInPlay, index);
    Outcome judged = *outcome;
    memcpy(judged.metrics, judged.judged, sizeof judged.metrics);
    tally_add(playing->tally, &judged);
    caveats_add(playing->trial->caveats, outcome->caveats, "");
    playing->trial->skipped_until = MAX(playing->trial->skipped_until, outcome->skipped_until);
}

/* Brings every trial that has missed at most `misses` times up to `runs` runs. */
static void play_up_to(GArray *in_play, int64_t runs, int64_t misses, const Runner *runner)
{
    int64_t expected = 0;
    for (guint i = 0; i < in_play->len; i++) {
        TrialInPlay *playing = &g_array_index(in_play, TrialInPlay, i);
        const Summary *so_far = &playing->tally->summary;
        playing->next_run = so_far->runs - so_far->passed > misses ? runs : so_far->runs;
        expected += runs - playing->next_run;
    }
    RunQueue *queue = run_queue_new(runner, expected, count_outcome, in_play);
    for (guint i = 0; i < in_play->len; i++) {
        const TrialInPlay *playing = &g_array_index(in_play, TrialInPlay, i);
        Variant *variant = playing->variant;
        const uint64_t seed = variant->scenario != NULL ? variant->scenario->seed : 0;
        for (int64_t run = playing->next_run; run < runs; run++)
            run_queue_submit(queue, variant, seed + (uint64_t)(playing->first_run + run), i);
    }
    run_queue_finish(queue);
}

/* A trial passes if at most `misses` of its runs fail. */
static bool play_from(GArray *trials, const TrialRules *rules, int64_t first_run, int64_t runs,
                      int64_t misses, GError **error)
{
    g_assert(runs > 0);
    const Runner *runner = rules->runner;
    g_autoptr(GArray) in_play = g_array_new(FALSE, FALSE, sizeof(TrialInPlay));
    g_array_set_clear_func(in_play, clear_trial_in_play);
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trial_at(trials, i);
        if (trial->played)
            continue;
        Variant *variant = trial->point != NULL
                               ? variant_new(rules->document, trial->point, runner->exact, error)
                               : variant_new_refused("no process is left");
        if (variant == NULL)
            return false;
        const TrialInPlay playing = {trial, variant, tally_new(rules->criteria), first_run, 0};
        g_array_append_val(in_play, playing);
    }
    play_up_to(in_play, CLAMP(misses + 1, MIN(FEWEST_FIRST_RUNS, runs), runs), misses, runner);
    play_up_to(in_play, runs, misses, runner);
    if (!runner_goes_on(runner, error))
        return false;
    for (guint i = 0; i < in_play->len; i++) {
        const TrialInPlay *playing = &g_array_index(in_play, TrialInPlay, i);
        Trial *trial = playing->trial;
        trial->summary = tally_take(playing->tally);
        trial->summary.passes =
            trial->summary.runs - trial->summary.passed <= misses && trial->summary.passed > 0;
        trial->refusal = g_strdup(playing->variant->refusal);
        trial->played = true;
    }
    return true;
}

static int64_t misses_allowed(const Criteria *criteria, int64_t runs)
{
    return runs - criteria_passes_needed(criteria, runs);
}

bool trials_play(GArray *trials, const TrialRules *rules, GError **error)
{
    return play_from(trials, rules, 0, rules->runs, misses_allowed(rules->criteria, rules->runs), error);
}

bool trial_recheck(Trial *trial, const Overrides *point, const TrialRules *rules, GError **error)
{
    g_assert(trial_holds(trial) && trial->summary.runs == rules->runs);
    const int64_t in_all = MIN(RECHECK_FACTOR * rules->runs, MOST_RUNS_WITH_RECHECK);
    if (in_all <= rules->runs)
        return true;
    const int64_t misses = misses_allowed(rules->criteria, in_all) - (rules->runs - trial->summary.passed);
    g_autoptr(GArray) again = trials_new();
    Overrides *copy = point != NULL ? overrides_copy(point) : NULL;
    const Summary *fresh = &trials_add(again, trial->at, copy)->summary;
    if (!play_from(again, rules, rules->runs, in_all - rules->runs, misses, error))
        return false;
    if (trial->fresh_runs == 0)
        caveats_merge(trial->caveats, trial_at(again, 0)->caveats, "");
    if (trial->fresh_runs == 0 || fresh->passed < trial->fresh_passed) {
        trial->fresh_runs = fresh->runs;
        trial->fresh_passed = fresh->passed;
    }
    trial->is_refuted = !fresh->passes;
    return true;
}
