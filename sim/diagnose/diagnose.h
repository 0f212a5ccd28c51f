/* Reads the logs of real consumers and brokers, and says what happened to each group in them.
 *
 * The files are streamed once (input/), and each line that a vocabulary knows (phrases/) becomes a clue. The
 * clues are set to one clock and sorted into pods and groups (clues/). Each group's members and rebalances
 * are worked out (history/), and then what went wrong (faults/). Last, all that becomes a trace (trace/). */
#pragma once

#include "diagnose/incident.h"

typedef struct DiagnoseOptions {
    char *const *logs; /* files, folders and "-", and then NULL */
    const char *group; /* the only one to tell, or NULL */
    const char *from;  /* a date and time, or a time of day, on the logs' clock; or NULL */
    const char *to;
    bool with_timeline;
} DiagnoseOptions;

typedef struct Diagnosis {
    LogEvidence *evidence;
    GPtrArray *incidents; /* of GroupIncident, the worst first */
} Diagnosis;

Diagnosis *diagnose(const DiagnoseOptions *options, GError **error);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)
