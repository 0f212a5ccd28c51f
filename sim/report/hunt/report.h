/* What a hunt found, or what it covered. */
#pragma once

#include "report/sequence/sequence.h"
#include "report/study_report.h"
#include "study/hunt/hunt.h"

#define FOUND_FILE "found.json"

/* A plain run of the find. */
typedef struct Replay {
    const Scenario *scenario;
    const RunResult *result;
    const Sequence *messages;
    const char *command;
} Replay;

StudyReport hunt_report_begin(const Hunt *hunt, char *const *slos);

/* `replay` is NULL without a find, and `out` without --out. */
bool hunt_report(StudyReport *report, OutDir *out, const Hunt *hunt, const Replay *replay, GError **error);
