#include "study/compare/compare.h"

#include "engine/failure.h"
#include "run/targets.h"
#include "study/flags/text.h"

#include <string.h>

void comparison_free(Comparison *comparison)
{
    for (Case *one = comparison->cases; one < comparison->cases + comparison->case_count; one++) {
        g_free(one->label);
        g_strfreev(one->assignments);
        g_clear_pointer(&one->variant, variant_unref);
        g_free(one->outcomes);
    }
    g_free(comparison);
}

static bool parse_case(const char *text, Case *one, GError **error)
{
    const char *colon = case_find_colon(text);
    one->label = g_strstrip(colon != NULL ? g_strndup(text, (size_t)(colon - text)) : g_strdup(text));
    g_auto(GStrv) words = split_outside_json(colon != NULL ? colon + 1 : "", " \t\n");
    g_autoptr(GStrvBuilder) assignments = g_strv_builder_new();
    for (char **word = words; *word != NULL; word++)
        if (**word != '\0')
            g_strv_builder_add(assignments, *word);
    one->assignments = g_strv_builder_end(assignments);
    if (colon == NULL && strchr(text, '=') != NULL)
        return refuse(error, "write it as 'LABEL: KEY=VALUE KEY=VALUE'");
    return one->label[0] != '\0' ? check_plain_text(one->label, error) : refuse(error, "the label is empty");
}

static bool add_case(Comparison *comparison, const Document *document, const char *text, bool exact,
                     GError **error)
{
    if (comparison->case_count == LIMIT_CASES)
        return refuse(error, "there are more than the limit of %d cases; use sweep", LIMIT_CASES);
    Case *one = &comparison->cases[comparison->case_count++];
    if (!parse_case(text, one, error))
        return false;
    for (const Case *other = comparison->cases; other < one; other++)
        if (g_strcmp0(other->label, one->label) == 0)
            return refuse(error, "an earlier case has that label");
    for (char **assignment = one->assignments; *assignment != NULL; assignment++)
        if (g_str_has_prefix(*assignment, "seed="))
            return refuse(error, "all cases share their seeds; use --seed");
    one->variant = variant_new(document, one->assignments, exact, error);
    if (one->variant == NULL)
        return false;
    if (one->variant->scenario == NULL)
        return refuse(error, "%s", one->variant->refusal);
    comparison->seed = one->variant->scenario->seed;
    one->outcomes = g_new(Outcome, (size_t)comparison->runs);
    return true;
}

static bool add_cases(Comparison *comparison, const Document *document, char *const *texts, bool exact,
                      GError **error)
{
    if (texts[1] == NULL && !add_case(comparison, document, "as written", exact, error))
        return false;
    for (; *texts != NULL; texts++) {
        if (!add_case(comparison, document, *texts, exact, error)) {
            g_prefix_error(error, "--case '%.100s': ", *texts);
            return false;
        }
    }
    return true;
}

Comparison *comparison_new(const Document *document, char *const *texts, int runs, bool exact, GError **error)
{
    Comparison *comparison = g_new0(Comparison, 1);
    comparison->runs = runs;
    if (add_cases(comparison, document, texts, exact, error))
        return comparison;
    g_prefix_error(error, "%s: ", document->origin);
    comparison_free(comparison);
    return NULL;
}

static void keep_outcome(void *context, int64_t number, const Outcome *outcome)
{
    Comparison *comparison = context;
    comparison->cases[number / comparison->runs].outcomes[number % comparison->runs] = *outcome;
}

Estimate comparison_difference(const Comparison *comparison, const Case *one, const Case *other,
                               Metric metric)
{
    g_autoptr(Sample) differences = sample_new();
    for (int run = 0; run < comparison->runs; run++)
        sample_add(differences, one->outcomes[run].metrics[metric] - other->outcomes[run].metrics[metric]);
    return sample_take(differences);
}

static void summarise(const Comparison *comparison, Case *one, const Criteria *criteria)
{
    g_autoptr(Tally) tally = tally_new(criteria);
    for (int run = 0; run < comparison->runs; run++)
        tally_add(tally, &one->outcomes[run]);
    one->summary = tally_take(tally);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        one->differences[metric] = comparison_difference(comparison, one, comparison->cases, metric);
}

void comparison_summarise(Comparison *comparison, const Criteria *criteria)
{
    comparison->criteria = *criteria;
    for (int i = 0; i < comparison->case_count; i++)
        summarise(comparison, &comparison->cases[i], criteria);
}

void comparison_play(Comparison *comparison, const Criteria *criteria, const Runner *runner)
{
    const int runs = comparison->runs;
    const int total = comparison->case_count * runs;
    RunQueue *queue = run_queue_new(runner, total, keep_outcome, comparison);
    for (int number = 0; number < total; number++)
        run_queue_submit(queue, comparison->cases[number / runs].variant,
                         comparison->seed + (uint64_t)(number % runs), number);
    run_queue_finish(queue);
    comparison_summarise(comparison, criteria);
}

GPtrArray *comparison_timelines(const Comparison *comparison, bool exact)
{
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)run_result_free);
    const RunOptions options = {.seed = comparison->seed, .exact = exact, .with_timeline = true};
    g_autoptr(GArray) slos = g_array_new(FALSE, FALSE, sizeof(Bound));
    g_array_append_vals(slos, comparison->criteria.targets, (guint)comparison->criteria.target_count);
    for (int i = 0; i < comparison->case_count; i++)
        g_ptr_array_add(results, run_for_targets(comparison->cases[i].variant->scenario, &options,
                                                 (Targets){.slos = slos}));
    return results;
}
