#include "observe/flapping.h"

enum { FLAPS_AN_HOUR = 3 };

static int count_turns(const Scenario *scenario, const RunResult *result, int entry)
{
    int turns = 0;
    bool was_falling = false;
    for (guint i = 0; i < result->operations->len; i++) {
        const Operation *change = &g_array_index(result->operations, Operation, i);
        if (change->entry != entry || change->lag < 0 || !operation_counts(scenario, change))
            continue;
        turns += was_falling && change->to > change->from;
        was_falling = change->to < change->from;
    }
    return turns;
}

int flapping_turns(const Scenario *scenario, const RunResult *result, int *entry)
{
    const Micros length = scenario->duration - scenario->warmup;
    for (*entry = 0; *entry < scenario->entry_count; ++*entry) {
        const int turns =
            scenario->entries[*entry].autoscale != NULL ? count_turns(scenario, result, *entry) : 0;
        if (turns >= FLAPS_AN_HOUR && turns * HOUR >= FLAPS_AN_HOUR * length)
            return turns;
    }
    return 0;
}
