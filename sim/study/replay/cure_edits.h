/* Which changes are worth trying against an incident, and the edits that make each. */
#pragma once

#include "study/replay/cures.h"

/* Fills in the cure's edits and needs. It leaves them empty where the change has no bearing on the incident,
 * or the client cannot have it. */
void cure_propose(IncidentCure *cure, const IncidentReplay *replay, const ReplayReading *reading,
                  const CureTrials *trials);

/* Sets the trials' `longest_absence` and `unended`. */
void cure_measure_absences(CureTrials *trials, const ReplayReading *reading);
