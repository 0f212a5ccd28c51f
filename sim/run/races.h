/* Finds out which of a run's races decide its outcome, by playing each of them the other way. */
#pragma once

#include "run/run.h"

/* A race whose other side gives an outcome that a user would tell from the run's own. */
typedef struct DecidingRace {
    Race race;
    RunResult *other;
} DecidingRace;

typedef struct RaceFindings {
    GArray *deciding; /* of DecidingRace, in the order of time; at most one of a kind */
    int unplayed;     /* races that were noted, and that the bound on the work left out */
} RaceFindings;

/* `log` and `result` are those of one run of the scenario. */
RaceFindings races_play(const Scenario *scenario, const RunResult *result, const RaceLog *log);
void race_findings_clear(RaceFindings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaceFindings, race_findings_clear)

/* Whether the metric is one by which outcomes are told apart, and differs enough for that. */
bool race_changes_metric(const RunResult *one, const RunResult *other, Metric metric);
