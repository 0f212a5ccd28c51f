/* Which options beat the present settings in a drill. A gain counts only if it is beyond chance and large
 * enough to matter, while a harm counts as soon as it is likely. */
#pragma once

#include "study/protocols/protocols.h"

/* How an option stands against the present settings in one drill. */
typedef enum OptionStanding {
    STANDING_NONE,
    STANDING_WINS,      /* clearly better in idle time or duplicates, no worse in the other, and unbeaten */
    STANDING_TRADE_OFF, /* it would win, but for its duplicates */
} OptionStanding;

/* Whether the case passes, and without a grave verdict that the present settings do not get. */
bool protocols_is_acceptable(const Comparison *comparison, const ComparedCase *one);

/* With one run there is no standing, as chance cannot be told from a gain. */
OptionStanding protocols_standing(const Comparison *comparison, int option);
