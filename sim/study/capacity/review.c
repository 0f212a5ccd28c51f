#include "study/capacity/review.h"

#include "engine/text_list.h"
#include "study/capacity/growth.h"
#include "study/capacity/searches.h"

CapacityReview *capacity_review_new(const Document *document, const CapacityQuestion *question,
                                    GError **error)
{
    SizedService *service = sized_service_new(document, question, error);
    if (service == NULL)
        return NULL;
    CapacityReview *review = g_new(CapacityReview, 1);
    *review = (CapacityReview){.service = service,
                               .prober = prober_new(service),
                               .work = undivided_work(service),
                               .asked = conditions_asked(question),
                               .met = conditions_asked(question)};
    return review;
}

void capacity_review_free(CapacityReview *review)
{
    prober_clear(&review->prober);
    sized_service_free(review->service);
    g_free(review);
}

static Sizing today(int pods)
{
    return (Sizing){pods, TODAYS_TRAFFIC};
}

/* A size that misses the targets while nothing happens is not tried with an event. */
static bool presumes_steady(Condition condition)
{
    return condition != CONDITION_STEADY && condition != CONDITION_DRAIN;
}

/* Returns false, and notes nothing, if the runner is stopped. */
static bool find_need(CapacityReview *review, Condition condition, int least, Rigour rigour)
{
    Prober *prober = &review->prober;
    const PodsNeeded *steady = &review->needs[CONDITION_STEADY];
    PodsNeeded need = {.obstacle = steady->obstacle};
    if (!presumes_steady(condition) || steady->pods > 0) {
        const int from = MAX(least, presumes_steady(condition) ? steady->pods : 1);
        need = (PodsNeeded){.pods = search_fewest_pods(prober, only(condition), today(from), rigour)};
        if (need.pods == 0 && !runner_is_stopped(prober->runner))
            need.obstacle = obstacle_to(prober, condition);
    }
    if (runner_is_stopped(prober->runner))
        return false;
    review->needs[condition] = need;
    review->searched |= only(condition);
    if (need.pods == 0)
        review->met &= ~only(condition);
    return true;
}

static int greatest_need(const CapacityReview *review)
{
    int pods = 0;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        pods = MAX(pods, review->needs[condition].pods);
    return pods;
}

static bool find_needs(CapacityReview *review)
{
    for (Condition condition = 0; condition < CONDITION_SCENARIO; condition++) {
        if (!is_among(condition, review->asked))
            continue;
        runner_begin_stage(review->prober.runner, 0.25 * condition / CONDITION_SCENARIO,
                           "the fewest pods for %s", condition_name(condition));
        if (!find_need(review, condition, 1, RIGOUR_SEARCH))
            return false;
        review->pods = greatest_need(review);
    }
    /* Without a steady size there is none to advise, whatever a drain alone would take. */
    if (review->needs[CONDITION_STEADY].pods == 0)
        review->pods = 0;
    return true;
}

/* Of the conditions that need this very size, the one that spent most of its budget in the search. It is
 * CONDITION_COUNT if none spent any. */
static Condition tightest_condition(CapacityReview *review)
{
    Condition tightest = CONDITION_COUNT;
    double most_spent = 0;
    for (Condition condition = 0; condition < CONDITION_SCENARIO; condition++) {
        if (!is_among(condition, review->met) || review->needs[condition].pods != review->pods)
            continue;
        const double spent = probe_budget_spent(
            condition_play(&review->prober, condition, today(review->pods), RIGOUR_SEARCH));
        if (spent > most_spent) {
            most_spent = spent;
            tightest = condition;
        }
    }
    return tightest;
}

static bool holds_on_fresh_seeds(CapacityReview *review, Condition condition, int place)
{
    runner_begin_stage(review->prober.runner, 0.25 + 0.35 * place / CONDITION_COUNT,
                       "%d pods on fresh seeds: %s", review->pods, condition_name(condition));
    return condition_play(&review->prober, condition, today(review->pods), RIGOUR_FRESH)->passes;
}

/* Returns the first condition that fresh seeds refute, or CONDITION_COUNT. The likeliest goes first, as the
 * runs of the others are of no use once the size is refuted. */
static Condition confirm_size(CapacityReview *review)
{
    const Condition tightest = tightest_condition(review);
    if (tightest != CONDITION_COUNT && !holds_on_fresh_seeds(review, tightest, 0))
        return tightest;
    for (int i = 0; i < CONDITION_COUNT; i++) {
        const Condition condition = HARDEST_FIRST[i];
        if (condition != tightest && is_among(condition, review->met) &&
            !holds_on_fresh_seeds(review, condition, i))
            return condition;
    }
    return CONDITION_COUNT;
}

