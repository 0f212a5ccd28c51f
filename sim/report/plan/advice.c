#include "report/plan/advice.h"

#include "report/page/prose.h"
#include "study/caveats/batch_fill.h"

#include <math.h>

enum { MOST_SPANS_LISTED = 12 };

static char *describe_spans(const Plan *plan, const GArray *trials)
{
    g_autoptr(GArray) spans = plan_spans(trials);
    GString *text = g_string_new("");
    for (guint i = 0; i < MIN(spans->len, MOST_SPANS_LISTED); i++) {
        const TrialSpan span = g_array_index(spans, TrialSpan, i);
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", plan_value(plan, span.first).text);
        if (span.last > span.first)
            g_string_append_printf(text, " to %s", plan_value(plan, span.last).text);
    }
    if (spans->len > MOST_SPANS_LISTED)
        g_string_append_printf(text, " and %u more ranges", spans->len - MOST_SPANS_LISTED);
    return g_string_free(text, FALSE);
}

int plan_total_processes(const Plan *plan)
{
    int total = 0;
    for (int i = 0; i < plan->example->scenario->entry_count; i++)
        total += plan->example->scenario->entries[i].count;
    return total;
}

/* A bare key is set in every place that it fits, so the value alone would understate what it takes. */
static void append_total(GString *text, const Plan *plan)
{
    const int places = plan->present.places;
    const char *field = key_field(plan->key);
    if (places > 1)
        g_string_append_printf(text, " in each of %d %s", places,
                               plan->present.is_of_topics ? "topics" : "consumer entries");
    if (plan->one_down != NULL && plan->example->scenario->entry_count > 1)
        g_string_append_printf(text, ", which makes %s pods in all",
                               units_count(plan_total_processes(plan)).text);
    else if (places > 1 && (g_str_equal(field, "partitions") || g_str_equal(field, "rate")))
        g_string_append_printf(text, ", which makes %s in all", figure(places * plan->advice.value).text);
}

static void append_where_met(GString *text, const Plan *plan)
{
    g_autofree char *feasible = describe_spans(plan, plan->trials);
    g_string_append_printf(text, " The targets are met at %s", feasible);
    if (plan->one_down != NULL) {
        g_autofree char *down = describe_spans(plan, plan->one_down);
        g_string_append_printf(text, " with all processes up, and at %s with one down",
                               down[0] != '\0' ? down : "none of these sizes");
    }
    g_string_append_c(text, '.');
}

double plan_share_at_least(const Trial *trial)
{
    return share_at_least(trial->summary.passed + trial->fresh_passed,
                          trial->summary.runs + trial->fresh_runs);
}

static bool is_any_refuted(const GArray *trials)
{
    for (guint i = 0; trials != NULL && i < trials->len; i++)
        if (trial_at(trials, i)->is_refuted)
            return true;
    return false;
}

/* What no run met is the first thing to know of a pass. */
static void append_untested(GString *text, const Trial *trial, const char *where)
{
    int missed_by_all = 0;
    for (guint i = 0; i < trial->caveats->len; i++) {
        const Caveat *caveat = trial->caveats->pdata[i];
        if (caveat->runs >= trial->summary.runs + trial->fresh_runs && missed_by_all++ == 0)
            g_string_append_printf(text, " NOT TESTED AS WRITTEN in any run at %s: %s.", where, caveat->text);
    }
    if (missed_by_all > 0 && trial->caveats->len > 1)
        g_string_append(text, " The caveats have more.");
    else if (missed_by_all == 0 && trial->caveats->len > 0)
        g_string_append_printf(text, " At %s not every fault was met as written; see the caveats.", where);
}

static void append_doubts(GString *text, const Plan *plan)
{
    const Trial *chosen = plan_trial(plan, plan->advice.value);
    const Trial *down = plan->one_down != NULL ? find_tried(plan->one_down, tried_value(chosen)) : NULL;
    const VerdictCode gravest = summary_gravest(&chosen->summary);
    if (down != NULL && down->is_refuted)
        g_string_append(text, " With one down, fresh seeds fail too often at this size.");
    else if (is_any_refuted(plan->trials) || is_any_refuted(plan->outside) || is_any_refuted(plan->one_down))
        g_string_append(text, " Not all of those values hold on fresh seeds.");
    if (plan->advice.is_cut_by_start)
        g_string_append_printf(text, " The range starts at %s, and a lower start may give other advice.",
                               plan_value(plan, 0).text);
    if (plan->advice.is_cut_by_end)
        g_string_append_printf(text, " The range ends at %s, and a higher end may give other advice.",
                               plan_value(plan, plan->trials->len - 1).text);
    if (verdict_is_notable(gravest))
        g_string_append_printf(text, " Though the targets are met, the verdict is %s in %.0f of %.0f runs.",
                               verdict_word(gravest), (double)chosen->summary.by_verdict[gravest],
                               (double)chosen->summary.runs);
    if (plan_share_at_least(chosen) < plan->rules.criteria->share)
        g_string_append_printf(text, " These runs show only that at least %.0f%% of runs pass; add --runs.",
                               floor(100 * plan_share_at_least(chosen)));
}

/* Returns the warning for a value that passes although no batch filled, or NULL if none is due. */
static char *describe_unfilled(const Plan *plan, const Trial *trial)
{
    if (trial == NULL || !trial->summary.passes)
        return NULL;
    g_autoptr(Variant) variant =
        variant_new(plan->rules.document, trial->point, plan->rules.runner->exact, NULL);
    return batch_fill_caveat(variant->scenario, trial->summary.fullest_batch);
}

