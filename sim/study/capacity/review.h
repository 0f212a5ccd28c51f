/* A capacity review: the fewest pods for each condition, the one number that meets them all, how far traffic
 * can then grow, and what an autoscaler would cost instead. Its parts are filled in as they are found, so a
 * review that is stopped holds the best so far. */
#pragma once

#include "study/capacity/obstacle.h"

enum { LIMIT_CAPACITY_RUNS = 2500, MOST_GROWTH_POINTS = 6 };

typedef struct PodsNeeded {
    int pods;          /* 0 if no number will do */
    Obstacle obstacle; /* in that case */
    /* The runs of the chosen size, which are on fresh seeds if it meets the condition. NULL until it is
     * confirmed. */
    const Probe *chosen;
} PodsNeeded;

/* The fewest pods at some traffic, or 0 if none do. */
typedef struct GrowthPoint {
    int traffic;
    int steady;
    int all; /* for the conditions that the chosen size meets */
} GrowthPoint;

/* Traffic is in percent of the scenario's, and is 0 where it is not known. */
typedef struct CapacityReview {
    SizedService *service;
    Prober prober;
    Undivided work;

    ConditionSet asked;
    /* Those whose `pods` in `needs` are known. The scenario as written may be costly, and is searched only if
     * it asks for more than the others do. */
    ConditionSet searched;
    ConditionSet met; /* all that are asked, less those that no size meets */
    PodsNeeded needs[CONDITION_COUNT];

    int pods; /* the fewest that meet all of `met`; 0 if none do */
    bool is_confirmed;
    ConditionSet binding; /* those that fail with a pod fewer */
    bool has_tried_present;
    ConditionSet missed_at_present;

    int headroom;

    int ceiling; /* the most traffic that any size takes */
    ConditionSet ceiling_conditions;
    Condition ceiling_binding; /* as in MostTraffic */
    int growth_count;
    GrowthPoint growth[MOST_GROWTH_POINTS];

    const Probe *fixed;      /* the scenario at the chosen size; may be NULL */
    const Probe *autoscaled; /* may be NULL */
} CapacityReview;

CapacityReview *capacity_review_new(const Document *document, const CapacityQuestion *question,
                                    GError **error);
void capacity_review_free(CapacityReview *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CapacityReview, capacity_review_free)

/* It fails only if the runner is stopped. */
bool capacity_review_play(CapacityReview *review, const Runner *runner, GError **error);

/* Whether the chosen size meets every condition that was asked for. */
static inline bool capacity_review_succeeds(const CapacityReview *review)
{
    return review->is_confirmed && review->met == review->asked;
}
