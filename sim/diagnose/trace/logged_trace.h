/* Turns an incident into a trace, and passes it to an observer as a simulated run would be. */
#pragma once

#include "diagnose/incident.h"

/* Fills in the incident's events, result and sources. */
void logged_trace_observe(GroupIncident *incident, bool with_timeline);

/* Returns a new result with a timeline of another stretch, which may reach beyond the logs. */
RunResult *logged_trace_of_stretch(const GroupIncident *incident, Micros start, Micros end);
