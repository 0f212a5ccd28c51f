/* Makes a find smaller for as long as it breaks the same guarantee for the same reason. */
#pragma once

#include "study/hunt/hunt.h"

typedef struct Shrinker {
    HuntRules rules;        /* demands only what was broken */
    const Demands *demands; /* all of them */
    const FaultLimits *limits;
    bool fell_behind; /* the user's group, without faults */
    ScheduleRun best;
    Document *group; /* the best's, once that is no longer the baseline's */
    int runs_left;
    gint64 deadline_us;
} Shrinker;

/* Replaces `find`, of which only the variant, the breach and the faults may then be used. */
void shrink(const Hunt *hunt, const HuntRules *rules, ScheduleRun *find);

bool shrinker_is_spent(const Shrinker *shrinker);

/* Plays the candidates, a GArray of ScheduleRun. The first that still fails becomes the best, and it returns
 * whether one did. */
bool shrinker_offer(Shrinker *shrinker, const GArray *candidates);

/* These try fewer faults, a smaller group and plainer times. Each says whether it made any progress. */
bool shrink_faults(Shrinker *shrinker);
bool shrink_group(Shrinker *shrinker);
bool shrink_times(Shrinker *shrinker);
