/* Finds out which of a run's races decide its outcome, by playing each of them the other way. */
#pragma once

#include "observe/deciding_races.h"
#include "run/run.h"

/* `log` and `result` are those of one run of the scenario, and `log` has its milestones. */
RaceFindings races_play(const Scenario *scenario, const RunResult *result, const RaceLog *log);
void race_findings_clear(RaceFindings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaceFindings, race_findings_clear)
