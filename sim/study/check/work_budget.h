/* The work that one check may do. It is counted in steps of simulation and not by the clock, so that a check
 * gives the same answer on every machine. For the same reason a check spends it in a fixed order, on one
 * thread. */
#pragma once

#include "scenario/scenario.h"
#include <math.h>

/* A step takes about 0.2 microseconds. */
#define USUAL_BUDGET_STEPS 4.5e7

typedef struct WorkBudget {
    double left;     /* in steps; the last run may take it below 0 */
    double reserved; /* the steps that are kept for a later stage */
    /* Counts the runs that were abandoned or not begun for want of steps. A caller compares it before and
     * after some work, to learn whether that was done in full. */
    int shortfalls;
    const gint *stop; /* as a Runner's; once it is raised, every run is given up */
} WorkBudget;

/* That share of the steps that may be spent now. */
static inline double work_budget_share(const WorkBudget *budget, double share)
{
    return share * fmax(budget->left - budget->reserved, 0);
}

/* The steps that it takes to read a scenario and make a drill of it, which looks up each entry by name. */
static inline double steps_to_read(const Scenario *scenario)
{
    return 2000 + 0.5 * scenario->entry_count * scenario->entry_count +
           0.2 * scenario->topic_count * scenario->topic_count +
           500.0 * (scenario->entry_count + scenario->topic_count) + 50.0 * scenario->event_count +
           10.0 * scenario->consumer_count + scenario->group_partition_count;
}
