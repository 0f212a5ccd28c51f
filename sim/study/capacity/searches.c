#include "study/capacity/searches.h"

/* A size is worth playing if its busiest consumer has this share of the least load so far, unless that load
 * is too light to be the trouble. */
#define RELIEF 0.97
#define LIGHT_STRAIN 0.3

/* A search that has taken this many steps goes on in longer strides. */
#define STEPS_BEFORE_HURRY (1.5 * STEPS_IN_A_SECOND)

enum { SIZES_ALL_PLAYED = 6, SIZES_ALL_WEIGHED = 64, TRAFFIC_PRECISION = 50, HURRIED_PRECISION = 10 };

/* Where a scan of sizes stands. All sizes that it has played have failed. */
typedef struct SizeScan {
    int played;
    int last; /* the largest that is known to fail */
    double least_strain;
    double steps_at_start;
} SizeScan;

static bool is_hurried(const Prober *prober, double steps_at_start)
{
    return prober->steps - steps_at_start > STEPS_BEFORE_HURRY;
}

static bool is_worth_playing(const Prober *prober, const SizeScan *scan, int pods, double strain)
{
    const bool hurries = is_hurried(prober, scan->steps_at_start);
    const double relief = hurries ? RELIEF * RELIEF * RELIEF * RELIEF : RELIEF;
    return (scan->played < SIZES_ALL_PLAYED && !hurries) || pods >= scan->last * (hurries ? 1.6 : 1.2) ||
           (scan->least_strain > LIGHT_STRAIN && strain < relief * scan->least_strain);
}

static int narrow_sizes(Prober *prober, ConditionSet set, int failing, Sizing passing, Rigour rigour)
{
    while (passing.pods - failing > 1) {
        const Sizing middle = {(failing + passing.pods) / 2, passing.traffic};
        if (conditions_hold(prober, set, middle, rigour))
            passing = middle;
        else
            failing = middle.pods;
    }
    return passing.pods;
}

int search_fewest_pods(Prober *prober, ConditionSet set, Sizing least, Rigour rigour)
{
    const int most = MAX(conditions_most_useful(prober->service, set), least.pods);
    SizeScan scan = {.last = least.pods - 1, .least_strain = HUGE_VAL, .steps_at_start = prober->steps};
    for (Sizing sizing = least; !runner_is_stopped(prober->runner);
         sizing.pods = MIN(sizing.pods + (sizing.pods < SIZES_ALL_WEIGHED ? 1 : sizing.pods / 24), most)) {
        const double strain = conditions_strain(prober, set, sizing);
        if (strain > 1) {
            scan.last = scan.played == 0 ? sizing.pods : scan.last;
        } else if (scan.played == 0 || sizing.pods == most ||
                   is_worth_playing(prober, &scan, sizing.pods, strain)) {
            if (conditions_hold(prober, set, sizing, rigour))
                return narrow_sizes(prober, set, scan.last, sizing, rigour);
            scan = (SizeScan){scan.played + 1, sizing.pods, fmin(scan.least_strain, strain),
                              scan.steps_at_start};
        }
        if (sizing.pods == most)
            break;
    }
    return 0;
}

static Sizing sizing_for(const Prober *prober, Condition condition, int pods, int traffic)
{
    /* Pods to spare change little in a deploy, and make it cost more to play. */
    const Condition by = condition == CONDITION_DEPLOY ? CONDITION_CRASH : condition;
    return (Sizing){pods > 0 ? pods : conditions_most_useful(prober->service, only(by)), traffic};
}

static bool takes_traffic(Prober *prober, Condition condition, int pods, int traffic, Rigour rigour)
{
    return conditions_hold(prober, only(condition), sizing_for(prober, condition, pods, traffic), rigour);
}

static int narrow_traffic(Prober *prober, Condition condition, Sizing known, int failing)
{
    const double steps_at_start = prober->steps;
    int passing = known.traffic;
    while (failing - passing >
           MAX(passing / (is_hurried(prober, steps_at_start) ? HURRIED_PRECISION : TRAFFIC_PRECISION), 1)) {
        const int middle = passing > 0 && failing > 4 * passing ? (int)sqrt((double)passing * failing)
                                                                : (passing + failing) / 2;
        *(takes_traffic(prober, condition, known.pods, middle, RIGOUR_GLANCE) ? &passing : &failing) = middle;
    }
    return passing;
}

static bool all_take_traffic(Prober *prober, ConditionSet set, int pods, int traffic)
{
    for (const Condition *condition = HARDEST_FIRST; condition < HARDEST_FIRST + CONDITION_COUNT; condition++)
        if (is_among(*condition, set) && !takes_traffic(prober, *condition, pods, traffic, RIGOUR_CHECK))
            return false;
    return true;
}

int search_most_traffic(Prober *prober, ConditionSet set, Sizing known)
{
    double ceiling = MOST_TRAFFIC;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (is_among(condition, set))
            ceiling = fmin(ceiling,
                           TODAYS_TRAFFIC /
                               conditions_strain(prober, only(condition),
                                                 sizing_for(prober, condition, known.pods, TODAYS_TRAFFIC)));
    int traffic = MAX((int)ceiling, known.traffic);
    /* The scenario may cost far more than the others, and so is glanced at only if the check finds it
     * failing. */
    for (const Condition *condition = HARDEST_FIRST; condition < HARDEST_FIRST + CONDITION_SCENARIO;
         condition++)
        if (is_among(*condition, set) && traffic > known.traffic &&
            !takes_traffic(prober, *condition, known.pods, traffic, RIGOUR_GLANCE))
            traffic = narrow_traffic(prober, *condition, known, traffic);
    bool has_narrowed_scenario = false;
    for (int back = MAX(traffic / TRAFFIC_PRECISION, 1);
         traffic > known.traffic && !all_take_traffic(prober, set, known.pods, traffic);
         back += back / 2 + 1) {
        if (is_among(CONDITION_SCENARIO, set) && !has_narrowed_scenario &&
            condition_failure(prober, CONDITION_SCENARIO, (Sizing){known.pods, traffic}) != NULL) {
            traffic = narrow_traffic(prober, CONDITION_SCENARIO, known, traffic);
            has_narrowed_scenario = true;
        } else {
            traffic -= back;
        }
    }
    return MAX(traffic, known.traffic);
}