/* Finds a value that passes although no batch filled and a full one is a danger: the advised one, or else the
 * lowest. It returns NULL if there is none. */
static const Trial *find_unfilled(const Plan *plan)
{
    const Trial *trial = plan_trial(plan, plan->advice.value);
    for (guint i = 0;; trial = trial_at(plan->trials, i++)) {
        g_autofree char *unfilled = describe_unfilled(plan, trial);
        if (unfilled != NULL || i == plan->trials->len)
            return unfilled != NULL ? trial : NULL;
    }
}

static void append_unfilled(GString *text, const Plan *plan)
{
    const Trial *trial = find_unfilled(plan);
    if (trial != NULL)
        g_string_append_printf(text, " No batch filled, and a full one is a danger, as at %s.",
                               range_format(&plan->range, tried_value(trial)).text);
}

static void append_no_value(GString *text, const Plan *plan)
{
    const Text from = plan_value(plan, 0);
    const Text to = plan_value(plan, plan->trials->len - 1);
    g_autofree char *feasible = describe_spans(plan, plan->trials);
    if (plan->advice.kind == ADVICE_ANY)
        g_string_append_printf(text,
                               "Every %s that was tried, from %s to %s, meets the targets, so the range "
                               "holds no limit to go by.",
                               plan->key, from.text, to.text);
    else if (plan->advice.kind == ADVICE_UNCONFIRMED)
        g_string_append_printf(text,
                               "NOTHING IS SAFE: %s passes the first runs at %s, but each value that was "
                               "played again on fresh seeds failed too often.",
                               plan->key, feasible);
    else
        g_string_append_printf(text, "NOTHING PASSES: no %s from %s to %s meets the targets.", plan->key,
                               from.text, to.text);
    if (plan->advice.kind == ADVICE_ANY)
        append_untested(text, trial_at(plan->trials, 0), from.text);
    if (plan->outside->len > 0 && trial_holds(trial_at(plan->outside, 0)))
        g_string_append_printf(text, " The scenario's own %s, which is not among them, does.",
                               range_format(&plan->range, plan->present.value).text);
}

char *plan_describe_advice(const Plan *plan)
{
    GString *text = g_string_new("");
    if (isnan(plan->advice.value)) {
        append_no_value(text, plan);
        append_unfilled(text, plan);
        return g_string_free(text, FALSE);
    }
    g_string_printf(text, "%s %s=%s", plan->advice.kind == ADVICE_KEEP ? "Keep" : "Use", plan->key,
                    range_format(&plan->range, plan->advice.value).text);
    append_total(text, plan);
    g_string_append(text, plan->advice.kind == ADVICE_KEEP ? ": the scenario passes as it is." : ".");
    append_untested(text, plan_trial(plan, plan->advice.value), "that value");
    append_where_met(text, plan);
    append_doubts(text, plan);
    append_unfilled(text, plan);
    return g_string_free(text, FALSE);
}

static void gather(Caveats *caveats, const Plan *plan, const GArray *trials, const char *condition)
{
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = trial_at(trials, i);
        g_autofree char *place =
            g_strconcat(plan->key, "=", range_format(&plan->range, tried_value(trial)).text, condition, NULL);
        caveats_merge(caveats, trial->caveats, place);
    }
}

static void gather_unfilled(Caveats *caveats, const Plan *plan)
{
    const Trial *in_danger = find_unfilled(plan);
    const Trial *trial = in_danger != NULL ? in_danger : plan_trial(plan, plan->advice.value);
    const Criteria *criteria = plan->rules.criteria;
    const bool is_about_batches = batch_fill_matters_to_key(plan->key) ||
                                  batch_fill_matters_to_targets(criteria->targets, criteria->target_count);
    if (trial == NULL || (in_danger == NULL && !is_about_batches))
        return;
    g_autofree char *place =
        g_strconcat(plan->key, "=", range_format(&plan->range, tried_value(trial)).text, NULL);
    g_autofree char *text = in_danger != NULL
                                ? describe_unfilled(plan, trial)
                                : batch_fill_remark(plan->example->scenario, trial->summary.fullest_batch);
    caveats_count(caveats, text, trial->summary.runs, place);
}

static void gather_flattened(Caveats *caveats, const Plan *plan)
{
    g_autofree char *text = g_strdup_printf("each value takes the place of the scenario's varying %s, and so "
                                            "leaves out its peaks; a range of factors, "
                                            "as in --find '%s=*0.5:*2', keeps them",
                                            key_field(plan->key), plan->key);
    int64_t runs = 0;
    for (guint i = 0; i < plan->trials->len; i++)
        runs += trial_at(plan->trials, i)->summary.runs;
    caveats_count(caveats, plan->present.is_made_plain ? text : NULL, runs, "every value");
}

Caveats *plan_caveats(const Plan *plan)
{
    Caveats *caveats = caveats_new();
    gather_flattened(caveats, plan);
    gather_unfilled(caveats, plan);
    gather(caveats, plan, plan->trials, "");
    gather(caveats, plan, plan->outside, "");
    gather(caveats, plan, plan->one_down, " with one down");
    gather(caveats, plan, plan->crash, " with the added crash");
    return caveats;
}
