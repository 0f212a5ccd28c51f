#include "study/trial.h"

#include <string.h>

enum { FEWEST_FIRST_RUNS = 3 };

static void clear_trial(void *memory)
{
    Trial *trial = memory;
    g_strfreev(trial->assignments);
    g_free(trial->refusal);
}

GArray *trials_new(void)
{
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_array_set_clear_func(trials, clear_trial);
    return trials;
}

const Trial *trials_find(const GArray *trials, double value)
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
    const Trial trial = {.value = value, .assignments = assignments};
    return trial_at(g_array_insert_val(trials, place, trial), place);
}

/* A trial while it is played. */
typedef struct Attempt {
    Trial *trial;
    Variant *variant;
    Tally *tally;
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
    Outcome judged = *outcome;
    memcpy(judged.metrics, judged.judged, sizeof judged.metrics);
    tally_add(g_array_index((GArray *)attempts, Attempt, index).tally, &judged);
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
        Variant *variant = g_array_index(attempts, Attempt, i).variant;
        const uint64_t seed = variant->scenario != NULL ? variant->scenario->seed : 0;
        for (int64_t run = g_array_index(attempts, Attempt, i).next_run; run < runs; run++)
            run_queue_submit(queue, variant, seed + (uint64_t)run, i);
    }
    run_queue_finish(queue);
}

bool trials_play(GArray *trials, const Document *document, int runs, const Criteria *criteria,
                 const Runner *runner, GError **error)
{
    g_autoptr(GArray) attempts = g_array_new(FALSE, FALSE, sizeof(Attempt));
    g_array_set_clear_func(attempts, clear_attempt);
    for (guint i = 0; i < trials->len; i++) {
        Trial *trial = trial_at(trials, i);
        if (trial->played)
            continue;
        Variant *variant = trial->assignments != NULL
                               ? variant_new(document, trial->assignments, runner->exact, error)
                               : variant_new_refused("no process is left");
        if (variant == NULL)
            return false;
        const Attempt attempt = {trial, variant, tally_new(criteria), 0};
        g_array_append_val(attempts, attempt);
    }
    const int64_t misses = runs - criteria_passes_needed(criteria, runs);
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
