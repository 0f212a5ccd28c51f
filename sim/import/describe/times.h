/* The time of a snapshot, from a line that `date` has printed before its table. */
#pragma once

#include "engine/micros.h"
#include "import/core/types.h"

typedef struct SnapshotTime {
    Micros time;

    /* The clock on which `time` is counted: "UTC", the name of a zone whose offset is not known, or an empty
     * text if the line names none. It is NULL without a time. */
    const char *clock;
} SnapshotTime;

/* Reads a line that holds just a date and a time. On a failure `time` stays as it was. */
bool snapshot_time_read(Import *import, const char *line, SnapshotTime *time);

/* The length of time between the two, or 0 if they are not on one clock. */
Micros snapshot_time_between(const SnapshotTime *a, const SnapshotTime *b);
