#include "study/capacity/searches.h"

/* A size is worth playing if its busiest consumer has this share of the least load so far, unless that load
 * is too light to be the trouble. */
#define RELIEF 0.97
#define LIGHT_STRAIN 0.3

#define NEAR_BELOW 0.93

/* A search that has taken this many steps goes on in longer strides. */
#define STEPS_BEFORE_HURRY (1.5 * STEPS_IN_A_SECOND)

enum { SIZES_ALL_PLAYED = 6, SIZES_ALL_WEIGHED = 64 };

/* Traffic is found to within one part in so many. */
enum { TRAFFIC_PRECISION = 50, GLANCED_PRECISION = 13, HURRIED_PRECISION = 12 };

/* Where a scan of sizes stands. All sizes that it has played have failed. */
typedef struct SizeScan {
    int played;
    int last; /* the largest that is known to fail */
    double least_strain;
    double steps_at_start;
    bool is_estimate;
} SizeScan;

static bool is_hurried(const Prober *prober, double steps_at_start)
{
    return prober->steps - steps_at_start > STEPS_BEFORE_HURRY;
}

static bool is_worth_playing(const Prober *prober, const SizeScan *scan, int pods, double strain)
{
    const bool hurries = scan->is_estimate || is_hurried(prober, scan->steps_at_start);
    const double relief = hurries ? RELIEF * RELIEF * RELIEF * RELIEF : RELIEF;
    return (scan->played < SIZES_ALL_PLAYED && !hurries) || pods >= scan->last * (hurries ? 1.6 : 1.2) ||
           (scan->least_strain > LIGHT_STRAIN && strain < relief * scan->least_strain);
}

static int narrow_sizes(Prober *prober, ConditionSet set, int failing, Sizing passing, Rigour rigour)
{
    /* A size mostly passes because it is the first of a new step, which the one below it shows at once. */
    const bool begins_step =
        conditions_strain(prober, set, (Sizing){passing.pods - 1, passing.traffic}) * RELIEF >
        conditions_strain(prober, set, passing);
    for (bool is_first = true; passing.pods - failing > 1; is_first = false) {
        const Sizing middle = {is_first && begins_step ? passing.pods - 1 : (failing + passing.pods) / 2,
                               passing.traffic};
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
    SizeScan scan = {.last = least.pods - 1,
                     .least_strain = HUGE_VAL,
                     .steps_at_start = prober->steps,
                     .is_estimate = rigour == RIGOUR_GLANCE};
    for (Sizing sizing = least; !runner_is_stopped(prober->runner);
         sizing.pods = MIN(sizing.pods + (sizing.pods < SIZES_ALL_WEIGHED ? 1 : sizing.pods / 24), most)) {
        const double strain = conditions_strain(prober, set, sizing);
        if (strain > 1) {
            scan.last = scan.played == 0 ? sizing.pods : scan.last;
        } else if (scan.played == 0 || sizing.pods == most ||
                   is_worth_playing(prober, &scan, sizing.pods, strain)) {
            if (conditions_hold(prober, set, sizing, rigour))
                return narrow_sizes(prober, set, scan.last, sizing, rigour);
            scan.played++;
            scan.last = sizing.pods;
            scan.least_strain = fmin(scan.least_strain, strain);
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

/* Returns the most that a glance finds the condition to take, below the traffic of `failing`. */
static int narrow_traffic(Prober *prober, Condition condition, int passing, Sizing failing, int precision)
{
    const double steps_at_start = prober->steps;
    /* The edge mostly lies just below the last one, or below a full load, so that is tried first. */
    for (int middle = (int)(NEAR_BELOW * failing.traffic);
         failing.traffic - passing >
         MAX(passing / (is_hurried(prober, steps_at_start) ? HURRIED_PRECISION : precision), 1);
         middle = 0) {
        if (middle <= passing)
            middle = passing > 0 && failing.traffic > 4 * passing
                         ? (int)sqrt((double)passing * failing.traffic)
                         : (passing + failing.traffic) / 2;
        const bool holds = takes_traffic(prober, condition, failing.pods, middle, RIGOUR_GLANCE);
        *(holds ? &passing : &failing.traffic) = middle;
    }
    return passing;
}

static int back_off(Prober *prober, Condition condition, Sizing known, int traffic, Rigour rigour)
{
    for (int back = MAX(traffic / TRAFFIC_PRECISION, 1);
         traffic > known.traffic && !takes_traffic(prober, condition, known.pods, traffic, rigour);
         back += back / 2 + 1)
        traffic -= back;
    return traffic;
}

/* Each condition in turn lowers the traffic until it holds. What held at more traffic is not played again. */
MostTraffic search_most_traffic(Prober *prober, ConditionSet set, Sizing known, Rigour rigour)
{
    const int precision = rigour == RIGOUR_GLANCE ? GLANCED_PRECISION : TRAFFIC_PRECISION;
    double strain = (double)TODAYS_TRAFFIC / MOST_TRAFFIC;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (is_among(condition, set))
            strain =
                fmax(strain, conditions_strain(prober, only(condition),
                                               sizing_for(prober, condition, known.pods, TODAYS_TRAFFIC)));
    int traffic = (int)(TODAYS_TRAFFIC / strain + 1e-12);
    Condition binding = CONDITION_COUNT;
    for (const Condition *condition = HARDEST_FIRST; condition < HARDEST_FIRST + CONDITION_COUNT;
         condition++) {
        if (!is_among(*condition, set) || traffic <= known.traffic ||
            takes_traffic(prober, *condition, known.pods, traffic, rigour))
            continue;
        binding = *condition;
        traffic = narrow_traffic(prober, binding, known.traffic, (Sizing){known.pods, traffic}, precision);
        traffic = back_off(prober, binding, known, traffic, rigour);
    }
    /* At its edge a condition passes by chance, which takes more runs to tell. */
    if (binding != CONDITION_COUNT && rigour != RIGOUR_GLANCE)
        traffic = back_off(prober, binding, known, traffic, RIGOUR_SEARCH);
    return (MostTraffic){MAX(traffic, known.traffic), binding};
}
