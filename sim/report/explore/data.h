/* A run as the JSON that the explorer's script reads (web/explorer/run.js). Times are whole milliseconds. */
#pragma once

#include "observe/result.h"
#include "report/sequence/sequence.h"

/* One run, as a report shows it. */
typedef struct ShownRun {
    const RunResult *result;  /* it has a timeline */
    const Sequence *messages; /* NULL if they are not known */
    const char *command;      /* to which --from, --to and --out can be added; may be NULL */
    const GArray *checks;     /* of Check, for the targets of latency; may be NULL */
} ShownRun;

/* Each `halving` leaves out about half of the detail. The caller frees the text. */
char *explorer_data(const ShownRun *run, int halvings);
