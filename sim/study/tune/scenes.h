/* The scenarios on which settings are compared. They have the entries and the numbers of events of the user's
 * own, so that the same edits apply to all. */
#pragma once

#include "metric/metric.h"
#include "scenario/document.h"

bool scenario_has_random_faults(const Scenario *scenario);
bool scenario_has_autoscaler(const Scenario *scenario);

/* An autoscaler keeps the pods that it starts with for one scale-down window. So a run shows what it does
 * afterwards only if it lasts this many. */
enum { HOLDS_IN_A_RUN = 3 };

/* The longest scale-down window of any autoscaler; 0 if there is none. */
Micros scenario_longest_hold(const Scenario *scenario);

/* The least time for which the drills are played, so that the autoscalers settle; 0 if there is none. */
Micros scenario_time_for_holds(const Scenario *scenario);

/* Whether it has no trouble of its own. The deploy that a manifest brings says how pods are replaced, and not
 * that nothing else befalls them. */
bool scenario_needs_drills(const Document *document, const Scenario *scenario, bool is_imported);

/* Returns such a scenario with the crash, pause and deploy drills as its events, one after another. Its own
 * deploys stand for the last. It returns NULL if no consumer starts by itself. */
Document *scene_of_drills(const Document *document, const Scenario *scenario);

/* A slow deploy looks harmless if the run ends in the middle of it. This returns a copy that lasts until even
 * a deploy of one pod at a time is over, or a plain copy where a longer run would change what `metric` means.
 */
Document *scene_with_whole_deploys(const Document *document, const Scenario *scenario, Metric metric);

/* Returns a short stand-in for a scenario that is too long to play hundreds of times: its peak traffic, each
 * of its events once, and its random faults more often. It returns NULL where that would save little, or
 * where an autoscaler or a late entry needs the scenario's own course of time. */
Document *scene_condensed(const Document *document, const Scenario *scenario);
