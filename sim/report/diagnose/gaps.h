/* What the logs leave open, and what would close each gap. */
#pragma once

#include "diagnose/incident.h"

/* Returns a new array of sentences. */
GPtrArray *incident_gaps(const GroupIncident *incident);

/* Returns a new array of sentences on how the logs' clocks were set to agree, and on files that could not be
 * read in full. */
GPtrArray *evidence_notes(const LogEvidence *evidence);

/* Returns a new sentence on how to make each client log its rebalances. */
char *gaps_more_logging(void);
