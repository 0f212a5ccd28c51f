/* Which of the passing values to recommend. */
#include "study/plan.h"

#include <math.h>

#define MARGIN 1.25

static double value_at(const Plan *plan, guint index)
{
    return trial_at(plan->trials, index)->value;
}

/* The fewest processes that pass with one of them down, and with one more. NaN if there is no such size. */
static double choose_count(const Plan *plan)
{
    for (guint i = 0; i < plan->trials->len; i++)
        if (trial_at(plan->trials, i)->summary.passes && trial_at(plan->one_down, i)->summary.passes &&
            trial_at(plan->trials, MIN(i + 1, plan->trials->len - 1))->summary.passes)
            return value_at(plan, i);
    return (double)NAN;
}

static double width(const Plan *plan, Span span)
{
    return plan->logarithmic ? value_at(plan, span.last) / value_at(plan, span.first)
                             : value_at(plan, span.last) - value_at(plan, span.first);
}

/* The middle between two failures; with only one, a margin away from it, since more has a price too. */
static double ideal_within(const Plan *plan, Span span)
{
    const double low = value_at(plan, span.first);
    const double high = value_at(plan, span.last);
    const bool fails_below = span.first > 0;
    const bool fails_above = span.last + 1 < plan->trials->len;
    const double middle = plan_middle(plan, low, high);
    if (fails_below == fails_above)
        return middle;
    return fails_below ? fmin(low * MARGIN, middle) : fmax(high / MARGIN, middle);
}

/* The ends count only if there is nothing between them. */
static double nearest_tried(const Plan *plan, Span span, double ideal)
{
    const guint inset = span.last - span.first >= 2 ? 1 : 0;
    double nearest = value_at(plan, span.first + inset);
    for (guint i = span.first + inset; i <= span.last - inset; i++)
        if (fabs(value_at(plan, i) - ideal) < fabs(nearest - ideal))
            nearest = value_at(plan, i);
    return nearest;
}

double plan_choose(const Plan *plan)
{
    g_autoptr(GArray) spans = plan_spans(plan->trials);
    if (spans->len == 0)
        return (double)NAN;
    if (plan->one_down != NULL && !isnan(choose_count(plan)))
        return choose_count(plan);
    Span widest = g_array_index(spans, Span, 0);
    for (guint i = 1; i < spans->len; i++)
        if (width(plan, g_array_index(spans, Span, i)) > width(plan, widest))
            widest = g_array_index(spans, Span, i);
    const double ideal = ideal_within(plan, widest);
    const double tidy = range_round(&plan->range, ideal, 2);
    return plan->refines && tidy > value_at(plan, widest.first) && tidy < value_at(plan, widest.last)
               ? tidy
               : nearest_tried(plan, widest, ideal);
}

/* How far the means lie outside their targets, each against the target's size. */
static double shortfall(const Criteria *criteria, const Summary *summary)
{
    double sum = 0;
    for (const Bound *target = criteria->targets; target < criteria->targets + criteria->target_count;
         target++) {
        const double mean = summary->metrics[target->metric].mean;
        const double limit = mean > target->greatest ? target->greatest : target->least;
        if (isnan(mean))
            return HUGE_VAL;
        if (!bound_holds(target, mean))
            sum += fabs(mean - limit) / (limit != 0 ? fabs(limit) : 1);
    }
    return sum;
}

static bool is_nearer(const Criteria *criteria, const Summary *a, const Summary *b)
{
    if (summary_is_refused(a) || summary_is_refused(b))
        return !summary_is_refused(a);
    if (a->passed * b->runs != b->passed * a->runs)
        return a->passed * b->runs > b->passed * a->runs;
    if (a->by_status[STATUS_OK] * b->runs != b->by_status[STATUS_OK] * a->runs)
        return a->by_status[STATUS_OK] * b->runs > b->by_status[STATUS_OK] * a->runs;
    return shortfall(criteria, a) < shortfall(criteria, b);
}

const Trial *plan_nearest_miss(const Plan *plan, const GArray *trials)
{
    const Trial *nearest = trial_at(trials, 0);
    for (guint i = 1; i < trials->len; i++)
        if (is_nearer(plan->criteria, &trial_at(trials, i)->summary, &nearest->summary))
            nearest = trial_at(trials, i);
    return nearest;
}
