#include "run/targets.h"

#include "engine/units.h"
#include "run/leeway.h"

/* A run is played again for its count of late records alone if that takes no more than about a minute. */
#define MOST_STEPS_FOR_LATE 5e8

/* A run is cheap to play exactly if that takes no more than a few seconds. */
#define STEPS_OF_CHEAP_RUN 3e7

/* A record is nearly late once it has waited for this share of the deadline. */
#define NEARLY_LATE 0.5

/* Two and a half standard errors of `late` must be within 5% of it. */
#define MOST_ERROR_OF_LATE 0.02

/* A target that the fast-forwarded run leaves open. */
typedef struct Doubt {
    const Bound *target;
    Leeway leeway;
} Doubt;

/* Whether an end of the target lies within the leeway. A missing figure (NaN) is in no doubt: both modes
 * process something, or neither does. */
static bool is_cut_by(Leeway leeway, const Bound *target)
{
    return (leeway.least < target->least && target->least <= leeway.greatest) ||
           (leeway.least <= target->greatest && target->greatest < leeway.greatest);
}

bool target_is_in_doubt(const Bound *target, double saved_figure)
{
    return is_cut_by(leeway_at_most(target->metric, saved_figure), target);
}

static void add_if_in_doubt(GArray *doubts, const Scenario *scenario, const RunResult *result,
                            const Bound *target, const double *figures)
{
    const Doubt doubt = {target, leeway_in_run(scenario, result, target->metric, figures[target->metric])};
    if (is_cut_by(doubt.leeway, target))
        g_array_append_val(doubts, doubt);
}

static GArray *find_doubts(const Scenario *scenario, const RunResult *result, Targets targets)
{
    GArray *doubts = g_array_new(FALSE, FALSE, sizeof(Doubt));
    for (int i = 0; targets.with_expect && i < scenario->expect_count; i++)
        add_if_in_doubt(doubts, scenario, result, &scenario->expect[i], result->metrics);
    for (guint i = 0; targets.slos != NULL && i < targets.slos->len; i++)
        add_if_in_doubt(doubts, scenario, result, &g_array_index(targets.slos, Bound, i), result->judged);
    return doubts;
}

static void say_played_exactly(RunResult *result, const Bound *target)
{
    g_autofree char *bound = bound_describe(target);
    g_ptr_array_add(
        result->warnings,
        g_strdup_printf("played exactly where fast-forward came too close to tell whether %s is %s",
                        metric_name(target->metric), bound));
}

static void count_as_missed(RunResult *result, const Doubt *doubt)
{
    const Bound *target = doubt->target;
    const double edge =
        bound_holds(target, doubt->leeway.greatest) ? doubt->leeway.least : doubt->leeway.greatest;
    const double figure = metric_is_seconds(target->metric) || metric_is_share(target->metric) ? edge
                          : edge > target->greatest                                            ? ceil(edge)
                                                                                               : floor(edge);
    g_autofree char *bound = bound_describe(target);
    result->metrics[target->metric] = result->judged[target->metric] = figure;
    g_ptr_array_add(
        result->warnings,
        g_strdup_printf(
            "fast-forward came too close to tell whether %s is %s, and the run is too long to play "
            "exactly, so the worst that the figure may be is given and the target counts as "
            "missed. Shorten \"duration\" to decide it",
            metric_name(target->metric), bound));
}

static bool late_is_rough(const RunResult *result)
{
    return result->budget.standard_error > fmax(MOST_ERROR_OF_LATE * result->metrics[METRIC_LATE], 0.25);
}

/* The modes meet a fault at other phases of their polls, and a sum draws other work. From there the run may
 * take another path, as another seed's would, and nothing in its result tells whether it did. */
