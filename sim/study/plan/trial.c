#include "study/plan/trial.h"

#include <string.h>

/* With its fresh runs a trial has four times as many, but no more than it takes to show a share of 95%. */
enum { FEWEST_FIRST_RUNS = 3, RECHECK_FACTOR = 4, MOST_RUNS_WITH_RECHECK = 80 };

static void clear_trial(void *memory)
{
    Trial *trial = memory;
    g_strfreev(trial->assignments);
    g_free(trial->refusal);
    g_ptr_array_unref(trial->caveats);
}

GArray *trials_new(void)
{
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_array_set_clear_func(trials, clear_trial);
    return trials;
}

Trial *trials_find(const GArray *trials, double value)
{
    for (guint i = 0; i < trials->len; i++)
        if (trial_at(trials, i)->value == value)
            return trial_at(trials, i);
    return NULL;
}

Trial *trials_add(GArray *trials, double value, char **assignments)
{
    if (trials_find(trials, value) != NULL) {
        g_strfreev(assignments);
        return NULL;
    }
    guint place = trials->len;
    while (place > 0 && trial_at(trials, place - 1)->value > value)
        place--;
    const Trial trial = {.value = value, .assignments = assignments, .caveats = caveats_new()};
    return trial_at(g_array_insert_val(trials, place, trial), place);
}

/* A trial while it is played. */
typedef struct Attempt {
    Trial *trial;
    Variant *variant;
    Tally *tally;
    int64_t first_run; /* the place of its first seed */
    int64_t next_run;
} Attempt;

static void clear_attempt(void *memory)
{
    Attempt *attempt = memory;
    variant_unref(attempt->variant);
    tally_free(attempt->tally);
}

static void count_outcome(void *attempts, int64_t index, const Outcome *outcome)
{
    const Attempt *attempt = &g_array_index((GArray *)attempts, Attempt, index);
    Outcome judged = *outcome;
    memcpy(judged.metrics, judged.judged, sizeof judged.metrics);
    tally_add(attempt->tally, &judged);
    caveats_add(attempt->trial->caveats, outcome->caveats, "");
}

/* Brings every attempt that has missed at most `misses` times up to `runs` runs. */
static void play_up_to(GArray *attempts, int64_t runs, int64_t misses, const Runner *runner)
{
    int64_t expected = 0;
    for (guint i = 0; i < attempts->len; i++) {
        Attempt *attempt = &g_array_index(attempts, Attempt, i);
        const Summary *so_far = &attempt->tally->summary;
        attempt->next_run = so_far->runs - so_far->passed > misses ? runs : so_far->runs;
        expected += runs - attempt->next_run;
    }
    RunQueue *queue = run_queue_new(runner, expected, count_outcome, attempts);
    for (guint i = 0; i < attempts->len; i++) {
        const Attempt *attempt = &g_array_index(attempts, Attempt, i);
        Variant *variant = attempt->variant;
        const uint64_t seed = variant->scenario != NULL ? variant->scenario->seed : 0;
        for (int64_t run = attempt->next_run; run < runs; run++)
            run_queue_submit(queue, variant, seed + (uint64_t)(attempt->first_run + run), i);
    }
    run_queue_finish(queue);
}

/* A trial passes if at most `misses` of its runs fail. */
static bool play_from(GArray *trials, const TrialRules *rules, int64_t first_run, int64_t runs,
                      int64_t misses, GError **error)
{
    const Runner *runner = rules->runner;
    g_autoptr(GArray) attempts = g_array_new(FALSE, FALSE, sizeof(Attempt));
    g_array_set_clear_func(attempts, clear_attempt);
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trial_at(trials, i);
        if (trial->played)
            continue;
        Variant *variant = trial->assignments != NULL
                               ? variant_new(rules->document, trial->assignments, runner->exact, error)
                               : variant_new_refused("no process is left");
        if (variant == NULL)
            return false;
        const Attempt attempt = {trial, variant, tally_new(rules->criteria), first_run, 0};
        g_array_append_val(attempts, attempt);
    }
    play_up_to(attempts, CLAMP(misses + 1, MIN(FEWEST_FIRST_RUNS, runs), runs), misses, runner);
    play_up_to(attempts, runs, misses, runner);
    for (guint i = 0; i < attempts->len; i++) {
        const Attempt *attempt = &g_array_index(attempts, Attempt, i);
        Trial *trial = attempt->trial;
        trial->summary = tally_take(attempt->tally);
        trial->summary.passes =
            trial->summary.runs - trial->summary.passed <= misses && trial->summary.passed > 0;
        trial->refusal = g_strdup(attempt->variant->refusal);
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

bool trial_recheck(Trial *trial, char *const *assignments, const TrialRules *rules, GError **error)
{
    g_assert(trial_holds(trial) && trial->summary.runs == rules->runs);
    const int64_t in_all = MIN(RECHECK_FACTOR * rules->runs, MOST_RUNS_WITH_RECHECK);
    if (in_all <= rules->runs)
        return true;
    const int64_t misses = misses_allowed(rules->criteria, in_all) - (rules->runs - trial->summary.passed);
    g_autoptr(GArray) again = trials_new();
    const Summary *fresh = &trials_add(again, trial->value, g_strdupv((char **)assignments))->summary;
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
