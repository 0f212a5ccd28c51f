/* Sums a group's faults and rebalances up as one cause and a few counts. */
#pragma once

#include "diagnose/incident.h"

/* It first takes out the faults that lie outside the incident's stretch of time. */
void conclusion_draw(GroupIncident *incident);