static bool late_is_worth_exact_run(const Scenario *scenario, const RunResult *result)
{
    const double longest_wait_s =
        fmax(result->metrics[METRIC_LATENCY_MAX_S], result->metrics[METRIC_OLDEST_UNPROCESSED_S]);
    return (result->metrics[METRIC_LATE] > 0 || late_is_rough(result) ||
            longest_wait_s > NEARLY_LATE * micros_to_seconds(scenario->deadline)) &&
           run_estimate_steps(scenario, true) <= STEPS_OF_CHEAP_RUN;
}

static void say_late_is_rough(RunResult *result)
{
    g_ptr_array_add(
        result->warnings,
        g_strdup_printf("late is an estimate from fast-forward's samples, and may be from %s to %s; the run "
                        "is too long to be played exactly unasked, so add --exact or shorten \"duration\"",
                        units_count(result->budget.late_range.least).text,
                        units_count(result->budget.late_range.greatest).text));
}

/* The factor on the samples that would bring the error of `late` well within its bound, or 0 if that would
 * take half of all records, or too long. The squared error goes with the skipped records for each sampled
 * one. */
static double sample_factor_for_late(const RunResult *result)
{
    const Budget *budget = &result->budget;
    const double skipped = (double)result->accounts.skipped_records;
    const double excess =
        budget->standard_error / (0.7 * MOST_ERROR_OF_LATE * fmax(result->metrics[METRIC_LATE], 1));
    const double ratio = budget->sampled_records / skipped * excess * excess;
    const double sampled = (budget->sampled_records + skipped) * ratio / (1 + ratio);
    return ratio < 1 && sampled < MOST_STEPS_FOR_LATE / 4 ? ceil(sampled / budget->sampled_records) : 0;
}

/* Frees the result, and returns the next. */
static RunResult *play_afresh(const Scenario *scenario, const RunOptions *options, Targets targets,
                              RunResult *result)
{
    run_result_free(result);
    if (targets.begin_again != NULL)
        targets.begin_again(options->context);
    return run_scenario(scenario, options);
}

RunResult *run_for_targets(const Scenario *scenario, const RunOptions *options, Targets targets)
{
    const bool refines_late = scenario->deadline > 0 && targets.late_care != LATE_ESTIMATED;
    const bool has_targets = refines_late || (targets.slos != NULL && targets.slos->len > 0) ||
                             (targets.with_expect && scenario->expect_count > 0);
    if (options->exact || !has_targets)
        return run_scenario(scenario, options);
    const bool is_watched_later = options->trace != NULL && targets.begin_again == NULL;
    RunOptions first = *options;
    if (is_watched_later) {
        first.trace = NULL;
        first.trace_messages = false;
    }
    RunResult *result = run_scenario(scenario, &first);
    const bool recounts_late = result != NULL && refines_late && targets.late_care == LATE_AS_EXACT &&
                               late_is_worth_exact_run(scenario, result);
    if (result != NULL && refines_late && !recounts_late && late_is_rough(result))
        first.sample_factor = sample_factor_for_late(result);
    if (result != NULL && first.sample_factor > 0)
        result = play_afresh(scenario, &first, targets, result);
    if (result == NULL)
        return NULL;
    g_autoptr(GArray) doubts = find_doubts(scenario, result, targets);
    const bool is_rough = refines_late && late_is_rough(result);
    RunOptions again = *options;
    again.sample_factor = first.sample_factor;
    again.exact = recounts_late || (doubts->len > 0 && run_check_cost(scenario, true, NULL)) ||
                  (is_rough && run_estimate_steps(scenario, true) <= MOST_STEPS_FOR_LATE);
    if (again.exact || is_watched_later)
        result = play_afresh(scenario, &again, targets, result);
    if (result != NULL && is_rough && !again.exact)
        say_late_is_rough(result);
    for (guint i = 0; result != NULL && i < doubts->len; i++) {
        if (!again.exact)
            count_as_missed(result, &g_array_index(doubts, Doubt, i));
        else if (!targets.with_expect)
            say_played_exactly(result, g_array_index(doubts, Doubt, i).target);
    }
    return result;
}
