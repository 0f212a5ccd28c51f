#include "study/compare/compare.h"

#include "engine/failure.h"

void comparison_free(Comparison *comparison)
{
    for (ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count; one++) {
        g_free(one->label);
        g_ptr_array_unref(one->overrides);
        variant_unref(one->variant);
        g_free(one->outcomes);
    }
    g_free(comparison);
}

static void submit_with_seed(RunQueue *queue, Variant *variant, int run, int64_t tag, bool exact)
{
    (void)exact;
    run_queue_submit(queue, variant, variant->scenario->seed + (uint64_t)run, tag);
}

Comparison *comparison_new(int runs)
{
    Comparison *comparison = g_new0(Comparison, 1);
    comparison->submit = submit_with_seed;
    comparison->runs = runs;
    return comparison;
}

bool comparison_add(Comparison *comparison, const char *label, const Document *document,
                    const Overrides *overrides, bool exact, GError **error)
{
    g_assert(comparison->case_count < LIMIT_CASES);
    g_autoptr(Variant) variant = variant_new(document, overrides, exact, error);
    if (variant == NULL)
        return false;
    if (variant->scenario == NULL)
        return refuse(error, "%s", variant->refusal);
    comparison->seed = variant->scenario->seed;
    comparison->cases[comparison->case_count++] =
        (ComparedCase){.label = g_strdup(label),
                       .overrides = overrides_copy(overrides),
                       .variant = g_steal_pointer(&variant),
                       .outcomes = g_new(Outcome, (size_t)comparison->runs)};
    return true;
}

static void keep_outcome(void *context, int64_t number, const Outcome *outcome)
{
    Comparison *comparison = context;
    comparison->cases[number / comparison->runs].outcomes[number % comparison->runs] = *outcome;
}

Estimate comparison_difference(const Comparison *comparison, const ComparedCase *one,
                               const ComparedCase *other, Metric metric)
{
    g_autoptr(Sample) differences = sample_new();
    for (int run = 0; run < comparison->runs; run++)
        sample_add(differences, one->outcomes[run].metrics[metric] - other->outcomes[run].metrics[metric]);
    return sample_take(differences);
}

static void summarise(const Comparison *comparison, ComparedCase *one, const Criteria *criteria)
{
    g_autoptr(Tally) tally = tally_new(criteria);
    for (int run = 0; run < comparison->runs; run++)
        tally_add(tally, &one->outcomes[run]);
    one->summary = tally_take(tally);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        one->differences[metric] = comparison_difference(comparison, one, comparison->cases, metric);
}

void comparison_play(Comparison *comparison, const Criteria *criteria, const Runner *runner)
{
    const int runs = comparison->runs;
    const int total = comparison->case_count * runs;
    const Runner reporting = runner_for_report(runner);
    RunQueue *queue = run_queue_new(&reporting, total, keep_outcome, comparison);
    for (int number = 0; number < total; number++)
        comparison->submit(queue, comparison->cases[number / runs].variant, number % runs, number,
                           runner->exact);
    run_queue_finish(queue);
    comparison->criteria = *criteria;
    for (int i = 0; i < comparison->case_count; i++)
        summarise(comparison, &comparison->cases[i], criteria);
}
