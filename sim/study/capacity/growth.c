#include "study/capacity/growth.h"

#include "study/capacity/searches.h"

#define STEPS_FOR_POINTS (1.5 * STEPS_IN_A_SECOND)

/* A review that has taken this many steps, times --runs or 20 if that is more, makes do with the last point.
 */
#define STEPS_OF_COSTLY_REVIEW (1.25 * STEPS_IN_A_SECOND)

enum { HALF_TRAFFIC = 50, POINTS_ABOVE = 3 };

void growth_find_headroom(CapacityReview *review)
{
    Prober *prober = &review->prober;
    runner_begin_stage(prober->runner, 0.65, "the headroom of %d pods", review->pods);
    const int headroom =
        search_most_traffic(prober, review->met, (Sizing){review->pods, TODAYS_TRAFFIC}, RIGOUR_CHECK)
            .traffic;
    if (!runner_is_stopped(prober->runner))
        review->headroom = headroom;
}

/* An event can rule out the largest group although a smaller one meets it, and then says nothing of the
 * partitions. */
static ConditionSet conditions_for_ceiling(CapacityReview *review)
{
    ConditionSet set =
        review->is_confirmed ? review->met & ~only(CONDITION_SCENARIO) : only(CONDITION_STEADY);
    const Sizing largest = {conditions_most_useful(review->service, only(CONDITION_CRASH)), TODAYS_TRAFFIC};
    for (Condition event = CONDITION_DEPLOY; event <= CONDITION_CRASH; event++)
        if (is_among(event, set) && !conditions_hold(&review->prober, only(event), largest, RIGOUR_GLANCE))
            set &= ~only(event);
    return set;
}

void growth_find_ceiling(CapacityReview *review)
{
    Prober *prober = &review->prober;
    runner_begin_stage(prober->runner, 0.78, "the limit of the partitions");
    const ObstacleKind obstacle = review->needs[CONDITION_STEADY].obstacle.kind;
    if (runner_is_stopped(prober->runner) ||
        (obstacle != OBSTACLE_NONE && obstacle != obstacle_to_growth(&review->work)))
        return;
    const ConditionSet set = conditions_for_ceiling(review);
    const MostTraffic ceiling =
        search_most_traffic(prober, set, (Sizing){0, review->headroom}, RIGOUR_GLANCE);
    if (runner_is_stopped(prober->runner))
        return;
    review->ceiling = ceiling.traffic;
    review->ceiling_binding = ceiling.binding;
    review->ceiling_conditions = set;
}

/* Returns false if the runner is stopped. `least` has sizes that no smaller one can do without. */
static bool add_growth_point(CapacityReview *review, int traffic, GrowthPoint least)
{
    Prober *prober = &review->prober;
    GrowthPoint point = {traffic, 0, review->pods};
    point.steady =
        search_fewest_pods(prober, only(CONDITION_STEADY), (Sizing){least.steady, traffic}, RIGOUR_GLANCE);
    if (traffic < TODAYS_TRAFFIC || traffic > review->headroom)
        point.all = point.steady == 0
                        ? 0
                        : search_fewest_pods(prober, review->met & review->searched & ~only(CONDITION_STEADY),
                                             (Sizing){MAX(least.all, point.steady), traffic}, RIGOUR_GLANCE);
    if (runner_is_stopped(prober->runner))
        return false;
    g_assert(review->growth_count < MOST_GROWTH_POINTS);
    review->growth[review->growth_count++] = point;
    return true;
}

/* Chooses round figures that the partitions can take, and spreads them over as much of that as is worth
 * planning for. */
static const int *traffics_below(int ceiling)
{
    static const int choices[][POINTS_ABOVE] = {{200, 400, 800}, {150, 200, 400}, {150, 200, 300},
                                                {125, 150, 200}, {125, 150, 175}, {110, 125, 150}};
    size_t choice = 0;
    while (choice + 1 < G_N_ELEMENTS(choices) && choices[choice][POINTS_ABOVE - 1] > ceiling)
        choice++;
    return choices[choice];
}

void growth_find_points(CapacityReview *review)
{
    Prober *prober = &review->prober;
    const double steps_at_start = prober->steps;
    runner_begin_stage(prober->runner, 0.88, "pods against traffic");
    if (review->ceiling == 0 || !review->is_confirmed ||
        !add_growth_point(review, HALF_TRAFFIC, (GrowthPoint){0, 1, 1}))
        return;
    review->growth[review->growth_count++] =
        (GrowthPoint){TODAYS_TRAFFIC, review->needs[CONDITION_STEADY].pods, review->pods};
    const int *traffics = traffics_below(MIN(review->ceiling, 3 * review->headroom));
    const bool is_costly =
        steps_at_start > STEPS_OF_COSTLY_REVIEW * MAX(review->service->question.runs, 20) &&
        traffics[POINTS_ABOVE - 1] <= review->ceiling;
    for (int i = is_costly ? POINTS_ABOVE - 1 : 0; i < POINTS_ABOVE && traffics[i] <= review->ceiling; i++) {
        GrowthPoint least = review->growth[review->growth_count - 1];
        least.all = MAX(least.all, review->pods + 1);
        if (least.steady == 0 || !add_growth_point(review, traffics[i], least))
            return;
        /* Where runs are costly, it goes straight on to the last point. */
        if (i == 0 && prober->steps - steps_at_start > STEPS_FOR_POINTS &&
            traffics[POINTS_ABOVE - 1] <= review->ceiling)
            i++;
    }
}
