/* The parts of an observer. Each watches one side of a group, keeps state of its own, and writes its findings
 * into the result. They see every event in the order in which they stand here, and each reads only those that
 * its own struct points to. The accounts of records come after them all, and may read any. */
#pragma once

#include "observe/observer.h"
#include "observe/parts/causes.h"
#include "observe/parts/episodes.h"
#include "observe/parts/failures.h"
#include "observe/parts/marking.h"
#include "observe/parts/mishaps.h"
#include "observe/parts/operations.h"
#include "observe/parts/ownership.h"
#include "observe/parts/recovery.h"
#include "observe/parts/shares.h"
#include "observe/parts/states.h"

struct Observer {
    RunResult *result;
    Micros now; /* the time of the last event */
    bool is_warming_up;
    Failures failures;
    Recovery recovery; /* it alone sees the others as they were before the event */
    Ownership ownership;
    Operations operations;
    Marking marking;
    Causes causes;
    Mishaps mishaps;
    Episodes episodes;
    Shares shares;
    States states;
};
