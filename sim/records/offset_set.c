#include "records/offset_set.h"

#include "engine/assertion.h"

#include <glib.h>
#include <string.h>

void offset_set_clear(OffsetSet *set)
{
    g_free(set->ranges);
    *set = (OffsetSet){0};
}

/* Searches from the top, where nearly all changes happen. */
static int first_ending_at_or_after(const OffsetSet *set, int64_t offset)
{
    int index = set->count;
    while (index > 0 && set->ranges[index - 1].end >= offset)
        index--;
    return index;
}

void offset_set_add(OffsetSet *set, OffsetRange range)
{
    if (range.first >= range.end || offset_set_extend(set, range))
        return;
    int first = first_ending_at_or_after(set, range.first);
    int end = first;
    for (; end < set->count && set->ranges[end].first <= range.end; end++) {
        range.first = MIN(range.first, set->ranges[end].first);
        range.end = MAX(range.end, set->ranges[end].end);
    }
    if (end == first && set->count == set->capacity) {
        set->capacity = set->capacity * 2 + 1;
        set->ranges = g_renew(OffsetRange, set->ranges, (size_t)set->capacity);
    }
    if (end < set->count)
        memmove(&set->ranges[first + 1], &set->ranges[end], (size_t)(set->count - end) * sizeof range);
    set->ranges[first] = range;
    set->count += 1 - (end - first);
    /* Only this range is new, so the set is sorted and apart if it is apart from its neighbours. */
    RUN_ASSERT(first == 0 || set->ranges[first - 1].end < range.first);
    RUN_ASSERT(first == set->count - 1 || range.end < set->ranges[first + 1].first);
}

bool offset_set_first_gap(const OffsetSet *set, OffsetRange within, OffsetRange *gap)
{
    int index = first_ending_at_or_after(set, within.first);
    *gap = within;
    if (index < set->count && set->ranges[index].first <= within.first)
        gap->first = set->ranges[index++].end;
    if (index < set->count)
        gap->end = MIN(gap->end, set->ranges[index].first);
    return gap->first < gap->end;
}

int64_t offset_set_count_missing(const OffsetSet *set, OffsetRange within)
{
    int64_t missing = 0;
    for (OffsetRange gap; offset_set_first_gap(set, within, &gap); within.first = gap.end)
        missing += gap.end - gap.first;
    return missing;
}
