#include "study/plan/plan.h"

#include "engine/failure.h"
#include "study/plan/choice.h"
#include "study/plan/down.h"
#include "study/sweep/axis.h"

#include <math.h>
#include <string.h>

enum {
    GRID_STEPS = 32,
    MOST_TRIED_IN_FULL = 64,
    MOST_STAIRS_TRIED_IN_FULL = 512,
    MOST_REFINEMENTS = 16,
    DIGITS = 3,
};

void plan_free(Plan *plan)
{
    g_clear_pointer(&plan->example, variant_unref);
    g_clear_pointer(&plan->one_down, g_array_unref);
    g_clear_pointer(&plan->crash, g_array_unref);
    g_array_unref(plan->trials);
    g_array_unref(plan->outside);
    run_memo_free(plan->rules.memo);
    g_free(plan->key);
    g_free(plan);
}

Overrides *plan_point(const Plan *plan, double value)
{
    Overrides *point = overrides_new();
    range_add_override(&plan->range, plan->key, value, point);
    return point;
}

static bool add_value(Plan *plan, double value)
{
    return value >= plan->range.from.number && value <= plan->range.to &&
           trials_add(plan->trials, at_value(value), plan_point(plan, value)) != NULL;
}

static void add_grid(Plan *plan)
{
    const double from = plan->range.from.number;
    const double to = plan->range.to;
    add_value(plan, from);
    for (int i = 1; i < GRID_STEPS; i++) {
        const double share = (double)i / GRID_STEPS;
        const double value = plan->logarithmic ? from * pow(to / from, share) : from + (to - from) * share;
        add_value(plan, range_round(&plan->range, value, to - from > to / 2 ? DIGITS : 2 * DIGITS));
    }
    add_value(plan, to);
}

static bool add_first_values(Plan *plan, GError **error)
{
    Range range = plan->range;
    /* How partitions divide among consumers changes from each value to the next. */
    const bool has_stairs =
        g_strv_contains((const char *const[]){"count", "threads", "partitions", NULL}, key_field(plan->key));
    if (range.step == 0 && range.whole &&
        range.to - range.from.number < (has_stairs ? MOST_STAIRS_TRIED_IN_FULL : MOST_TRIED_IN_FULL))
        range.step = 1;
    plan->refines = range.step == 0;
    plan->logarithmic = range.step_multiplies ||
                        (plan->refines && range.from.number > 0 && range.to >= 20 * range.from.number);
    if (plan->refines) {
        add_grid(plan);
        return true;
    }
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    if (!range_expand(&range, values, error))
        return false;
    if (values->len > LIMIT_PLAN_VALUES)
        return refuse(error, "it has more than the limit of %d values; leave the step out",
                      LIMIT_PLAN_VALUES);
    for (guint i = 0; i < values->len; i++)
        add_value(plan, g_array_index(values, double, i));
    return true;
}

/* Refuses a `count` that the run itself changes, as the answer would be about its first moments alone. A key
 * that fits nowhere is left for the search to report. */
static bool check_count_holds(const Plan *plan, GError **error)
{
    for (guint i = 0; i < plan->trials->len; i++) {
        g_autoptr(Variant) variant =
            variant_new(plan->rules.document, trial_at(plan->trials, i)->point, false, NULL);
        if (variant != NULL && variant->scenario != NULL)
            return variant->overridden_count == NULL || refuse(error, "%s", variant->overridden_count);
    }
    return true;
}

/* Whether the key is the `count` of consumer entries, rather than that of a scale event. */
static bool finds_group_size(const Plan *plan)
{
    return plan->range.whole &&
           (strcmp(plan->key, "count") == 0 || g_pattern_match_simple("consumers/*/count", plan->key));
}

Trial *plan_trial(const Plan *plan, double value)
{
    Trial *trial = find_tried(plan->trials, value);
    return trial != NULL ? trial : find_tried(plan->outside, value);
}

/* The scenario's own value is played even where the range leaves it out, since a value that passes needs no
 * change. A size is the exception: there the question is how few will do. */
static void add_present_value(Plan *plan)
{
    plan->present = present_value_of(plan->rules.document, plan->key, &plan->range);
    const double value = plan->present.value;
    if (isnan(value) || finds_group_size(plan))
        return;
    if (plan->refines)
        add_value(plan, value);
    if (plan_trial(plan, value) == NULL)
        trials_add(plan->outside, at_value(value), plan_point(plan, value));
}

Plan *plan_new(const Document *document, const char *find, int runs, const Criteria *criteria, GError **error)
{
    Plan *plan = g_new(Plan, 1);
    const char *range = NULL;
    *plan =
        (Plan){.rules = {.document = document, .criteria = criteria, .runs = runs, .memo = run_memo_new()},
               .trials = trials_new(),
               .outside = trials_new(),
               .advice.value = (double)NAN,
               .key = axis_read_key(find, &range, error)};
    if (plan->key != NULL && range_parse(plan->key, range, &plan->range, error) &&
        add_first_values(plan, error) && check_count_holds(plan, error)) {
        add_present_value(plan);
        return plan;
    }
    plan_free(plan);
    g_prefix_error(error, "--find %.200s: ", find);
    return NULL;
}

