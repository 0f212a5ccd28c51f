#include "study/tune/candidates.h"

#include "kafka/spelling.h"
#include "scenario/override/derive.h"
#include "study/range.h"

#include <string.h>

static void candidate_free(void *memory)
{
    TuneCandidate *candidate = memory;
    g_ptr_array_unref(candidate->edits);
    variant_unref(candidate->variant);
    g_array_unref(candidate->outcomes);
    g_free(candidate);
}

CandidatePool *pool_new(Document *scene, bool has_drills, uint64_t first_seed, const Runner *runner)
{
    CandidatePool *pool = g_new(CandidatePool, 1);
    *pool =
        (CandidatePool){.scene = scene,
                        .has_drills = has_drills,
                        .first_seed = first_seed,
                        .first_seeds = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                        .runner = *runner,
                        .by_edits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, candidate_free)};
    return pool;
}

void pool_free(CandidatePool *pool)
{
    g_hash_table_unref(pool->by_edits);
    g_array_unref(pool->first_seeds);
    document_free(pool->scene);
    g_free(pool);
}

static bool makes_static(const Overrides *edits, const char *entry)
{
    g_autofree char *own = g_strdup_printf("consumers/%s/", entry);
    for (guint i = 0; i < edits->len; i++) {
        const Override *edit = overrides_at(edits, i);
        if (g_str_has_prefix(edit->key, own) && spelling_means(key_field(edit->key), "group.instance.id"))
            return !value_is_absent(edit->value);
    }
    return false;
}

static Variant *variant_in_scene(const CandidatePool *pool, const Overrides *edits)
{
    g_autoptr(Overrides) all = overrides_copy(edits);
    for (int i = 0; pool->has_drills && i < document_event_count(pool->scene); i++)
        if (g_strcmp0(document_value(pool->scene, in_event(i), "do").text, event_kind_name(EVENT_DEPLOY)) ==
                0 &&
            makes_static(edits, document_value(pool->scene, in_event(i), "who").text))
            overrides_add(all, value_of_text("statefulset"), "events/%d/strategy", i);
    g_autoptr(GError) problem = NULL;
    Variant *variant = variant_new(pool->scene, all, pool->runner.exact, &problem);
    return variant != NULL ? variant : variant_new_refused(problem->message);
}

TuneCandidate *pool_candidate(CandidatePool *pool, const Overrides *edits)
{
    g_autofree char *text = overrides_join(edits, "\n");
    TuneCandidate *candidate = g_hash_table_lookup(pool->by_edits, text);
    if (candidate != NULL)
        return candidate;
    candidate = g_new(TuneCandidate, 1);
    Variant *variant = variant_in_scene(pool, edits);
    *candidate = (TuneCandidate){overrides_copy(edits), variant, g_array_new(FALSE, FALSE, sizeof(Outcome)),
                                 variant->scenario == NULL};
    g_hash_table_insert(pool->by_edits, g_steal_pointer(&text), candidate);
    return candidate;
}

/* The candidates that one queue plays. A run's tag is the place of its candidate. */
typedef struct CandidateHeat {
    CandidatePool *pool;
    GPtrArray *candidates;
    DropRule rule;
    RunQueue *queue;
    double progress_of_run;
} CandidateHeat;

static bool needs_no_more(const CandidateHeat *heat, const TuneCandidate *candidate)
{
    return candidate->is_unplayable || (heat->rule.is_decided != NULL && candidate->outcomes->len > 0 &&
                                        heat->rule.is_decided(heat->rule.context, candidate));
}

static void keep_run_of_candidate(void *context, int64_t tag, const Outcome *outcome)
{
    const CandidateHeat *heat = context;
    TuneCandidate *candidate = heat->candidates->pdata[tag];
    g_array_append_vals(candidate->outcomes, outcome, 1);
    candidate->is_unplayable = outcome->status == STATUS_REFUSED;
    heat->pool->runs++;
    heat->pool->steps += outcome->steps;
    heat->pool->progress += heat->progress_of_run;
    if (heat->pool->stage != NULL)
        runner_begin_stage(&heat->pool->runner, heat->pool->progress, "%s", heat->pool->stage);
    if (needs_no_more(heat, candidate))
        run_queue_drop(heat->queue, tag);
    for (guint i = 0; pool_is_spent(heat->pool) && i < heat->candidates->len; i++)
        run_queue_drop(heat->queue, i);
}

