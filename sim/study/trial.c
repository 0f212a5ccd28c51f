#include "study/trial.h"

#include <string.h>

/* With its fresh runs a trial has four times as many, but no more than it takes to show a share of 95%. */
enum { RECHECK_FACTOR = 4, MOST_RUNS_WITH_RECHECK = 80 };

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
    char *memo_key; /* NULL without a memo, or if the variant is refused */
} TrialInPlay;

/* Some trials, which are played side by side on the same seeds. */
typedef struct TrialRound {
    const TrialRules *rules;
    GArray *in_play;
    RunQueue *queue;
    int64_t first_run; /* the place of the first seed */
    int64_t runs;
    int64_t misses; /* that a trial may have and still pass */
} TrialRound;

static void clear_trial_in_play(void *memory)
{
    TrialInPlay *playing = memory;
    variant_unref(playing->variant);
    tally_free(playing->tally);
    g_free(playing->memo_key);
}

static uint64_t seed_of_run(const TrialRound *round, const TrialInPlay *playing, int64_t run)
{
    const Scenario *scenario = playing->variant->scenario;
    return (scenario != NULL ? scenario->seed : 0) + (uint64_t)(round->first_run + run);
}

static bool is_certain(const TrialRound *round, const Summary *so_far)
{
    const bool fails = so_far->runs - so_far->passed > round->misses;
    if (round->rules->stops_once_passed)
        return fails || so_far->passed >= MAX(round->runs - round->misses, 1);
    /* A figure has no interval without a second run. */
    return fails && so_far->runs >= 2;
}

static void count_outcome(void *context, int64_t index, const Outcome *outcome)
{
    const TrialRound *round = context;
    const TrialInPlay *playing = &g_array_index(round->in_play, TrialInPlay, index);
    const Summary *so_far = &playing->tally->summary;
    if (playing->memo_key != NULL)
        run_memo_keep(round->rules->memo, playing->memo_key, seed_of_run(round, playing, so_far->runs),
                      outcome);
    Outcome judged = *outcome;
    memcpy(judged.metrics, judged.judged, sizeof judged.metrics);
    tally_add(playing->tally, &judged);
    caveats_add(playing->trial->caveats, outcome->caveats, "");
    playing->trial->skipped_until = MAX(playing->trial->skipped_until, outcome->skipped_until);
    if (is_certain(round, so_far))
        run_queue_drop(round->queue, index);
}

static void submit_run(const TrialRound *round, guint index, int64_t run)
{
    const TrialInPlay *playing = &g_array_index(round->in_play, TrialInPlay, index);
    const uint64_t seed = seed_of_run(round, playing, run);
    const Outcome *known =
        playing->memo_key != NULL ? run_memo_find(round->rules->memo, playing->memo_key, seed) : NULL;
    if (known != NULL)
        run_queue_submit_known(round->queue, playing->variant, known, index);
    else
        run_queue_submit(round->queue, playing->variant, seed, index);
}

/* A trial's runs count in the order of their seeds, up to the one that makes its answer certain. The trials
 * take turns, so that a thread has seldom begun a run by the time that it is dropped. */
static void play_round(TrialRound *round)
{
    round->queue =
        run_queue_new(round->rules->runner, round->runs * round->in_play->len, count_outcome, round);
    for (int64_t run = 0; run < round->runs; run++)
        for (guint i = 0; i < round->in_play->len; i++)
            submit_run(round, i, run);
    run_queue_finish(round->queue);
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
        const bool is_remembered = rules->memo != NULL && variant->scenario != NULL;
        const TrialInPlay playing = {trial, variant, tally_new(rules->criteria),
                                     is_remembered ? run_memo_key(variant, runner) : NULL};
        g_array_append_val(in_play, playing);
    }
    play_round(&(TrialRound){rules, in_play, NULL, first_run, runs, misses});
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
    g_assert(trial_holds(trial));
    const int64_t in_all = MIN(RECHECK_FACTOR * rules->runs, MOST_RUNS_WITH_RECHECK);
    if (in_all <= rules->runs)
        return true;
    /* If the trial stopped at a certain pass, the seeds that it left out are played now. */
    const int64_t played = trial->summary.runs;
    const int64_t misses = misses_allowed(rules->criteria, in_all) - (played - trial->summary.passed);
    g_autoptr(GArray) again = trials_new();
    Overrides *copy = point != NULL ? overrides_copy(point) : NULL;
    const Summary *fresh = &trials_add(again, trial->at, copy)->summary;
    if (!play_from(again, rules, played, in_all - played, misses, error))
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