GArray *plan_spans(const GArray *trials)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(TrialSpan));
    for (guint i = 0; i < trials->len; i++) {
        TrialSpan span = {i, i};
        if (!trial_at(trials, i)->summary.passes)
            continue;
        while (i + 1 < trials->len && trial_at(trials, i + 1)->summary.passes)
            span.last = ++i;
        g_array_append_val(spans, span);
    }
    return spans;
}

static double middle_of(const Plan *plan, double low, double high)
{
    return plan->logarithmic ? sqrt(low * high) : (low + high) / 2;
}

static guint reasons_for_failing(const Summary *summary)
{
    guint reasons = summary_is_refused(summary) || summary->with_fatal_error > 0 ? 1 : 0;
    for (int i = 0; i < MOST_TARGETS; i++)
        reasons |= summary->missed[i] > 0 ? 2U << i : 0;
    return reasons;
}

/* Two values that fail for unrelated reasons may have a narrow passing range between them. */
static bool may_hide_an_edge(const Summary *a, const Summary *b)
{
    if (a->passes || b->passes)
        return a->passes != b->passes;
    const guint first = reasons_for_failing(a);
    const guint second = reasons_for_failing(b);
    return first != second && (first & second) == 0;
}

static bool add_middles(Plan *plan)
{
    const double width = plan->range.to - plan->range.from.number;
    const bool is_fine =
        width <= plan->range.to / 2 || (plan->range.whole && plan->range.from.kind == QUANTITY_NUMBER);
    bool added = false;
    for (guint i = plan->trials->len - 1; i > 0; i--) {
        const Trial *low = trial_at(plan->trials, i - 1);
        const Trial *high = trial_at(plan->trials, i);
        const double middle =
            range_round(&plan->range, middle_of(plan, tried_value(low), tried_value(high)), DIGITS + is_fine);
        if (may_hide_an_edge(&low->summary, &high->summary) && middle > tried_value(low) &&
            middle < tried_value(high))
            added |= add_value(plan, middle);
    }
    return added;
}

static bool find_example(Plan *plan, GError **error)
{
    const Trial *example = plan_trial(plan, plan->advice.value);
    for (guint i = plan->trials->len; i > 0 && example == NULL; i--)
        if (trial_at(plan->trials, i - 1)->refusal == NULL)
            example = trial_at(plan->trials, i - 1);
    if (example == NULL) {
        refuse(error, "%s: every value is refused; the first: %s", plan->rules.document->origin,
               trial_at(plan->trials, 0)->refusal);
        return false;
    }
    g_clear_pointer(&plan->example, variant_unref);
    plan->example = variant_new(plan->rules.document, example->point, plan->rules.runner->exact, error);
    return plan->example != NULL;
}

static bool play_new_values(Plan *plan, GError **error)
{
    if (!trials_play(plan->trials, &plan->rules, error) || !trials_play(plan->outside, &plan->rules, error)) {
        g_prefix_error(error, "%s: --find ", plan->rules.document->origin);
        return false;
    }
    return (plan->example != NULL || find_example(plan, error)) &&
           (plan->one_down == NULL || plan_play_one_down(plan, error));
}

/* With a grid, the size with one down lies just above the lower edge, where no value need have been tried. */
static bool add_sizes_above_edges(Plan *plan)
{
    g_autoptr(GArray) spans = plan_spans(plan->trials);
    bool added = false;
    for (guint i = spans->len; i > 0; i--)
        added |= add_value(
            plan, tried_value(trial_at(plan->trials, g_array_index(spans, TrialSpan, i - 1).first)) + 1);
    return added;
}

/* The advised value is played like any other, and if it fails the search goes on from there. */
static bool narrow_down(Plan *plan, GError **error)
{
    for (int round = 0;; round++) {
        if (!play_new_values(plan, error))
            return false;
        plan->refines &= round < 2 * MOST_REFINEMENTS;
        const Advice advice = plan_advise(plan);
        const bool goes_on = plan->refines && ((round < MOST_REFINEMENTS && add_middles(plan)) ||
                                               (plan->one_down != NULL && add_sizes_above_edges(plan)) ||
                                               (advice.kind == ADVICE_USE && add_value(plan, advice.value)));
        if (!goes_on) {
            plan->advice = advice;
            return true;
        }
    }
}

/* Sets `*stands` unless fresh seeds refute something that the advice rests on. */
static bool recheck_advice(Plan *plan, bool *stands, GError **error)
{
    Trial *trial = plan_trial(plan, plan->advice.value);
    *stands = true;
    if (trial == NULL)
        return true;
    if (trial->fresh_runs == 0 && !trial_recheck(trial, trial->point, &plan->rules, error))
        return false;
    *stands = trial_holds(trial);
    const Trial *down = plan->one_down != NULL ? find_tried(plan->one_down, tried_value(trial)) : NULL;
    if (!*stands || down == NULL || !trial_holds(down) || down->fresh_runs > 0)
        return true;
    if (!plan_recheck_one_down(plan, error))
        return false;
    *stands = trial_holds(down);
    return true;
}

bool plan_search(Plan *plan, const Runner *runner, GError **error)
{
    plan->rules.runner = runner;
    if (finds_group_size(plan))
        plan->one_down = trials_new();
    /* Each round but the last refutes a trial, and plan_advise gives up after a few of those. */
    for (bool stands = false; !stands;)
        if (!narrow_down(plan, error) || !recheck_advice(plan, &stands, error))
            return false;
    return find_example(plan, error) &&
           (plan->one_down == NULL || !(plan->advice.value > 1) || plan_play_crash(plan, error));
}
