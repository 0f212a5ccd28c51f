#include "observe/judge/flapping.h"

enum { FLAPS_AN_HOUR = 3 };

int flapping_turns(const Scenario *scenario, const RunResult *result, int *entry)
{
    const Micros length = scenario->duration - scenario->warmup;
    for (*entry = 0; *entry < scenario->entry_count; ++*entry) {
        const int turns = result->entries[*entry].turns;
        if (turns >= FLAPS_AN_HOUR && turns * HOUR >= FLAPS_AN_HOUR * length)
            return turns;
    }
    return 0;
}
