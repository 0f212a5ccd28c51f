/* A fix that ends its finding may still make a run worse, and is then turned down. */
#pragma once

#include "study/check/fixes/fix_test.h"

/* How the fix makes a run worse, as the rest of a sentence for the caller to free; NULL if it does not. Both
 * checks have run their drills. */
char *fix_side_effect(const FixTest *test, const ServiceCheck *check, const ServiceCheck *fixed);
