/* Judges one absence of a member from its group. */
#pragma once

#include "diagnose/incident.h"

/* The lines from one join of a life to its next, or to its end. Each may be NULL. */
typedef struct MemberAbsence {
    int life;
    const Clue *timeout; /* of poll */
    const Clue *left;    /* without a reason */
    const Clue *removal; /* by the coordinator, for a session or a step that it missed */
    const Clue *lapse;   /* the client's loss of its coordinator */
    const Clue *notice;  /* the first sign that the client knew itself to be out */
    const Clue *back;    /* the first sign that the application polled again */
    const Clue *overdue; /* a line that says how long ago the poll timeout fell due */
    const Clue *last_own;
    int missed; /* the first round that went on without it, where no coordinator's log shows that */
    bool has_returned;
} MemberAbsence;

/* Adds its fault, if it has one. `pauses` has the GC pauses of all logs. */
void absence_judge(GroupIncident *incident, const MemberAbsence *absence, const GPtrArray *pauses);
