/* Finds what went wrong in a group whose history is known. A fault is raised only for what the lines show,
 * and where they fit two causes its kind says so. */
#pragma once

#include "diagnose/incident.h"

/* A fault of that kind that showed at the line, which it cites. */
IncidentFault fault_at(LoggedFault kind, const Clue *seen);

/* Adds a line to those that the fault cites. It may be NULL, or there already. */
void fault_cite(IncidentFault *fault, const Clue *clue);

/* Adds a fault each time that a member lost its place, and notes each poll timeout and each death. */
void faults_find_departures(GroupIncident *incident);

/* Names the pod of each expired member that has no line of its own, where only one pod fell silent then. */
void faults_find_suspects(GroupIncident *incident);

/* Adds the faults in which two members had one static id or one partition, or a client gave up. */
void faults_find_clashes(GroupIncident *incident);

/* Adds the changes of topics, and then the rebalances that nothing explains. */
void faults_find_changes(GroupIncident *incident);

/* Adds the times when the coordinator moved or was away, and takes out the faults that those explain. */
void faults_find_coordinator(GroupIncident *incident);