/* One size may serve two conditions, as "one down" of 9 is "steady" of 8, so each need is looked at again. */
static bool revise_needs(CapacityReview *review, Condition refuted)
{
    if (refuted == CONDITION_SCENARIO)
        review->needs[refuted].pods = review->pods;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        const int pods = review->needs[condition].pods;
        if (pods > 0 && condition_failure(&review->prober, condition, today(pods)) != NULL &&
            !find_need(review, condition, pods + 1, RIGOUR_SEARCH))
            return false;
    }
    return true;
}

/* The greatest need mostly meets the other conditions too. If not, each round rules a size out, and the
 * search for the next passes over it. */
static bool choose_size(CapacityReview *review)
{
    Prober *prober = &review->prober;
    while (review->pods > 0) {
        const Condition refuted = confirm_size(review);
        if (refuted == CONDITION_COUNT)
            return review->is_confirmed = true;
        if (runner_is_stopped(prober->runner) || !revise_needs(review, refuted))
            return false;
        const int pods = review->needs[CONDITION_STEADY].pods == 0
                             ? 0
                             : search_fewest_pods(prober, review->met & review->searched,
                                                  today(greatest_need(review)), RIGOUR_SEARCH);
        if (runner_is_stopped(prober->runner))
            return false;
        review->pods = pods;
    }
    return true;
}

static void note_proof(CapacityReview *review)
{
    ConditionSet failing_below = 0;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        if (!is_among(condition, review->met))
            continue;
        review->needs[condition].chosen =
            condition_play(&review->prober, condition, today(review->pods), RIGOUR_FRESH);
        review->binding |= review->needs[condition].pods == review->pods ? only(condition) : 0;
        if (condition_failure(&review->prober, condition, today(review->pods - 1)) != NULL ||
            conditions_strain(&review->prober, only(condition), today(review->pods - 1)) > 1)
            failing_below |= only(condition);
    }
    review->binding = review->binding != 0 ? review->binding : failing_below;
}

static bool try_present_size(CapacityReview *review)
{
    const int present = review->service->present;
    ConditionSet missed = 0;
    for (Condition condition = 0; condition < CONDITION_COUNT && present > 0 && present != review->pods;
         condition++)
        if (is_among(condition, review->met & review->searched) &&
            (present < review->needs[condition].pods ||
             (present >= greatest_need(review) &&
              !conditions_hold(&review->prober, only(condition), today(present), RIGOUR_CHECK))))
            missed |= only(condition);
    if (runner_is_stopped(review->prober.runner))
        return false;
    review->has_tried_present = present > 0;
    review->missed_at_present = missed;
    return true;
}

static bool weigh_costs(CapacityReview *review)
{
    Prober *prober = &review->prober;
    runner_begin_stage(prober->runner, 0.6, "pod-hours");
    const Probe *missed[CONDITION_COUNT] = {NULL};
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (is_among(condition, review->asked & ~review->met))
            missed[condition] =
                condition_play(prober, condition, today(review->pods),
                               condition == CONDITION_SCENARIO ? RIGOUR_SURVEY : RIGOUR_CHECK);
    const Probe *autoscaled =
        review->service->has_autoscaler
            ? prober_play(prober, (Situation){SITUATION_AUTOSCALED, 0, NO_LOSER, TODAYS_TRAFFIC},
                          RIGOUR_SURVEY)
            : NULL;
    if (runner_is_stopped(prober->runner))
        return false;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (missed[condition] != NULL)
            review->needs[condition].chosen = missed[condition];
    review->fixed = review->needs[CONDITION_SCENARIO].chosen;
    review->autoscaled = autoscaled;
    return true;
}

/* A review may end without a run of the scenario as written, which would have told of its warnings. */
static void pass_on_warnings(const CapacityReview *review)
{
    const StudyWarnings *warnings = review->prober.runner->warnings;
    g_autoptr(GPtrArray) assumed = scenario_warnings_of(review->service->scenario, WARNING_ASSUMED);
    g_autoptr(GPtrArray) others = scenario_warnings_of(review->service->scenario, ~(unsigned)WARNING_ASSUMED);
    for (guint i = 0; i < assumed->len; i++)
        text_list_add_once(warnings->assumed, assumed->pdata[i]);
    for (guint i = 0; i < others->len; i++)
        text_list_add_once(warnings->others, others->pdata[i]);
}

bool capacity_review_play(CapacityReview *review, const Runner *runner, GError **error)
{
    review->prober.runner = runner;
    pass_on_warnings(review);
    if (find_needs(review) && choose_size(review) && review->is_confirmed) {
        note_proof(review);
        if (try_present_size(review) && weigh_costs(review))
            growth_find_headroom(review);
    }
    growth_find_ceiling(review);
    growth_find_points(review);
    return runner_goes_on(runner, error);
}