static uint64_t seed_in_pool(const CandidatePool *pool, int run)
{
    return (guint)run < pool->first_seeds->len ? g_array_index(pool->first_seeds, uint64_t, run)
                                               : pool->first_seed + (uint64_t)run;
}

bool pool_play(CandidatePool *pool, const GPtrArray *candidates, int runs, DropRule rule, GError **error)
{
    g_autoptr(GPtrArray) playing = g_ptr_array_new();
    CandidateHeat heat = {.pool = pool, .candidates = playing, .rule = rule};
    g_autofree int *first_runs = g_new0(int, candidates->len + 1);
    int64_t expected = 0;
    for (guint i = 0; i < candidates->len && !pool_is_spent(pool); i++) {
        TuneCandidate *candidate = candidates->pdata[i];
        if (candidate_runs(candidate) >= runs || needs_no_more(&heat, candidate) ||
            g_ptr_array_find(playing, candidate, NULL))
            continue;
        first_runs[playing->len] = candidate_runs(candidate);
        expected += runs - candidate_runs(candidate);
        g_ptr_array_add(playing, candidate);
    }
    heat.progress_of_run = (pool->progress_to - pool->progress) / 2 / (double)MAX(expected, 1);
    heat.queue = run_queue_new(&pool->runner, expected, keep_run_of_candidate, &heat);
    for (int run = 0; run < runs; run++)
        for (guint i = 0; i < playing->len; i++)
            if (run >= first_runs[i])
                run_queue_submit(heat.queue, ((TuneCandidate *)playing->pdata[i])->variant,
                                 seed_in_pool(pool, run), i);
    run_queue_finish(heat.queue);
    return runner_goes_on(&pool->runner, error);
}

bool pool_play_one(CandidatePool *pool, TuneCandidate *candidate, int runs, GError **error)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, candidate);
    return pool_play(pool, one, runs, (DropRule){0}, error);
}

typedef struct SeededOutcome {
    uint64_t seed;
    double figure;
    Outcome outcome;
} SeededOutcome;

static int worst_seed_first(const void *a, const void *b)
{
    const double one = ((const SeededOutcome *)a)->figure;
    const double other = ((const SeededOutcome *)b)->figure;
    return (one < other) - (one > other);
}

void pool_stratify_seeds(CandidatePool *pool, TuneCandidate *only, Metric metric, int count)
{
    const int played = candidate_runs(only);
    g_assert(g_hash_table_size(pool->by_edits) == 1 && pool->first_seeds->len == 0 && played % count == 0);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(SeededOutcome));
    for (int run = 0; run < played; run++) {
        const Outcome *outcome = candidate_outcome(only, run);
        const double figure = isnan(outcome->judged[metric]) ? HUGE_VAL : outcome->judged[metric];
        g_array_append_vals(runs, &(SeededOutcome){seed_in_pool(pool, run), figure, *outcome}, 1);
    }
    g_array_sort(runs, worst_seed_first);
    for (int run = 0; run < played; run++) {
        const SeededOutcome *chosen =
            &g_array_index(runs, SeededOutcome, run % count * (played / count) + run / count);
        g_array_append_val(pool->first_seeds, chosen->seed);
        g_array_index(only->outcomes, Outcome, run) = chosen->outcome;
    }
}

void pool_begin_stage(CandidatePool *pool, const char *stage, double from, double to)
{
    pool->stage = stage;
    pool->progress = fmax(pool->progress, from);
    pool->progress_to = fmax(pool->progress, to);
    runner_begin_stage(&pool->runner, pool->progress, "%s", stage);
}

Summary candidate_summary(const TuneCandidate *candidate, const Criteria *criteria, int runs)
{
    g_assert(runs <= candidate_runs(candidate));
    g_autoptr(Tally) tally = tally_new(criteria);
    for (int run = 0; run < runs; run++)
        tally_add(tally, candidate_outcome(candidate, run));
    return tally_take(tally);
}
