/* The tail of a time that varies, such as a record's work or a batch's cost. A sample of played polls cannot
 * stand for draws that are too rare to be in it, so the rarest are all played, wherever they fall, and are
 * kept out of the sample. The fewer of them are played, the larger the sample must be for the rest. */
#pragma once

#include "engine/distribution.h"

/* Where the draws are made. */
typedef struct TailSetting {
    double draws;        /* in the whole run, by all consumers */
    double draws_per_us; /* by one consumer */
    double records_per_us;
    double slow_factor;
    double headroom;    /* 1 less the load */
    bool delays_others; /* false for work that goes on beside the polling thread */
    double usual_wait_us;
    double even_sample;       /* records that are enough where no draw varies more than an exponential */
    bool adds_to_queueing;    /* the draws' variance lengthens the queue's memory, and so that sample */
    double longest_common_us; /* a longer draw could lead to a timeout, and must be played */
    double samples;           /* how many such samples the run is likely to take */
} TailSetting;

typedef struct TailPlan {
    double rare_share; /* draws in this top share are played; 0 for none */
    double sample;     /* records */
} TailPlan;

/* The largest of so many draws, as a rule. */
double tail_worst_us(const Distribution *distribution, double draws);

/* Whether the largest of so many draws lies further out than an exponential of the same variance would reach.
 */
bool tail_is_long(const Distribution *distribution, double draws);

/* The squared coefficient of variation of so many draws, without the rarest, which are always played. */
double tail_common_variation(const Distribution *distribution, double draws);

/* The part of the mean that is due to the draws in the top `share`. */
double tail_share_of_time(const Distribution *distribution, double share);

/* The plan that plays the fewest records, of those that keep the p99 and the worst latency. */
TailPlan tail_plan(const Distribution *distribution, const TailSetting *setting);
