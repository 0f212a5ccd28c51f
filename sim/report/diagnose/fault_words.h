/* An incident's faults in words. The caller frees every text. */
#pragma once

#include "diagnose/incident.h"

/* The root cause and its pod, in one line. */
char *incident_headline(const GroupIncident *incident);

/* Whole sentences on what the logs show, and on what is inferred from that. */
char *fault_describe(const GroupIncident *incident, const IncidentFault *fault);

/* A sentence on what would show the cause, where the logs leave it open; otherwise NULL. */
char *fault_would_tell(const GroupIncident *incident, const IncidentFault *fault);
