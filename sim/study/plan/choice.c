#include "study/plan/choice.h"

#include <math.h>

#define MARGIN 1.25

/* With more tries, some value would pass its fresh runs by luck too. */
enum { MOST_REFUTED = 4 };

static double value_at(const Plan *plan, guint index)
{
    return tried_value(trial_at(plan->trials, index));
}

static int count_refuted(const GArray *trials)
{
    int count = 0;
    for (guint i = 0; i < trials->len; i++)
        count += trial_at(trials, i)->is_refuted;
    return count;
}

/* Advises the fewest processes that pass with one of them down, and with one more. */
static bool advise_count(const Plan *plan, Advice *advice)
{
    for (guint i = 0; i < plan->trials->len && count_refuted(plan->one_down) < MOST_REFUTED; i++) {
        if (trial_holds(trial_at(plan->trials, i)) && trial_holds(trial_at(plan->one_down, i)) &&
            trial_holds(trial_at(plan->trials, MIN(i + 1, plan->trials->len - 1)))) {
            *advice =
                (Advice){ADVICE_USE, value_at(plan, i), .is_cut_by_start = i == 0 && value_at(plan, 0) > 2};
            return true;
        }
    }
    return false;
}

static bool fails_below(TrialSpan span)
{
    return span.first > 0;
}

static bool fails_above(const Plan *plan, TrialSpan span)
{
    return span.last + 1 < plan->trials->len;
}

/* Whether the value in that place of the span is refuted, or the scenario's own lies between it and the next
 * and does not hold. */
static bool is_in_doubt(const Plan *plan, TrialSpan span, guint index)
{
    const Trial *present = plan->outside->len > 0 ? trial_at(plan->outside, 0) : NULL;
    return trial_at(plan->trials, index)->is_refuted ||
           (present != NULL && !trial_holds(present) && index < span.last &&
            value_at(plan, index) < tried_value(present) && tried_value(present) < value_at(plan, index + 1));
}

/* Where nothing fails on either side, the mean of the first target's metric shows where trouble lies. */
static bool is_trouble_above(const Plan *plan, TrialSpan span, double value)
{
    if (fails_below(span) && fails_above(plan, span))
        return value * value > value_at(plan, span.first) * value_at(plan, span.last);
    if (fails_below(span) || fails_above(plan, span))
        return fails_above(plan, span);
    const Bound *target = plan->rules.criteria->targets;
    const double rise = trial_at(plan->trials, span.last)->summary.metrics[target->metric].mean -
                        trial_at(plan->trials, span.first)->summary.metrics[target->metric].mean;
    return isinf(target->greatest) ? rise < 0 : rise > 0;
}

/* A value in doubt shows that the edge nearest to it lies further in than it seemed. It returns false if that
 * leaves nothing of the span. */
static bool trim_refuted(const Plan *plan, TrialSpan *span)
{
    for (guint i = span->first; i <= span->last; i++) {
        if (!is_in_doubt(plan, *span, i))
            continue;
        if (i > span->first && is_trouble_above(plan, *span, value_at(plan, i)))
            span->last = i - 1;
        else
            span->first = i + 1;
    }
    return span->first <= span->last;
}

/* The distance is a factor. It is 1 if `start` lies within the span, or is NaN. */
static double distance(const Plan *plan, TrialSpan span, double start)
{
    const double low = value_at(plan, span.first);
    const double high = value_at(plan, span.last);
    return start < low ? low / fmax(start, 1e-9) : start > high ? start / fmax(high, 1e-9) : 1;
}

/* Finds the first of the spans that lie nearest to `start`. Kafka cannot take partitions away, so more of
 * them come first. */
static bool find_nearest_span(const Plan *plan, const GArray *spans, double start, TrialSpan *nearest)
{
    const bool only_grows = g_str_equal(key_field(plan->key), "partitions");
    bool found = false;
    for (guint i = 0; i < spans->len; i++) {
        TrialSpan span = g_array_index(spans, TrialSpan, i);
        if (trim_refuted(plan, &span) &&
            (!found || distance(plan, span, start) < distance(plan, *nearest, start) ||
             (only_grows && value_at(plan, nearest->last) < start))) {
            *nearest = span;
            found = true;
        }
    }
    return found;
}

/* Aims a margin inside the edge that faces `start`, but not past the middle between two failures. */
static Advice aim_within(const Plan *plan, TrialSpan span, double start)
{
    const double low = value_at(plan, span.first);
    const double high = value_at(plan, span.last);
    const bool has_floor = fails_below(span);
    const bool has_ceiling = fails_above(plan, span);
    if (start < low || (!(start > high) && has_floor && !has_ceiling))
        return (Advice){ADVICE_USE, fmin(low * MARGIN, has_ceiling ? sqrt(low * high) : high), !has_floor,
                        !has_ceiling && low * MARGIN > high};
    if (start > high || (has_ceiling && !has_floor))
        return (Advice){ADVICE_USE, fmax(high / MARGIN, has_floor ? sqrt(low * high) : low),
                        !has_floor && high / MARGIN < low, !has_ceiling};
    return has_floor ? (Advice){ADVICE_USE, sqrt(low * high), false, false}
                     : (Advice){ADVICE_ANY, (double)NAN, false, false};
}

/* A value beside one that fails counts only if there is no other. */
static double nearest_tried(const Plan *plan, TrialSpan span, double ideal)
{
    const guint below = fails_below(span);
    const guint above = fails_above(plan, span);
    if (span.last - span.first >= below + above)
        span = (TrialSpan){span.first + below, span.last - above};
    double nearest = value_at(plan, span.first);
    for (guint i = span.first; i <= span.last; i++)
        if (fabs(value_at(plan, i) - ideal) < fabs(nearest - ideal))
            nearest = value_at(plan, i);
    return nearest;
}

static double make_tidy(const Plan *plan, TrialSpan span, double ideal)
{
    const double tidy = range_round(&plan->range, ideal, 2);
    if (tidy <= value_at(plan, span.first) || tidy >= value_at(plan, span.last))
        return nearest_tried(plan, span, ideal);
    return plan->refines ? tidy : nearest_tried(plan, span, tidy);
}

Advice plan_advise(const Plan *plan)
{
    g_autoptr(GArray) spans = plan_spans(plan->trials);
    const bool is_size = plan->one_down != NULL;
    const Trial *present = is_size ? NULL : plan_trial(plan, plan->present.value);
    Advice advice = {.kind = spans->len == 0 ? ADVICE_NONE : ADVICE_UNCONFIRMED, .value = (double)NAN};
    if (spans->len == 0 || count_refuted(plan->trials) >= MOST_REFUTED ||
        (is_size && advise_count(plan, &advice)))
        return advice;
    if (present != NULL && trial_holds(present))
        return (Advice){.kind = ADVICE_KEEP, .value = tried_value(present)};
    const double start = is_size ? 0 : plan->present.value;
    TrialSpan span = {0};
    if (!find_nearest_span(plan, spans, start, &span))
        return advice;
    const Advice aim = aim_within(plan, span, start);
    if (aim.kind == ADVICE_ANY)
        return aim;
    /* No size of the range does without a process, and a larger one may. */
    return (Advice){ADVICE_USE, make_tidy(plan, span, aim.value), aim.is_cut_by_start && !is_size,
                    is_size ? !fails_above(plan, span) : aim.is_cut_by_end};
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
        if (is_nearer(plan->rules.criteria, &trial_at(trials, i)->summary, &nearest->summary))
            nearest = trial_at(trials, i);
    return nearest;
}
