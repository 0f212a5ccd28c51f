/* A set of offsets, kept as sorted intervals. Duplicates and losses are arithmetic on these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The offsets from `first` up to but not including `end`. */
typedef struct OffsetRange {
    int64_t first;
    int64_t end;
} OffsetRange;

/* All zeros is empty. */
typedef struct OffsetSet {
    OffsetRange *ranges; /* sorted; no two touch */
    int count;
    int capacity;
} OffsetSet;

void offset_set_clear(OffsetSet *set);

/* The range may be empty, and may overlap what the set has. */
void offset_set_add(OffsetSet *set, OffsetRange range);

/* Adds the range only if it begins just where the set ends, and returns whether it did. */
static inline bool offset_set_extend(OffsetSet *set, OffsetRange range)
{
    if (set->count == 0 || set->ranges[set->count - 1].end != range.first)
        return false;
    set->ranges[set->count - 1].end = range.end;
    return true;
}

/* Sets `gap` to the lowest stretch of `within` that the set lacks. It returns false if there is none. */
bool offset_set_first_gap(const OffsetSet *set, OffsetRange within, OffsetRange *gap);

/* How many offsets of `within` the set lacks. */
int64_t offset_set_count_missing(const OffsetSet *set, OffsetRange within);

/* One past the highest offset; 0 when empty. */
static inline int64_t offset_set_end(const OffsetSet *set)
{
    return set->count > 0 ? set->ranges[set->count - 1].end : 0;
}
