/* The work that one check may do. It is counted in steps of simulation and not by the clock, so that a check
 * gives the same answer on every machine. */
#pragma once

#include "scenario/scenario.h"

/* A step takes about 0.2 microseconds. */
#define USUAL_ALLOWANCE 4.5e7

typedef struct Allowance {
    double left;
    double reserved; /* for a later stage, and not to be spent yet */
    int refusals;    /* runs that were abandoned or not begun, for want of steps */
} Allowance;

static inline double allowance_share(const Allowance *allowance, double share)
{
    return share * fmax(allowance->left - allowance->reserved, 0);
}

/* The steps that it takes to read a scenario and make a drill of it, which looks up each entry by name. */
static inline double steps_to_read(const Scenario *scenario)
{
    return 2000 + 0.5 * scenario->entry_count * scenario->entry_count +
           0.2 * scenario->topic_count * scenario->topic_count +
           500.0 * (scenario->entry_count + scenario->topic_count) + 50.0 * scenario->event_count +
           10.0 * scenario->consumer_count + scenario->group_partition_count;
}
