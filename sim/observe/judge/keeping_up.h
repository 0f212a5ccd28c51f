/* The old way to ask for Accounts.overload. */
#pragma once

#include "observe/records/usual_wait.h"
#include "observe/result.h"

static inline Overload keeping_up_find_overload(const Scenario *scenario, const RunResult *result)
{
    (void)scenario;
    return result->accounts.overload.known ? result->accounts.overload : (Overload){.consumer = TRACE_NOBODY};
}
