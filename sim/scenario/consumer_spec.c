#include "scenario/consumer_spec.h"

#include "engine/assertion.h"
#include "scenario/scenario_limits.h"

#include <math.h>

Micros retry_backoff(const RetrySpec *retry, int64_t failed_attempts)
{
    RUN_ASSERT(failed_attempts >= 1);
    if (retry->backoff == 0)
        return 0;
    const double grown_us = (double)retry->backoff * pow(retry->multiplier, (double)(failed_attempts - 1));
    return micros_round(fmin(grown_us, (double)MIN(retry->max_backoff, LIMIT_DURATION)));
}
